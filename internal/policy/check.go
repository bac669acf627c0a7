package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// Check names the first limit that the next run would exceed, or returns the zero Problem.
//
// past holds two kinds of run. A reservation ([runs.Run.Reserved]) is a run that
// was allowed to start, according to the server's database or GitHub's list of
// runs. Every other run is a line of the ledger, which says what a run cost. The
// agent can write to the ledger, so only reservations count towards a number of runs.
func Check(limits []Limit, past []runs.Run, next runs.Run) text.Problem {
	var reservations, lines []runs.Run
	for _, run := range runs.Latest(past) {
		if run.Reserved {
			reservations = append(reservations, run)
		} else {
			lines = append(lines, run)
		}
	}
	for _, limit := range limits {
		counted := reservations
		if limit.FromRule() && limit.Per != Sender {
			counted = withinSenderLimit(reservations, limits, next.At)
		}
		if limit.exceeded(counted, lines, next) {
			return limit.reached(next.At)
		}
	}
	return text.Problem{}
}

func (l Limit) exceeded(reservations, lines []runs.Run, next runs.Run) bool {
	from, _ := l.Period.around(next.At)
	if l.IsBudget() {
		const roundingError = 1e-9
		assumed := max(l.RunUSD, next.BudgetUSD)
		return spent(from, reservations, lines, assumed)+cmp.Or(next.BudgetUSD, assumed) > l.USD+roundingError
	}
	count := 0
	for _, run := range reservations {
		switch {
		case run.At.Before(from):
		case l.Per == Issue && run.Issue != next.Issue:
		case l.Per == Sender && !strings.EqualFold(run.Requester, next.Requester):
		default:
			count++
		}
	}
	return count >= l.Runs
}

// withinSenderLimit leaves out the runs that `runs_per_sender` stopped. GitHub's list
// holds those too, and if they counted, one stranger could use up everybody's day.
func withinSenderLimit(reservations []runs.Run, limits []Limit, now time.Time) []runs.Run {
	i := slices.IndexFunc(limits, func(l Limit) bool { return l.Per == Sender })
	if i < 0 {
		return reservations
	}
	from, _ := limits[i].Period.around(now)
	seen := map[string]int{}
	return slices.DeleteFunc(slices.Clone(reservations), func(run runs.Run) bool {
		if run.Requester == "" || run.At.Before(from) {
			return false
		}
		sender := strings.ToLower(run.Requester)
		seen[sender]++
		return seen[sender] > limits[i].Runs
	})
}

// Unenforced names a limit for one sender that [Check] cannot fully count,
// because some reservations do not say who asked. It returns "" if there is none.
func Unenforced(limits []Limit, past []runs.Run, now time.Time) string {
	for _, limit := range limits {
		from, _ := limit.Period.around(now)
		anonymous := func(run runs.Run) bool { return run.Reserved && run.Requester == "" && !run.At.Before(from) }
		if limit.Per == Sender && slices.ContainsFunc(past, anonymous) {
			return "`" + limit.Key + "` at `" + limit.At.String() + "` was not enforced: not all of today's runs show who asked."
		}
	}
	return ""
}

// spent adds up the ledger's lines from a time on, and what is still reserved. A
// request keeps its whole budget reserved until it has ended and its line is there.
// One that is live counts whenever it began.
func spent(from time.Time, reservations, lines []runs.Run, assumedBudget float64) (total float64) {
	type account struct {
		budget, paid  float64
		attempt       int // of the workflow run; a re-run needs a line of its own
		live, settled bool
	}
	accounts := map[string]account{}
	for _, r := range reservations {
		if r.Live || !r.At.Before(from) {
			budget := accounts[r.RequestID].budget + cmp.Or(r.BudgetUSD, assumedBudget)
			accounts[r.RequestID] = account{budget: budget, attempt: r.RunAttempt, live: r.Live}
		}
	}
	for _, line := range lines {
		if line.At.Before(from) {
			continue
		}
		a, reserved := accounts[line.RequestID]
		cost := countedCost(line, cmp.Or(a.budget, line.BudgetUSD, assumedBudget))
		total += cost
		if reserved && max(line.RunAttempt, 1) >= a.attempt {
			a.paid += cost
			a.settled = !a.live
			accounts[line.RequestID] = a
		}
	}
	for _, a := range accounts {
		if !a.settled {
			total += max(a.budget-a.paid, 0)
		}
	}
	return total
}

// countedCost is what a ledger line counts for. If its whole cost is not known,
// as when an extension or a retry follows it, that is at least its budget.
func countedCost(line runs.Run, budget float64) float64 {
	switch {
	case turnedAway(line):
		return 0
	case line.CostUSD == nil, line.Next == runs.Extend, line.Next == runs.Retry:
		return max(line.Cost(), budget)
	}
	return line.Cost()
}

// turnedAway reports a step that left no execution file and ended sooner than any
// timeout, as when claude-code-action refuses a stranger. If it counted at its
// budget, like other runs of unknown cost, strangers could use up the day's dollars.
func turnedAway(line runs.Run) bool {
	return line.CostUSD == nil && line.File == "" && line.DurationMS > 0 && line.DurationMS < time.Minute.Milliseconds()
}
