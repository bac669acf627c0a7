package policy

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

const (
	roundingError = 1e-9
	// dollarsAMinute bounds what a run spent, if only its length is known. Of 44
	// recorded results, the median spent $0.17 a minute and the fastest $1.97.
	dollarsAMinute = 3.0
)

// usualBudget is the budget of a run that nothing else gives one. ruleUSD is a rule's dollars a day, or 0.
// A live run counts at its budget, so one that shares a budget must have its own. With
// a quarter, four can run at once, and at least three quarters can be spent.
func usualBudget(l config.Limits, ruleUSD float64) float64 {
	shared := []float64{ruleUSD}
	if l.MaxBudgetUSD == 0 {
		shared = append(shared, l.DailyBudgetUSD, l.MonthlyBudgetUSD)
	}
	budget := l.MaxBudgetUSD
	for _, usd := range shared {
		if quarter := max(math.Floor(usd*100/4)/100, 0.01); usd > 0 && (budget == 0 || quarter < budget) {
			budget = quarter
		}
	}
	return budget
}

// spending is what runs count for against a budget.
type spending struct {
	total   float64
	unknown float64 // the part that is a bound, and not a recorded cost
}

func (s spending) String() string {
	const halfCent = 0.005
	switch {
	case s.unknown < halfCent:
		return text.Dollars(s.total) + " is spent."
	case s.total-s.unknown < halfCent:
		return text.Dollars(s.total) + " is counted, and all of it is for runs that are under way or of unknown cost."
	}
	return fmt.Sprintf("%s is counted, of which %s is for runs that are under way or of unknown cost.",
		text.Dollars(s.total), text.Dollars(s.unknown))
}

// spent adds up the ledger's lines of the limit's period, and what is still reserved. A
// request keeps its whole budget reserved until it has ended and its line is there.
// One that is live counts whenever it began.
func (l Limit) spent(reservations, lines []runs.Run, next runs.Run) (sum spending) {
	from, _ := l.Period.around(next.At)
	assumedBudget := max(l.RunUSD, next.BudgetUSD)
	type account struct {
		budget, paid  float64
		attempt       int // of the workflow run; a re-run needs a line of its own
		live, settled bool
	}
	accounts := map[string]account{}
	for _, r := range reservations {
		if r.Live || !r.At.Before(from) {
			budget := accounts[r.RequestID].budget + whatTimeAllows(r, cmp.Or(r.BudgetUSD, assumedBudget))
			accounts[r.RequestID] = account{budget: budget, attempt: r.RunAttempt, live: r.Live}
		}
	}
	for _, line := range lines {
		if line.At.Before(from) {
			continue
		}
		a, reserved := accounts[line.RequestID]
		cost := countedCost(line, cmp.Or(a.budget, line.BudgetUSD, assumedBudget))
		sum.total += cost
		sum.unknown += cost - line.Cost()
		if reserved && max(line.RunAttempt, 1) >= a.attempt {
			a.paid += cost
			a.settled = !a.live
			accounts[line.RequestID] = a
		}
	}
	for _, a := range accounts {
		if !a.settled {
			sum.total += max(a.budget-a.paid, 0)
			sum.unknown += max(a.budget-a.paid, 0)
		}
	}
	return sum
}

// countedCost is what a ledger line counts for. If an extension or a retry
// follows it, its whole cost is not known, and it counts at no less than its budget.
func countedCost(line runs.Run, budget float64) float64 {
	switch {
	case turnedAway(line):
		return 0
	case line.Next == runs.Extend, line.Next == runs.Retry:
		return max(line.Cost(), budget)
	case line.CostUSD == nil:
		return whatTimeAllows(line, budget)
	}
	return line.Cost()
}

// whatTimeAllows lowers a budget to what a run of known length can have spent.
func whatTimeAllows(run runs.Run, budget float64) float64 {
	if run.DurationMS <= 0 {
		return budget
	}
	return min(budget, dollarsAMinute*float64(run.DurationMS)/float64(time.Minute.Milliseconds()))
}

// turnedAway reports a step that failed sooner than any timeout with no sign of an agent, as
// when claude-code-action refuses a stranger. If it counted like other runs
// of unknown cost, strangers could use up the day's dollars.
func turnedAway(line runs.Run) bool {
	noAgent := line.CostUSD == nil && line.File == "" && line.Model == "" && !line.Cancelled && !line.Fork
	return noAgent && line.DurationMS > 0 && line.DurationMS < time.Minute.Milliseconds()
}
