package runs

import (
	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
)

// UsableForSizing reports whether the run shows how many turns such work needs.
// One that failed, looped or was held back by denials does not, nor does a review of only some files.
func (r Run) UsableForSizing() bool {
	ranItsCourse := r.Outcome == agent.Success || r.Outcome == agent.MaxTurns
	return ranItsCourse && r.Turns > 0 && !r.Loop && !r.Partial && !r.HeldBackByDenials(config.DenialShare)
}

// Observations gives sizing one observation for each run that is usable for it.
func Observations(entries []Run) []sizing.Observation {
	var observations []sizing.Observation
	for _, run := range Latest(entries) {
		if !run.UsableForSizing() {
			continue
		}
		o := sizing.Observation{
			At: run.At, Mode: run.Mode, Model: run.Model, Turns: run.Turns,
			Capped: run.Outcome == agent.MaxTurns, CostUSD: run.Cost(), Files: run.Predicted.Files,
		}
		if o.Capped && run.MaxTurns > 0 {
			o.Turns = min(o.Turns, run.MaxTurns) // an import may give num_turns, which is one more
		}
		observations = append(observations, o)
	}
	return observations
}
