package doctor

import (
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A ruledJob is a job whose agent the rules govern.
type ruledJob struct {
	workflow.Workflow
	job workflow.Job
	// command is what decides there: cap, size, or "" for the job of a dispatched run.
	command string
}

// checkRules finds the rules that nothing applies, counts or obeys.
func (e *exam) checkRules() {
	governed := e.ruledJobs()
	for _, rule := range e.Config.Rules {
		applied := false
		for _, g := range governed {
			if g.matches(rule.When) {
				applied = true
				e.checkChoices(rule, g)
				e.checkCounted(rule, g)
			}
		}
		if applied && rule.ReviewsOnlyNew() {
			e.checkOnlyNew(rule, governed)
		}
		// A parent's rules are written for many repositories.
		if !applied && !rule.At.Inherited {
			e.warn("rule", config.Path, rule.At.Line, "this rule applies to no job in which scopefit sets the limits",
				"check the names under workflow and job, or run 'scopefit adopt' on that workflow")
		}
	}
	for _, g := range governed {
		if g.command != "cap" && len(e.Config.Models) > 0 { // a comment may choose one
			e.checkVariable(g, workflow.ModelVariable, "model")
		}
	}
}

func (e *exam) ruledJobs() (governed []ruledJob) {
	for _, w := range e.workflows {
		sizes := w.Runs("size") > 0 || w.Runs("auto") > 0
		capped := w.CappedJobs() // with those whose cap step is in a composite action
		for _, job := range w.Jobs {
			switch {
			case slices.ContainsFunc(capped, func(c workflow.CappedJob) bool { return c.ID == job.ID && c.Line == job.Line }):
				governed = append(governed, ruledJob{w, job, "cap"})
			case sizes:
				governed = append(governed, ruledJob{w, job, "size"})
			case w.Path == e.Config.WorkflowPath():
				governed = append(governed, ruledJob{w, job, ""})
			}
		}
	}
	return governed
}

func hasCommand(job workflow.Job, command string) bool {
	return slices.ContainsFunc(job.Steps, func(step workflow.Step) bool { return step.Scopefit() == command })
}

// matches goes by the workflow and the job alone. A reusable workflow runs under its caller's name.
func (g ruledJob) matches(when config.When) bool {
	among := func(names []string, name string) bool {
		return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	}
	_, reusable := g.Trigger("workflow_call")
	return (len(when.Workflow) == 0 || reusable || among(when.Workflow, path.Base(g.Path))) &&
		(len(when.Job) == 0 || g.command == "cap" && among(when.Job, g.job.ID))
}

func (e *exam) checkCounted(rule config.Rule, g ruledJob) {
	if g.command == "" && rule.RunsPerSender > 0 && len(e.dispatchers()) > 0 {
		e.warn("rule", rule.At.File, rule.At.Line, "runs_per_sender is not enforced for requests that a workflow dispatches, whose runs do not show who asked",
			"use runs_per_day, or let the server dispatch them")
	}
}
