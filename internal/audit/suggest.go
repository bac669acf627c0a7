package audit

import (
	"fmt"
	"math"
	"slices"
	"time"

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
// latest: for a review, the largest among them. A log does not show what a step can do, so any
// other job starts as a change.
func suggestedCap(latest runs.Run, jobRuns []runs.Run, cfg config.Config) int {
	cfg.Profile = config.Calibrated
	cfg.Rules = nil
	w := policy.Work{Kind: sizing.Change, Final: true}
	if kind := joblog.JobKind(latest); kind == sizing.PullReview || kind == sizing.OpenEnded {
		w.Kind = kind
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

// Unrecorded returns the entries to add to a ledger: one for each run that it
// lacks, oldest first. A fork's run is never among them.
func (r Report) Unrecorded(existing []runs.Run) []runs.Run {
	all, ids := Trusted(r.Runs), map[string]bool{}
	for _, run := range all {
		ids[run.ID] = true
	}
	// Another audit, or a record step that printed no line, may know a run under another id.
	present, others := map[string]bool{}, map[string][]runs.Run{}
	for _, e := range existing {
		present[e.ID] = true
		if !ids[e.ID] {
			for _, key := range aliases(e) {
				others[key] = append(others[key], e)
			}
		}
	}
	var entries []runs.Run
	claimed := map[claim]bool{}
	for _, e := range all {
		if present[e.ID] || claimTwin(e, others, claimed) {
			continue
		}
		if !r.config(e.Repository).Record.Requester {
			e.Requester = ""
		}
		e.Collected, present[e.ID] = true, true
		entries = append(entries, e)
	}
	slices.SortStableFunc(entries, func(a, b runs.Run) int { return a.At.Compare(b.At) })
	return entries
}

// A claim is an attempt in the ledger that a run has been matched with. Each agent step is one attempt.
type claim struct {
	id      string
	attempt int
	at      time.Time
}

func claimTwin(e runs.Run, others map[string][]runs.Run, claimed map[claim]bool) bool {
	for _, key := range aliases(e) {
		for _, other := range others[key] {
			c := claim{other.ID, other.Attempt, other.At}
			if !claimed[c] && (other.Job == e.Job || other.Job == "" || other.Collected && other.Turns == e.Turns) {
				claimed[c] = true
				return true
			}
		}
	}
	return false
}

// aliases are what else tells a run from others: its execution file, the workflow run, and its figures.
func aliases(e runs.Run) (keys []string) {
	if e.File != "" {
		keys = append(keys, e.File)
	}
	if e.RunID != 0 {
		keys = append(keys, fmt.Sprint("run ", e.RunID, max(e.RunAttempt, 1)))
	}
	if e.CostUSD != nil && !e.At.IsZero() {
		keys = append(keys, fmt.Sprint("at ", e.At.Unix(), e.Turns, *e.CostUSD))
	}
	return keys
}
