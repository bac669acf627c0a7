package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// Limits is what one run may use. A zero field is not set.
type Limits struct {
	Mode      Mode    `json:"mode,omitempty"`
	MaxTurns  int     `json:"max_turns,omitempty"`
	BudgetUSD float64 `json:"budget_usd,omitempty"`
	Model     string  `json:"model,omitempty"`
	Effort    string  `json:"effort,omitempty"`
}

// A Key is one field of [Limits], with its name in each place where it is written.
type Key struct {
	Option string // in a comment: /scopefit run turns=20
	Input  string // among a workflow's inputs; empty if it has none
	Flag   string // in claude_args; empty if it has none
	Wanted string // what a value must be, for messages

	get func(Limits) string
	set func(*Limits, string) bool
}

// Keys lists every limit. Comments, inputs and flags are all read and written
// through it, so a limit that is added here travels through each of them.
func Keys() []Key {
	return []Key{
		{
			"mode", "mode", "", "ask, review, plan or implement",
			func(l Limits) string { return string(l.Mode) },
			func(l *Limits, s string) bool { l.Mode, _ = ParseMode(s); return l.Mode != "" },
		}, {
			"turns", "max_turns", "--max-turns", "a whole number from 1 to 99999",
			func(l Limits) string { return strconv.Itoa(l.MaxTurns) },
			func(l *Limits, s string) bool {
				l.MaxTurns, _ = strconv.Atoi(s)
				return l.MaxTurns >= 1 && l.MaxTurns <= 99999
			},
		}, {
			"budget", "max_budget_usd", "--max-budget-usd", "an amount of dollars, such as 2.50",
			func(l Limits) string { return strconv.FormatFloat(l.BudgetUSD, 'f', -1, 64) },
			func(l *Limits, s string) bool {
				l.BudgetUSD, _ = strconv.ParseFloat(strings.TrimPrefix(s, "$"), 64)
				return l.BudgetUSD >= 0.01 && l.BudgetUSD < 1e9 // false of NaN too
			},
		}, {
			"model", modelInput, "--model", "the name of a model, such as sonnet",
			func(l Limits) string { return l.Model },
			func(l *Limits, s string) bool { l.Model = s; return modelName().MatchString(s) },
		}, {
			"effort", "", "--effort", text.List(Efforts(), "or"),
			func(l Limits) string { return l.Effort },
			func(l *Limits, s string) bool {
				l.Effort = strings.ToLower(s)
				return slices.Contains(Efforts(), l.Effort)
			},
		},
	}
}

// modelInput carries the effort too, as MODEL:EFFORT or :EFFORT, because
// Enterprise Server allows a dispatch no eleventh input.
const modelInput = "model"

// CutEffort parts MODEL:EFFORT. A cloud's model id may hold colons of its own.
func CutEffort(s string) (model, effort string) {
	if i := strings.LastIndex(s, ":"); i >= 0 && slices.Contains(Efforts(), strings.ToLower(s[i+1:])) {
		return s[:i], strings.ToLower(s[i+1:])
	}
	return s, ""
}

// modelName admits aliases, "opus[1m]", and the ids and ARNs of the clouds. None ends in punctuation.
var modelName = text.Pattern(`^\w([\w.:/@\[\]-]{0,254}[\w\]])?$`)

// Efforts lists the values of Claude Code's --effort, the lowest first.
func Efforts() []string { return []string{"low", "medium", "high", "xhigh", "max"} }

// KeyNamed finds a limit by any of its names.
func KeyNamed(name string) (Key, bool) {
	for _, key := range Keys() {
		if name != "" && (name == key.Option || name == key.Input || name == key.Flag) {
			return key, true
		}
	}
	return Key{}, false
}

// Of returns the limit's value as [Limits.Set] reads it, or "" if it is not set.
func (k Key) Of(l Limits) string {
	if value := k.get(l); value != k.get(Limits{}) {
		return value
	}
	return ""
}

// Set reads one limit, named as a comment's option, an input or a flag. On an
// error l stays as it was.
func (l *Limits) Set(name, value string) error {
	key, known := KeyNamed(name)
	if !known {
		return fmt.Errorf("there is no limit named %q", text.Truncate(name, 40))
	}
	changed, rest := *l, strings.TrimSpace(value)
	if model, effort := CutEffort(rest); name == modelInput && effort != "" {
		changed.Effort, rest = effort, model
		if model == "" {
			*l = changed
			return nil
		}
	}
	if !key.set(&changed, rest) {
		return fmt.Errorf("%s is %q; it must be %s", name, text.Truncate(value, 40), key.Wanted)
	}
	*l = changed
	return nil
}

// Over returns l, with base filling in each limit that l does not set.
func (l Limits) Over(base Limits) Limits {
	return Limits{
		Mode:      cmp.Or(l.Mode, base.Mode),
		MaxTurns:  cmp.Or(l.MaxTurns, base.MaxTurns),
		BudgetUSD: cmp.Or(l.BudgetUSD, base.BudgetUSD),
		Model:     cmp.Or(l.Model, base.Model),
		Effort:    cmp.Or(l.Effort, base.Effort),
	}
}

// Inputs returns every limit that has a workflow input, by that input's name.
// One that is not set is "".
func (l Limits) Inputs() map[string]string {
	inputs := map[string]string{}
	for _, key := range Keys() {
		if key.Input != "" {
			inputs[key.Input] = key.Of(l)
		}
	}
	if l.Effort != "" {
		inputs[modelInput] += ":" + l.Effort
	}
	return inputs
}

// ParseInputs reads what [Limits.Inputs] wrote; input gives "" for one that is absent.
func ParseInputs(input func(name string) string) (l Limits, err error) {
	for _, key := range Keys() {
		if key.Input == "" || input(key.Input) == "" {
			continue
		}
		if err := l.Set(key.Input, input(key.Input)); err != nil {
			return l, fmt.Errorf("the input %w", err)
		}
	}
	return l, nil
}
