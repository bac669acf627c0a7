package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// checkTurnLimit finds an agent that has no limit, and the ways in which
// claude-code-action drops or misreads one without saying so.
func (e *exam) checkTurnLimit(s site) {
	step := s.Step
	inEnv := strings.Contains(step.With.Get("settings").Text, workflow.TurnsVariable) ||
		strings.Trim(s.Env(workflow.TurnsVariable).Text, "0 ") != "" // an empty value or 0 is no limit
	unlimited := func(line int, unless, remedy string) {
		if !inEnv {
			e.warn("no-turn-limit", s.Workflow.Path, line, "this run has no turn limit"+unless, remedy)
		}
	}
	switch args := step.With.Get("claude_args"); {
	case runsUncapped(step):
		unlimited(step.Run.Line, "", "add --max-turns=N to the claude command")
	case !step.RunsAgentAction():
	case step.Legacy():
		if args.Text != "" {
			e.report(ifOriginal(step, workflow.Yes), "ignored-input", s.Workflow.Path, args.KeyLine, "this version of claude-code-action has no claude_args", "use claude-code-action@v1")
		}
		if turns := s.Workflow.Bind(step, nil).With.Get("max_turns"); strings.Trim(turns.Text, "0 ") == "" {
			unlimited(step.Uses.Line, unlessGiven(step.With.Get("max_turns").Text), e.adoptOr(s.Workflow.Path, "add the input max_turns"))
		} else if step.Release().Since(0) == workflow.Maybe {
			e.warn("max-turns-input", s.Workflow.Path, turns.KeyLine, "max_turns is ignored if this is v1 of claude-code-action", "name the release in a comment after the ref, such as # v0.0.63")
		}
	default:
		capStep, capped := capStepOf(s.Job, step)
		if capped {
			args = capStep.With.Get("claude_args")
		}
		e.checkOldInputs(s)
		e.checkArgs(s, args.Value)
		if capped && !observes(capStep) {
			return // cap writes the flag anew
		}
		parsed := args.Args()
		for _, arg := range parsed {
			e.checkTurnsArg(s, arg)
		}
		free := workflow.FreeExpressions(parsed...)
		stated := step.With.Has("max_turns") || slices.ContainsFunc(parsed, func(a agent.Arg) bool { return a.Flag == "--max-turns" }) // and reported, if in vain
		if !capped && !stated && !slices.ContainsFunc(free, func(expression string) bool { return givesTurns(s, expression) }) {
			unlimited(step.Uses.Line, unlessGiven(strings.Join(free, " ")), e.adoptOr(s.Workflow.Path, "add --max-turns=N to claude_args"))
		}
	}
}

func unlessGiven(expression string) string {
	if !isExpression(expression) {
		return ""
	}
	return ", unless " + text.Truncate(expression, 60) + " gives one"
}

var (
	mentionsTurns = regexp.MustCompile(`(?i)max.?turns`)
	keptTurns     = regexp.MustCompile(workflow.TurnsVariable + `=|=(\([^)]*|"[^"]*|'[^']*)--max-turns`)
)

// runsUncapped reports whether a script starts Claude Code with a prompt more often than it gives a limit.
func runsUncapped(step workflow.Step) bool {
	script := step.Script()
	// A variable that holds the limit may serve every call.
	return step.ClaudeCommands() > strings.Count(script, "--max-turns") && !keptTurns.MatchString(script)
}

func (e *exam) checkOldInputs(s site) {
	for _, input := range s.Step.With {
		switch flag := workflow.FlagFor(input.Key); flag {
		case "":
			if key := strings.ToLower(input.Key); key == "direct_prompt" || key == "override_prompt" {
				e.warn("ignored-input", s.Workflow.Path, input.KeyLine, "claude-code-action v1 ignores the input "+input.Key, "rename it prompt")
			}
		case "--max-turns":
			e.report(ifOriginal(s.Step, s.Step.Release().Since(0)), "max-turns-input", s.Workflow.Path, input.KeyLine, "claude-code-action v1 ignores the input max_turns",
				fmt.Sprintf("remove it and put --max-turns=%s in claude_args", input.Text))
		default:
			e.warn("ignored-input", s.Workflow.Path, input.KeyLine, "claude-code-action v1 ignores the input "+input.Key, "move it into claude_args as "+flag)
		}
	}
}

// ifOriginal doubts what is said of a fork, which may have been changed.
func ifOriginal(step workflow.Step, t workflow.Truth) workflow.Truth {
	if step.Forked() {
		return min(t, workflow.Maybe)
	}
	return t
}

func (e *exam) checkTurnsArg(s site, arg agent.Arg) {
	spaced := func(remedy string) {
		fails, release := s.Step.Release().Since(failsOverTurns), ""
		if fails == workflow.Maybe {
			release = fmt.Sprintf(" from v1.0.%d on", failsOverTurns)
		}
		e.report(fails, "max-turns-space", s.Workflow.Path, arg.Line,
			"with a space after --max-turns, claude-code-action"+release+" fails a run that succeeded if it made parallel tool calls", remedy)
	}
	switch {
	case arg.Lost:
	case arg.Flag != "--max-turns":
		if slices.ContainsFunc(arg.Values, func(word string) bool { return isExpression(word) && strings.Contains(word, "--max-turns ") }) {
			spaced("write --max-turns=N")
		}
	case strings.Trim(arg.Value(), "0") == "":
		e.fail("no-turn-limit", s.Workflow.Path, arg.Line, "an empty or zero --max-turns means no limit", "give a positive number")
	case !strings.Contains(arg.Value(), "${{") && strings.Trim(arg.Value(), "0123456789") != "":
		e.warn("no-turn-limit", s.Workflow.Path, arg.Line, "--max-turns is not a positive number, so it may set no limit", "give a positive number")
	case !arg.Joined:
		spaced("write --max-turns=" + arg.Value())
	case isExpression(arg.Value()) && strings.Contains(arg.Value(), "inputs.max_turns") && !strings.Contains(arg.Value(), "||"):
		if input, _ := s.Workflow.Input("max_turns"); s.Workflow.Dispatchable && !input.Required && !input.HasDefault {
			e.warn("no-turn-limit", s.Workflow.Path, arg.Line, "max_turns may be empty, which means no limit", "add a fallback: ${{ inputs.max_turns || 25 }}")
		}
	}
}

var reference = regexp.MustCompile(`\b(steps|needs|env|inputs|matrix)\.([\w-]+)`)

// givesTurns reports whether an expression, or what it reads, speaks of a turn limit.
func givesTurns(s site, expression string) bool {
	sources := []string{expression}
	for _, found := range reference.FindAllStringSubmatch(expression, -1) {
		switch context, name := found[1], found[2]; context {
		case "inputs":
			sources = append(sources, s.Workflow.Default(name))
		case "env":
			sources = append(sources, s.Env(name).Text)
		case "matrix":
			sources = append(sources, s.Job.YAML("strategy"))
		default:
			for job, step := range s.Workflow.Steps() {
				if context == "needs" && job.ID == name || context == "steps" && job.ID == s.Job.ID && step.ID == name {
					if step.Scopefit() != "" && strings.Contains(expression, ".claude_args") {
						return true
					}
					sources = append(sources, step.Run.Text, step.With.Get("script").Text)
				}
			}
		}
	}
	return slices.ContainsFunc(sources, mentionsTurns.MatchString)
}

func isExpression(word string) bool { return strings.HasPrefix(word, "${{") }
