// Package agent names what the other packages must agree on about a coding
// agent's run: what it is asked to do, what it may use, and how it ended.
package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// A Mode is the kind of work that a request asks for.
type Mode string

// The modes.
const (
	Ask       Mode = "ask"
	Review    Mode = "review"
	Plan      Mode = "plan"
	Implement Mode = "implement"
)

// Modes lists every mode, the lightest first.
func Modes() []Mode { return []Mode{Ask, Review, Plan, Implement} }

// ReadOnly reports whether a run in this mode leaves the code as it is.
func (m Mode) ReadOnly() bool { return m == Ask || m == Review || m == Plan }

// ParseMode reads a mode in any letter case.
func ParseMode(s string) (Mode, error) {
	mode := Mode(strings.ToLower(strings.TrimSpace(s)))
	if !slices.Contains(Modes(), mode) {
		return "", fmt.Errorf("unknown mode %q; use ask, review, plan or implement", text.Truncate(s, 40))
	}
	return mode, nil
}

// An Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	Success    Outcome = "success"
	MaxTurns   Outcome = "max_turns"
	MaxBudget  Outcome = "max_budget"
	APIError   Outcome = "api_error"
	Error      Outcome = "error"
	Incomplete Outcome = "incomplete" // cancelled, timed out or crashed before a result
)

// An Arm is the side of a trial that a run falls on; empty outside one.
type Arm string

// The arms.
const (
	Usual Arm = "usual" // the model that would have run anyway
	Tried Arm = "tried"
)
