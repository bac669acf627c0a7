package dashboard

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/store"
)

// totals are the headline figures of some requests.
type totals struct {
	Requests, Oversized int
	outcomes            map[string]int

	Recorded        int // runs that the ledger has a result for
	Used, Allocated int // their turns

	Spent    runs.Totals
	Unpriced int // ended runs without a known cost
}

func sum(requests []request.Request) totals {
	t := totals{Requests: len(requests), outcomes: map[string]int{}, Spent: runs.Sum(attempts(requests...))}
	t.Unpriced = t.Spent.Unpriced
	for _, r := range requests {
		t.outcomes[outcomeOf(r)]++
		if r.Size.Oversize {
			t.Oversized++
		}
		if r.Result != nil {
			t.Recorded++
			t.Used += r.Result.Turns
			t.Allocated += r.MaxTurns
		} else if unrecorded(r) {
			t.Unpriced++
		}
	}
	return t
}

// unrecorded reports whether the request's run has ended without a line in the ledger.
func unrecorded(r request.Request) bool {
	return r.Result == nil && r.State.Counted() && !r.State.Live()
}

func (t totals) With(outcome string) int { return t.outcomes[outcome] }
func (t totals) MeanUsed() int           { return (t.Used + t.Recorded/2) / t.Recorded }
func (t totals) MeanAllocated() int      { return (t.Allocated + t.Recorded/2) / t.Recorded }

// coverage is the share of some runs that finished within their first cap.
type coverage struct {
	Name             string
	Covered, Runs    int
	Capped, Extended int     // the runs that were not covered
	Chosen           int     // of those, the ones whose cap a person or a rule set
	targets          float64 // summed over the runs, since each repository sets its own
}

func (c coverage) Share() float64  { return float64(c.Covered) / float64(c.Runs) }
func (c coverage) Target() float64 { return c.targets / float64(c.Runs) }
func (c coverage) Missed() int     { return c.Runs - c.Covered }

// Short reports whether the share is below the target, as both are shown.
func (c coverage) Short() bool { return wholePercent(c.Share()) < wholePercent(c.Target()) }

// TooLow reports whether the share is short by enough to act on. Caps that are right fall short
// half of the time, so it takes three runs, and more than a standard deviation.
func (c coverage) TooLow() bool {
	return c.Short() && c.Missed() >= 3 && c.targets-float64(c.Covered) > math.Sqrt(c.targets*(1-c.Target()))
}

func (c coverage) with(r request.Request, target float64) coverage {
	c.Runs++
	c.targets += target
	switch outcomeOf(r) {
	case done:
		c.Covered++
		return c
	case capped:
		c.Capped++
	case extended:
		c.Extended++
	}
	if request.CapGiven(r.ID) {
		c.Chosen++
	}
	return c
}

// cover works out coverage as a whole and for each mode, which is how caps are learned.
// A run that ended in any other way than these three says nothing about its cap.
func cover(requests []request.Request, repositories []store.Repository) (all coverage, byMode []coverage) {
	targets := map[string]float64{}
	for _, repository := range repositories {
		targets[strings.ToLower(repository.Name)] = repository.Coverage
	}
	modes, usual := map[agent.Mode]coverage{}, config.Default().Turns.Coverage
	for _, r := range requests {
		if o := outcomeOf(r); r.Result != nil && (o == done || o == extended || o == capped) {
			target := cmp.Or(targets[strings.ToLower(r.Ref.Repo.FullName())], usual)
			mode := modes[r.Mode].with(r, target)
			mode.Name = string(r.Mode)
			all, modes[r.Mode] = all.with(r, target), mode
		}
	}
	return all, slices.SortedFunc(maps.Values(modes), func(a, b coverage) int { return cmp.Or(b.Runs-a.Runs, strings.Compare(a.Name, b.Name)) })
}
