package adopt

import (
	"slices"
	"strings"
)

// A wiring is the agent's input that takes the limits from the cap step.
type wiring struct {
	capID, input string
	own          string // the input as it was, which the cap step now holds
	observe      bool
}

func (w wiring) String() string {
	output := "steps." + w.capID + ".outputs." + w.input
	if !w.observe || w.input != turnsInput {
		return "${{ " + output + " }}"
	}
	// An observing cap step returns claude_args untouched, but max_turns is what it would give.
	own := strings.TrimSpace(w.own)
	if isOneExpression(own) {
		own = strings.TrimSpace(own[len("${{") : len(own)-len("}}")])
	} else {
		own = "'" + strings.ReplaceAll(own, "'", "''") + "'"
	}
	return "${{ false && " + output + " || " + own + " }}"
}

// wiring is what the agent's input should be, going by its cap step.
func (s site) wiring() wiring {
	capStep := s.job.Steps[s.capIndex()]
	input := s.wiredInput(capStep.ID)
	return wiring{capStep.ID, input, capStep.With.Get(input).Text, s.isOn("observe")}
}

// wired is the agent's input as it is.
func (s site) wired() string { return strings.TrimSpace(s.agent().With.Get(s.wiring().input).Text) }

// plainWiring allows for a fallback, the second copy of the arguments that the first release wrote.
var plainWiring = pattern(`(?s)^\$\{\{\s*(?:false && )?steps\.[\w-]+\.outputs\.\w+\s*(\|\|.*)?\}\}$`)

// isPlainlyWired reports whether the agent's input has nothing of the user's beside the cap step's output.
func (s site) isPlainlyWired() bool {
	return s.input(s.index, s.wiring().input).exists() && plainWiring().MatchString(s.wired()) && isOneExpression(s.wired())
}

func (s site) rewire() []edit {
	wire := s.wiring()
	if s.wired() == wire.String() || !s.isPlainlyWired() {
		return nil
	}
	old := s.input(s.index, wire.input)
	return []edit{s.replaceEntry(old, s.styleOf(old.parent).entry(wire.input, wire.String()))}
}

var (
	formatSyntax = pattern(`format\(|\{\d+\}`)
	word         = pattern(`[\pL\pN_-]+`)
)

// isStale reports whether the agent has a fallback with other words than the cap step's input.
func (s site) isStale() bool {
	words := func(text string) []string {
		return slices.Sorted(slices.Values(word().FindAllString(formatSyntax().ReplaceAllString(text, " "), -1)))
	}
	if !s.isPlainlyWired() {
		return false
	}
	fallback := plainWiring().FindStringSubmatch(s.wired())[1]
	return fallback != "" && !slices.Equal(words(fallback), words(s.wiring().own))
}

// differences names what the cap step has to repeat of the agent step, and no longer does.
func (s site) differences() (keys []string) {
	capStep, agent := s.job.Steps[s.capIndex()], s.agent()
	own := ownCondition(agent.If.Text)
	if capStep.If.Text != "" && own != ownCondition(capStep.If.Text) && !readsStep(own, capStep.ID) && !agent.IsOff() {
		keys = append(keys, "if")
	}
	for _, v := range s.capVariables(capStep.If.Text, s.wiring().own) {
		if !sameText(v.Text, capStep.Env.Get(v.Key).Text) {
			keys = append(keys, "env."+v.Key)
		}
	}
	if model := s.modelInput().Text; model != "" && model != capStep.With.Get("model").Text {
		keys = append(keys, "model")
	}
	return keys
}
