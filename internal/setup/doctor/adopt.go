package doctor

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// checkAdoption finds a repository that does not use scopefit, and an adopted step that was edited in the wrong place.
func (e *exam) checkAdoption() {
	plan := adopt.Survey(e.repo)
	for _, file := range plan.Files {
		for _, step := range file.Steps {
			if step.Stale {
				e.warn("adopted", file.Path, step.Line, "this step's fallback differs from the input of its cap step, which is what counts",
					"make the change in the cap step, then run 'scopefit adopt'")
			}
			if step.Differs != nil {
				e.warn("adopted", file.Path, step.Line, "this step differs from its cap step in "+text.List(step.Differs, "and"),
					"give both steps the value that you mean")
			}
			if step.Unstoppable && e.mayStopRuns() {
				e.warn("adopted", file.Path, step.Line, "a limit or a skip cannot stop this step, or a refusal leaves its job green",
					"run 'scopefit adopt' again, and follow any note that it prints")
			}
		}
	}

	_, hasTarget := e.target()
	inUse := hasTarget || slices.ContainsFunc(e.workflows, usesScopefit) || plan.FilesWith(adopt.Unchanged, adopt.Updated) != nil
	if inUse || e.ConfigError != nil || len(e.broken) > 0 {
		return
	}
	remedy := "run 'scopefit init', or 'scopefit init --dispatch' for a server"
	if plan.FilesWith(adopt.Adopted) != nil {
		remedy = "run 'scopefit adopt' to size the runs of the workflows that you have"
	}
	e.warn("workflow", workflow.Dir, 0, "no workflow uses scopefit", remedy)
}

// mayStopRuns reports whether the config has a limit on several runs together, or a rule that skips.
func (e *exam) mayStopRuns() bool {
	stops := func(r config.Rule) bool { return r.Counts() || r.Skip != nil && *r.Skip }
	return e.Config.Limits.CapsSpending() || slices.ContainsFunc(e.Config.Rules, stops)
}

// capStepOf returns the cap step from which an agent step takes its arguments.
func capStepOf(job workflow.Job, agent workflow.Step) (workflow.Step, bool) {
	for _, step := range job.Steps {
		if step.Scopefit() == "cap" && strings.Contains(agent.With.Get("claude_args").Text, "steps."+step.ID+".outputs.claude_args") {
			return step, true
		}
	}
	return workflow.Step{}, false
}

func observes(capStep workflow.Step) bool {
	return strings.EqualFold(capStep.With.Get("observe").Text, "true")
}
