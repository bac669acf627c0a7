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
	// front is the workflow that hears the mention. It is another, with a
	// caller, if the agent's is a reusable one.
	front  workflow.Workflow
	caller workflow.Job
}

// findSource returns the first step that answers mentions with no prompt of its
// own, and by choice one that waits for the phrase. What was granted to a step
// with a fixed task must not pass to one that does as it is asked.
func findSource(existing []workflow.Workflow, phrase string) (source, bool) {
	var all []source
	for _, front := range existing {
		for job, step := range front.Steps() {
			all = append(all, source{workflow: front, job: job, agent: step, front: front})
		}
		for _, caller := range front.Jobs {
			if i := slices.IndexFunc(existing, caller.Calls); i >= 0 {
				for job, step := range existing[i].Steps() {
					all = append(all, source{existing[i], job, existing[i].Bind(step, caller.With), front, caller})
				}
			}
		}
	}
	if all = slices.DeleteFunc(all, func(s source) bool { return !s.answersMentions() }); len(all) == 0 {
		return source{}, false
	}
	return all[max(0, slices.IndexFunc(all, func(s source) bool {
		own := s.agent.With.Get("trigger_phrase")
		return own.Computed() || strings.EqualFold(cmp.Or(own.Text, "@claude"), phrase)
	}))], true
}

func (s source) answersMentions() bool {
	if !s.agent.RunsClaude() || s.ours() {
		return s.agent.RunsClaude()
	}
	return !s.agent.Prompted() && slices.ContainsFunc(s.front.Occasions(), func(o workflow.Occasion) bool {
		return o.Mentions() && min(s.caller.If.Holds(o.Facts), s.job.Runs(s.agent, o.Facts)) != workflow.No
	})
}

// ours reports whether init wrote the workflow, in its other shape.
func (s source) ours() bool { return s.workflow.Runs("prepare") > 0 }
