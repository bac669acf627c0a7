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
	for run := range EachLatest(entries) {
		if run.UsableForSizing() {
			observations = append(observations, run.Observation())
		}
	}
	return observations
}

// Observation is what sizing needs to know of a run.
func (r Run) Observation() sizing.Observation {
	o := sizing.Observation{
		At: r.At, Mode: r.Mode, Model: r.Model, Turns: r.Turns,
		Capped: r.Outcome == agent.MaxTurns, CostUSD: r.Cost(), Files: r.Predicted.Files,
	}
	if o.Capped && r.MaxTurns > 0 {
		o.Turns = min(o.Turns, r.MaxTurns) // an import may give num_turns, which is one more
	}
	return o
}
