package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/workflow"
)

// checkTurnLimit finds the ways in which claude-code-action drops or misreads
// a limit without saying so.
func (e *exam) checkTurnLimit(w workflow.Workflow, job workflow.Job, step workflow.Step) {
	if !step.RunsClaude() {
		return
	}
	args := step.With.Get("claude_args")
	if step.Legacy() {
		if args.Text != "" {
			e.fail("ignored-input", w.Path, args.KeyLine, "this version of claude-code-action has no claude_args", "use claude-code-action@v1")
		}
		return
	}
	capStep, capped := capStepOf(job, step)
	if capped {
		args = capStep.With.Get("claude_args")
	}
	before := len(e.findings)
	for _, input := range step.With {
		switch flag := workflow.FlagFor(input.Key); flag {
		case "":
			if key := strings.ToLower(input.Key); key == "direct_prompt" || key == "override_prompt" {
				e.warn("ignored-input", w.Path, input.KeyLine, "claude-code-action v1 ignores the input "+input.Key, "rename it prompt")
			}
		case "--max-turns":
			e.fail("max-turns-input", w.Path, input.KeyLine, "claude-code-action v1 ignores the input max_turns",
				fmt.Sprintf("remove it and put --max-turns=%s in claude_args", input.Text))
		default:
			e.warn("ignored-input", w.Path, input.KeyLine, "claude-code-action v1 ignores the input "+input.Key, "move it into claude_args as "+flag)
		}
	}

	parsed := args.Args()
	for _, arg := range parsed {
		if !capped || observes(capStep) { // else cap writes the flag anew
			e.checkTurnsArg(w, arg)
		}
	}
	if i := slices.IndexFunc(parsed, func(a agent.Arg) bool { return a.Lost }); i >= 0 {
		e.fail("args-comment", w.Path, parsed[i].Line, fmt.Sprintf("%s and all after it are dropped, because a # stands in the middle of an earlier line", parsed[i].Flag),
			"give the comment a line of its own")
	}

	limited := capped || slices.ContainsFunc(parsed, mayLimitTurns) ||
		step.Env.Has(workflow.TurnsVariable) || job.Env.Has(workflow.TurnsVariable) || w.Env.Has(workflow.TurnsVariable)
	if !limited && len(e.findings) == before {
		e.warn("no-turn-limit", w.Path, step.Uses.Line, "this run has no turn limit", "run 'scopefit adopt', which sizes each run, or add --max-turns=N to claude_args")
	}
}

func (e *exam) checkTurnsArg(w workflow.Workflow, arg agent.Arg) {
	const why = "with a space after --max-turns, claude-code-action fails a run that succeeded if it made parallel tool calls"
	switch {
	case arg.Flag != "--max-turns":
		if i := slices.IndexFunc(arg.Values, isExpression); i >= 0 && strings.Contains(arg.Values[i], "--max-turns ") {
			e.fail("max-turns-space", w.Path, arg.Line, why, "write --max-turns=N")
		}
	case strings.Trim(arg.Value(), "0") == "":
		e.fail("no-turn-limit", w.Path, arg.Line, "an empty or zero --max-turns means no limit", "give a positive number")
	case !arg.Joined:
		e.fail("max-turns-space", w.Path, arg.Line, why, "write --max-turns="+arg.Value())
	case isExpression(arg.Value()) && strings.Contains(arg.Value(), "inputs.max_turns") && !strings.Contains(arg.Value(), "||"):
		if input, _ := w.Input("max_turns"); w.Dispatchable && !input.Required && !input.HasDefault {
			e.warn("no-turn-limit", w.Path, arg.Line, "max_turns may be empty, which means no limit", "add a fallback: ${{ inputs.max_turns || 25 }}")
		}
	}
}

// mayLimitTurns gives an expression that stands for whole flags the benefit of the doubt.
func mayLimitTurns(arg agent.Arg) bool {
	free := arg.Values
	if arg.Flag != "" && len(free) > 0 {
		free = free[1:]
	}
	return arg.Flag == "--max-turns" || slices.ContainsFunc(free, isExpression)
}

func isExpression(word string) bool { return strings.HasPrefix(word, "${{") }
