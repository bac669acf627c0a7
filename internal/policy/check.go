package policy

import (
	"cmp"
	"fmt"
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
	for _, limit := range limits {
		reservations, lines := limit.counted(past, limits, next)
		if !limit.IsBudget() {
			if limit.count(reservations, next) >= limit.Runs {
				return limit.reached(next)
			}
			continue
		}
		sum := limit.spent(reservations, lines, next)
		if budget := cmp.Or(next.BudgetUSD, limit.RunUSD); sum.total+budget > limit.USD+roundingError {
			return limit.overspent(next, sum, budget)
		}
	}
	return text.Problem{}
}

// Warning tells of a monthly budget that is nearly used up, before it stops a run. It takes
// what [Check] takes, and is "" if there is nothing to say.
func Warning(limits []Limit, past []runs.Run, next runs.Run) string {
	for _, limit := range limits {
		if !limit.IsBudget() || limit.Period != Month {
			continue
		}
		reservations, lines := limit.counted(past, limits, next)
		// A run needs room for its whole budget, so with a large one the limit bites before 80% is used.
		lastStart := limit.USD - cmp.Or(next.BudgetUSD, limit.RunUSD)
		nearly := min(0.8*limit.USD, lastStart-0.1*limit.USD)
		if sum := limit.spent(reservations, lines, next); sum.total > 0 && sum.total+roundingError >= nearly {
			return fmt.Sprintf("%.0f%% of the limit of %s a month is used. %s Above %s, no run like this one starts until %s.",
				100*sum.total/limit.USD, text.Dollars(limit.USD), sum, text.Dollars(lastStart), limit.Period.reset(next.At))
		}
	}
	return ""
}

// counted picks the past runs that share the limit with the next one, by their kind.
func (l Limit) counted(past []runs.Run, all []Limit, next runs.Run) (reservations, lines []runs.Run) {
	for run := range runs.EachLatest(past) {
		switch {
		case !l.covers(run, next):
		case run.Reserved:
			reservations = append(reservations, run)
		default:
			lines = append(lines, run)
		}
	}
	if l.FromRule() && l.Per != Sender {
		reservations = withinSenderLimit(reservations, all, next.At)
	}
	return reservations, lines
}

// covers reports whether a run counts towards the limit. In an adopted job, which is
// where the next run names its job, a rule's limit is the workflow's or the job's own.
func (l Limit) covers(run, next runs.Run) bool {
	if !l.FromRule() || next.Job == "" {
		return true
	}
	return run.Workflow == next.Workflow && (!l.OneJob || run.Job == "" || run.Job == next.Job)
}

// count is the number of runs that the limit's period and scope hold.
func (l Limit) count(reservations []runs.Run, next runs.Run) (count int) {
	from, _ := l.Period.around(next.At)
	for _, run := range reservations {
		switch {
		case run.At.Before(from):
		case l.Per == Issue && run.Issue != next.Issue:
		case l.Per == Sender && !strings.EqualFold(run.Requester, next.Requester):
		default:
			count++
		}
	}
	return count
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
		sender := strings.ToLower(run.Requester) + " " + run.Job
		seen[sender]++
		return seen[sender] > limits[i].Runs && run.Outcome == "" // one that has an outcome was not stopped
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
