package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/workflow"
)

// checkOnlyNew finds what makes every review a whole one, in spite of a rule with only_new.
func (e *exam) checkOnlyNew(rule config.Rule, governed []ruledJob) {
	reviewers := slices.DeleteFunc(slices.Clone(governed), func(g ruledJob) bool {
		return !g.matches(rule.When) || g.command != "cap" || !mayRunOnPulls(g.Workflow)
	})
	warn := func(why, remedy string) {
		e.warn("rule", rule.At.File, rule.At.Line, "only_new has no effect: "+why, remedy)
	}
	switch {
	case len(reviewers) == 0 && !rule.At.Inherited:
		warn("it needs a job with a cap step, in a workflow that pull_request starts",
			"name such a workflow under when, and run 'scopefit adopt' on it")
	case len(reviewers) > 0 && !e.Config.Ledger.Enabled():
		warn("the ledger is off, so no review is remembered", "turn the ledger on, or remove only_new")
	default:
		for _, g := range reviewers {
			e.checkReviewer(g)
		}
	}
}

func mayRunOnPulls(w workflow.Workflow) bool {
	return slices.ContainsFunc([]string{event.PullRequest, event.PullRequestTarget, "workflow_call"}, func(name string) bool {
		_, found := w.Trigger(name)
		return found
	})
}

// checkReviewer finds what keeps a job's reviews from the ledger, or the list of new files from its agent.
func (e *exam) checkReviewer(g ruledJob) {
	warn := func(line int, why, remedy string) {
		e.warn("rule", g.Path, line, fmt.Sprintf("only_new cannot narrow the reviews of the job %q: %s", g.job.ID, why), remedy)
	}
	switch {
	case hasCommand(g.job, "cap") && !hasCommand(g.job, "record"):
		warn(g.job.Line, "it has no record step, so none is remembered", "run 'scopefit adopt'")
	case !e.hasCollector() && !g.job.Permissions.Grants("contents", "write"):
		warn(g.job.Line, "it cannot write the ledger, and no collector does", "run 'scopefit adopt', which adds the collector")
	}
	for _, step := range g.job.Steps {
		args := step.With.Get("claude_args")
		switch {
		case step.Scopefit() == "cap" && strings.Contains(args.Text, agent.SystemPromptFileFlag):
			warn(args.Line, "Claude Code takes no further system prompt beside "+agent.SystemPromptFileFlag,
				"give the text with "+agent.SystemPromptFlag+", or move it to CLAUDE.md")
		case step.RunsAgentAction() && !passesNewFiles(step):
			warn(step.Uses.Line, "the agent is not told which files are new",
				"pass it cap's output claude_args, or use the output new_files in its prompt")
		}
	}
}

func passesNewFiles(step workflow.Step) bool {
	given := step.With.Get("claude_args").Text + step.With.Get("prompt").Text + step.With.Get("direct_prompt").Text
	return strings.Contains(given, ".outputs.claude_args") || strings.Contains(given, ".outputs.new_files")
}
