package runs

import (
	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/sizing"
)

// Teaches reports whether the run says how many turns such work needs. One that
// failed or looped does not, nor one that denials held back: it met one every
// fourth turn or oftener. With fewer, an agent finds another way and loses little.
func (e Run) Teaches() bool {
	return (e.Outcome == agent.Success || e.Outcome == agent.MaxTurns) && !e.Loop && 4*e.Denied() < e.Turns
}

// Denied counts the tool calls that were not allowed.
func (e Run) Denied() (calls int) {
	for _, count := range e.Denials {
		calls += max(count, 0)
	}
	return calls
}

// Observations gives sizing one observation for each run that teaches.
func Observations(entries []Run) []sizing.Observation {
	var observations []sizing.Observation
	for _, run := range Latest(entries) {
		if !run.Teaches() {
			continue
		}
		o := sizing.Observation{At: run.At, Mode: run.Mode, Model: run.Model, Turns: run.Turns, Capped: run.Outcome == agent.MaxTurns}
		if o.Capped && run.MaxTurns > 0 {
			o.Turns = min(o.Turns, run.MaxTurns) // an import may give num_turns, which is one more
		}
		o.Files = run.Predicted.Files
		if run.CostUSD != nil {
			o.CostUSD = *run.CostUSD
		}
		observations = append(observations, o)
	}
	return observations
}
