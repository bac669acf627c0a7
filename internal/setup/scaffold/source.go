package scaffold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/workflow"
)

// A source is a claude-code-action step to carry settings over from.
type source struct {
	workflow workflow.Workflow
	job      workflow.Job
	agent    workflow.Step
	caller   workflow.Job // that runs the workflow, if it is a reusable one
	likeness likeness
}

// likeness ranks a step by how much it is like the one that will replace it.
type likeness int

const (
	doesOwnTask   likeness = iota + 1 // such as reviewing each pull request
	readsComments                     // it has a prompt, and a condition on a comment's text
	awaitsPhrase                      // it looks for a trigger phrase itself
	awaitsOurPhrase
)

// findSource returns the first of the steps that rank highest.
func findSource(existing []workflow.Workflow, phrase string) (best source, found bool) {
	for _, w := range existing {
		for job, step := range w.Steps() {
			if rank := rate(job, step, phrase); step.RunsClaude() && rank > best.likeness {
				best = source{workflow: w, job: job, agent: step, likeness: rank}
			}
		}
	}
	for _, w := range existing {
		if i := slices.IndexFunc(w.Jobs, func(j workflow.Job) bool { return j.Calls(best.workflow) }); i >= 0 {
			best.caller = w.Jobs[i]
		}
	}
	return best, best.likeness > 0
}

func rate(job workflow.Job, step workflow.Step, phrase string) likeness {
	own := step.With.Get("trigger_phrase")
	prompted := cmp.Or(step.With.Get("prompt").Text, step.With.Get("direct_prompt").Text, step.With.Get("override_prompt").Text) != ""
	switch {
	case own.Computed(), !prompted && strings.EqualFold(cmp.Or(own.Text, "@claude"), phrase), job.If.TestsFor(phrase):
		return awaitsOurPhrase
	case !prompted:
		return awaitsPhrase
	case strings.Contains(job.If.Text+step.If.Text, "comment.body"), strings.Contains(step.With.Get("prompt").Text, "steps.prepare."):
		return readsComments
	}
	return doesOwnTask
}
