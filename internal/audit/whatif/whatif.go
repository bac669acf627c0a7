// Package whatif replays past runs under another config, to say what it would have saved and stopped.
//
// Each run meets the two questions that the cap step asks, [policy.Decide] and [policy.Check], in
// the order in which the runs began. Its answer becomes part of the past that later runs meet:
// a review that is skipped spends none of the day's budget, and one that is cut off is no review.
//
// A log shows less than the cap step sees. A rule that depends on what is
// missing, such as labels or changed paths, is left out of the replay and named.
package whatif

import (
	"cmp"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
)

// A Result is what the runs would have come to. Dollars are those of the runs whose cost is known.
type Result struct {
	Runs     int     `json:"runs"`
	CostUSD  float64 `json:"cost_usd"`
	SavedUSD float64 `json:"saved_usd"` // negative if the config costs more
	// Estimated says that the cost rests on one of the Assumptions.
	Estimated   bool     `json:"estimated"`
	Assumptions []string `json:"assumptions"`

	Skipped  []Stop     `json:"skipped"` // by a rule, or refused at a limit
	CutOff   []Stop     `json:"cut_off"` // runs that finished, and would not have
	Unjudged []Unjudged `json:"unjudged"`
}

// A Stop is a run that the config would have kept from starting, or from finishing.
type Stop struct {
	Repository string    `json:"repository"`
	Workflow   string    `json:"workflow"`
	Job        string    `json:"job"`
	At         time.Time `json:"time,omitzero"`
	URL        string    `json:"url"`
	CostUSD    float64   `json:"cost_usd"` // what it did cost
	Reason     string    `json:"reason"`
	// Refused says that a limit stops the run, which fails its job. A rule's skip leaves the job green.
	Refused bool `json:"refused,omitempty"`
}

// An Unjudged is a part of the config that some runs were replayed without.
type Unjudged struct {
	Rule   string `json:"rule"` // its file and line, or "limits"
	Reason string `json:"reason"`
}

// Replay gives every repository the config cfg. current is the config that each has now.
func Replay(all []runs.Run, cfg config.Config, current func(repository string) config.Config) Result {
	result := Result{Runs: len(all), Assumptions: []string{}, Skipped: []Stop{}, CutOff: []Stop{}, Unjudged: []Unjudged{}}
	all = slices.SortedStableFunc(slices.Values(all), func(a, b runs.Run) int {
		return cmp.Or(startOf(a).Compare(startOf(b)), cmp.Compare(a.RunID, b.RunID))
	})
	for _, ofRepository := range runs.Group(all, func(run runs.Run) string { return run.Repository }) {
		r := replay{result: &result, cfg: cfg, current: current(ofRepository[0].Repository), byJob: map[jobKey][]runs.Run{}}
		for _, run := range ofRepository {
			r.play(run)
		}
	}
	if cfg.DryRun && len(all) > 0 {
		result.assume("`dry_run` is taken out, since with it nothing is stopped")
	}
	result.CostUSD = runs.RoundDollars(result.CostUSD)
	result.SavedUSD = runs.RoundDollars(runs.Sum(all).Cost() - result.CostUSD)
	return result
}

// startOf is when the agent began. A run is dated by its end, unless it left no result.
func startOf(run runs.Run) time.Time {
	if run.At.IsZero() || run.CostUSD == nil {
		return run.At
	}
	return run.At.Add(-time.Duration(run.DurationMS) * time.Millisecond)
}

func stopOf(run runs.Run, reason string) Stop {
	return Stop{
		Repository: run.Repository, Workflow: run.Workflow, Job: run.Job,
		At: run.At, URL: run.URL, CostUSD: run.Cost(), Reason: reason,
	}
}

func (r *Result) assume(assumption string) {
	r.Estimated = true
	if !slices.Contains(r.Assumptions, assumption) {
		r.Assumptions = append(r.Assumptions, assumption)
	}
}

func (r *Result) cannotJudge(rule, reason string) {
	if unjudged := (Unjudged{rule, reason}); !slices.Contains(r.Unjudged, unjudged) {
		r.Unjudged = append(r.Unjudged, unjudged)
	}
}
