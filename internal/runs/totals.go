package runs

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
)

// Totals are the sums over some runs.
type Totals struct {
	Key        string `json:"key"` // what the runs have in common
	Runs       int    `json:"runs"`
	Succeeded  int    `json:"succeeded"`
	CapHits    int    `json:"cap_hits"` // runs that reached their first cap, extended or not
	BudgetHits int    `json:"-"`        // other runs that their budget stopped
	Loops      int    `json:"loops"`
	Turns      int    `json:"turns"`
	Tokens     Tokens `json:"tokens"`
	// CostUSD leaves out the Unpriced runs, and is nil if all are.
	CostUSD  *float64 `json:"cost_usd"`
	Unpriced int      `json:"unpriced_runs"`
	// Coverage is the share of the runs usable for sizing that finished within
	// their first cap. It is nil if none is usable.
	Coverage *float64 `json:"coverage"`
}

// Cost is the dollars that are known.
func (t Totals) Cost() float64 { return Run{CostUSD: t.CostUSD}.Cost() }

// MeanCost is the average over the runs whose cost is known.
func (t Totals) MeanCost() float64 { return t.Cost() / float64(max(t.Runs-t.Unpriced, 1)) }

// Sum adds runs up. Pass a ledger's lines through [Latest] first, or an extended run counts twice.
func Sum(all []Run) Totals {
	t := Totals{Runs: len(all)}
	var dollars, usable, covered float64
	for _, run := range all {
		dollars += run.Cost()
		t.Turns += run.Turns
		t.Tokens = t.Tokens.Plus(SumTokens(run.Tokens))
		t.Succeeded += count(run.Outcome == agent.Success)
		t.CapHits += count(run.HitCap())
		t.BudgetHits += count(run.Outcome == agent.MaxBudget && !run.HitCap())
		t.Loops += count(run.Loop)
		t.Unpriced += count(run.CostUSD == nil)
		if run.UsableForSizing() {
			usable++
			covered += float64(count(!run.HitCap()))
		}
	}
	if t.Unpriced < t.Runs {
		t.CostUSD = new(RoundDollars(dollars))
	}
	if usable > 0 {
		t.Coverage = new(covered / usable)
	}
	return t
}

// Total is the [Sum] of each group of runs with one key, the most expensive first.
func Total(all []Run, by func(Run) string) []Totals {
	totals := []Totals{}
	for _, group := range Group(all, by) {
		t := Sum(group)
		t.Key = by(group[0])
		totals = append(totals, t)
	}
	slices.SortStableFunc(totals, func(a, b Totals) int {
		return cmp.Or(cmp.Compare(b.Cost(), a.Cost()), cmp.Compare(b.Runs, a.Runs))
	})
	return totals
}

// Group gives the runs with each key, in order of key. It keeps their order within a group.
func Group(all []Run, by func(Run) string) (groups [][]Run) {
	byKey := map[string][]Run{}
	for _, run := range all {
		key := by(run)
		byKey[key] = append(byKey[key], run)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[key])
	}
	return groups
}

// RoundDollars removes the noise of binary fractions from a sum.
func RoundDollars(dollars float64) float64 { return math.Round(dollars*1e8) / 1e8 }

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
