package audit

import (
	"cmp"
	"math"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/sizing"
)

// Trusted leaves out the runs of forks' pull requests.
func Trusted(all []runs.Run) []runs.Run {
	return filter(all, func(r runs.Run) bool { return !r.Fork })
}

// suggest gives the limits for one job's runs, oldest first.
func suggest(all []runs.Run, cfg config.Config) Limits {
	trusted := Trusted(all)
	turns := suggestedCap(all[len(all)-1], trusted, cfg)

	// The budget leaves half as much again as the costliest run that was no runaway,
	// and one that the cap cut off is priced as if it had gone on to the new cap.
	const headroom, step = 1.5, 0.5
	costliest, runaway := 0.0, runawayCost(trusted)
	for _, run := range trusted {
		dollars := run.Cost()
		if run.Outcome == agent.MaxTurns && run.Turns > 0 {
			dollars *= max(1, float64(turns)/float64(run.Turns)/headroom)
		}
		if run.Cost() < runaway {
			costliest = max(costliest, dollars)
		}
	}
	return Limits{turns, math.Ceil(headroom*costliest/step) * step}
}

// suggestedCap is the cap that the cap step would give after these runs, for work like the
// latest: for a review, the largest among them. A step is taken to change the code unless its log rules that out.
func suggestedCap(latest runs.Run, jobRuns []runs.Run, cfg config.Config) int {
	cfg.Profile = config.Calibrated
	cfg.Rules = nil
	w := policy.Work{Kind: cmp.Or(joblog.JobKind(latest), sizing.Change), Final: true}
	if w.Kind != sizing.PullReview && !latest.Log.ReadOnly {
		w.Access = policy.MayChange
	}
	w.Mode = w.Kind.Mode()
	for _, run := range jobRuns {
		w.FilesToRead = max(w.FilesToRead, run.Predicted.Files)
	}
	turns, _ := policy.FinalCap(policy.Decide(w, agent.Limits{}, cfg).Size.MaxTurns, jobRuns, latest.At, cfg.Turns)
	return turns
}

// runawayCost is the cost from which a run is far beyond the job's others.
func runawayCost(all []runs.Run) float64 {
	const leastRuns, times, leastDollars = 5, 5, 2
	var costs []float64
	for _, run := range all {
		if run.Cost() > 0 {
			costs = append(costs, run.Cost())
		}
	}
	if len(costs) < leastRuns {
		return math.Inf(1)
	}
	return max(times*median(costs), leastDollars)
}
