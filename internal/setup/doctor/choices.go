package doctor

import (
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// Releases of claude-code-action, as the N of v1.0.N. Those between them were not tried.
const (
	lacksEffort = 28 // Claude Code 2.0.76, which has no --effort
	takesEffort = 93 // Claude Code 2.1.101
)

// checkChoices finds what keeps a rule's model or effort from the job's agents.
func (e *exam) checkChoices(rule config.Rule, g ruledJob) {
	if rule.Model != "" || rule.Trial.Model != "" {
		e.checkVariable(g, workflow.ModelVariable, "model")
	}
	if rule.Effort == "" {
		return
	}
	e.checkVariable(g, workflow.EffortVariable, "effort")
	remedy := fmt.Sprintf("move its pin to v1.0.%d or later, or take effort out of the rules", takesEffort)
	for _, step := range g.job.Steps {
		switch release := step.Release(); {
		case !step.RunsAgentAction(), step.With.Get("path_to_claude_code_executable").Text != "":
		case step.Legacy():
			e.warn("model", g.Path, step.Uses.Line, "this release has no claude_args, so a rule's effort does not reach it", remedy)
		case release.Since(lacksEffort+1) == workflow.No:
			e.fail("model", g.Path, step.Uses.Line, "this release is too old for --effort, so a run that a rule gives it fails", remedy)
		case release.Since(takesEffort) == workflow.No:
			e.warn("model", g.Path, step.Uses.Line, "this release may be too old for --effort, which a rule gives it", remedy)
		}
	}
}

// checkVariable finds an environment variable that wins over the flag of that name.
func (e *exam) checkVariable(g ruledJob, variable, flag string) {
	for _, step := range g.job.Steps {
		set := site{Workflow: g.Workflow, Job: g.job, Step: step}.Env(variable)
		if step.RunsAgentAction() && set.KeyLine > 0 && !strings.Contains(set.Text, ".outputs."+flag) {
			e.warn("model", g.Path, set.KeyLine, fmt.Sprintf("%s wins over the %s that scopefit chooses", variable, flag),
				fmt.Sprintf("remove it, and put --%s %s in claude_args", flag, text.Truncate(set.Text, 60)))
		}
	}
}
