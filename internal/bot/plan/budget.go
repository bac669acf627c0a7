package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/text"
)

// leastUSD is the smallest budget that a run is started with. Less would not pay for reading its prompt.
const leastUSD = 0.10

// costOf returns what a request's attempts are known to have cost, and how many are live or of unknown cost.
func costOf(r request.Request) (known float64, unknown int) {
	if r.State.Counted() && r.Result == nil {
		unknown++
	}
	for _, result := range r.Results() {
		if result.CostUSD == nil {
			unknown++
		} else {
			known += max(0, *result.CostUSD)
		}
	}
	return known, unknown
}

// share divides what is left of the budget among the runs that can start now, or says why none can.
// A run whose cost is not known counts at its own budget, and without one at all that is left.
//
// A live run gives back what it does not spend. So a run that would get less than half as much as the
// live ones have on average waits for them, and does not use up its one try on a remainder.
func (f Facts) share(starting int) (usd float64, shortfall text.Problem) {
	if f.BudgetUSD == 0 {
		return 0, text.Problem{}
	}
	var spent, assumed, setAside float64
	live := 0
	requests := slices.Clone(f.Removed)
	for _, sub := range f.SubIssues {
		requests = append(requests, sub.Requests...)
	}
	for _, r := range requests {
		known, unknown := costOf(r)
		spent += known
		// Nothing can ever be learned of an ended run, so a later comment goes on without it.
		if r.BudgetUSD == 0 && (r.State.Live() || !r.Asked.Before(f.Asked)) {
			r.BudgetUSD = f.BudgetUSD
		}
		assumed += float64(unknown) * r.BudgetUSD
		if r.State.Live() {
			live++
			setAside += r.BudgetUSD
		}
	}
	left := f.BudgetUSD - spent - assumed
	wholeCents := func(usd float64) float64 { return math.Floor(usd*100+1e-6) / 100 }
	least := leastUSD
	if live > 0 {
		least = max(least, wholeCents(setAside/float64(live)/2))
	}
	switch {
	case wholeCents(left) >= least:
		return max(wholeCents(left/float64(starting)), least), text.Problem{}
	case live > 0:
		return 0, text.Problem{Cause: "The rest of the budget is set aside for the runs that are under way."}
	}
	cause := fmt.Sprintf("Too little of the budget of %s is left for a run: %s is spent",
		text.Dollars(f.BudgetUSD), text.Dollars(spent))
	if assumed > 0 {
		cause += ", and a run whose cost is unknown counts at the most that it could spend"
	}
	return 0, text.Problem{Cause: cause + ".", Remedy: "To go on, " + runAllAgain + " with `budget=USD` for a higher total."}
}
