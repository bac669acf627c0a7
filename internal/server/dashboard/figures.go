package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/request"
	"github.com/scopefit/scopefit/internal/store"
)

// totals are the headline figures of a period.
type totals struct {
	Requests, Live, Held, Oversized int

	Recorded        int // runs that the ledger has a result for
	Used, Allocated int // their turns

	Priced, Unpriced int // ended runs with and without a known cost
	CostUSD          float64
}

func sum(requests []request.Request) totals {
	t := totals{Requests: len(requests)}
	for _, r := range requests {
		switch {
		case r.State.Live():
			t.Live++
		case r.State == request.Held:
			t.Held++
		case r.Result != nil && r.Result.CostUSD != nil:
			t.Priced++
			t.CostUSD += *r.Result.CostUSD
		case r.State.Counted():
			t.Unpriced++
		}
		if r.Size.Oversize {
			t.Oversized++
		}
		if r.Result != nil {
			t.Recorded++
			t.Used += r.Result.Turns
			t.Allocated += r.MaxTurns
		}
	}
	return t
}

func (t totals) MeanUsed() int        { return (t.Used + t.Recorded/2) / t.Recorded }
func (t totals) MeanAllocated() int   { return (t.Allocated + t.Recorded/2) / t.Recorded }
func (t totals) MeanCostUSD() float64 { return t.CostUSD / float64(t.Priced) }

// A fit is how a recorded run compares with its first cap. The values are classes of the style sheet.
type fit string

const (
	within   fit = "within"
	extended fit = "extended" // it succeeded, but needed more turns
	capped   fit = "capped"
	other    fit = "other" // it ended in a way that says nothing about the cap
)

func fitOf(r request.Request) fit {
	switch {
	case r.Result == nil:
		return other
	case r.Result.Outcome == agent.MaxTurns:
		return capped
	case r.Result.Outcome != agent.Success:
		return other
	case r.Result.Turns > r.MaxTurns:
		return extended
	}
	return within
}

// coverage is the share of some runs that finished within their first cap.
type coverage struct {
	Name          string
	Covered, Runs int
	targets       float64 // summed over the runs, since each repository sets its own
}

func (c coverage) Share() float64  { return float64(c.Covered) / float64(c.Runs) }
func (c coverage) Target() float64 { return c.targets / float64(c.Runs) }

// Short reports whether the share is below the target, as both are shown.
func (c coverage) Short() bool { return wholePercent(c.Share()) < wholePercent(c.Target()) }

func (c coverage) with(f fit, target float64) coverage {
	c.Runs++
	c.targets += target
	if f == within {
		c.Covered++
	}
	return c
}

// cover works out coverage as a whole and for each mode, which is how caps are learned.
func cover(requests []request.Request, repositories []store.Repository) (all coverage, byMode []coverage) {
	targets := map[string]float64{}
	for _, repository := range repositories {
		targets[strings.ToLower(repository.Name)] = repository.Coverage
	}
	modes, usual := map[agent.Mode]coverage{}, config.Default().Turns.Coverage
	for _, r := range requests {
		if f := fitOf(r); f != other {
			target := cmp.Or(targets[strings.ToLower(r.Ref.Repo.FullName())], usual)
			mode := modes[r.Mode].with(f, target)
			mode.Name = string(r.Mode)
			all, modes[r.Mode] = all.with(f, target), mode
		}
	}
	return all, slices.SortedFunc(maps.Values(modes), func(a, b coverage) int { return cmp.Or(b.Runs-a.Runs, strings.Compare(a.Name, b.Name)) })
}
