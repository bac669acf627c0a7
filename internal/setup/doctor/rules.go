package doctor

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

const modelVariable = "ANTHROPIC_MODEL"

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
	choosesModel := make([]bool, len(governed))
	for _, rule := range e.Config.Rules {
		applied := false
		for i, g := range governed {
			if g.matches(rule.When) {
				applied, choosesModel[i] = true, choosesModel[i] || rule.Model != "" || rule.Trial.Model != ""
				e.checkCounted(rule, g)
			}
		}
		// A parent's rules are written for many repositories.
		if !applied && !rule.At.Inherited {
			e.warn("rule", config.Path, rule.At.Line, "this rule applies to no job in which scopefit sets the limits",
				"check the names under workflow and job, or run 'scopefit adopt' on that workflow")
		}
	}
	for i, g := range governed {
		if choosesModel[i] || g.command != "cap" && len(e.Config.Models) > 0 {
			e.checkModelVariable(g)
		}
	}
}

func (e *exam) ruledJobs() (governed []ruledJob) {
	for _, w := range e.workflows {
		sizes := w.Runs("size") > 0 || w.Runs("auto") > 0
		for _, job := range w.Jobs {
			switch {
			case hasCommand(job, "cap"):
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

func (e *exam) checkModelVariable(g ruledJob) {
	for _, step := range g.job.Steps {
		set := site{Workflow: g.Workflow, Job: g.job, Step: step}.Env(modelVariable)
		if step.RunsClaude() && set.KeyLine > 0 && !strings.Contains(set.Text, ".outputs.model") {
			e.warn("model", g.Path, set.KeyLine, modelVariable+" wins over the model that scopefit chooses",
				fmt.Sprintf("remove it, and put --model %s in claude_args", text.Truncate(set.Text, 60)))
		}
	}
}
