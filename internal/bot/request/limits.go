package request

import (
	"cmp"
	"fmt"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// A Spend is one run in the ledger.
type Spend struct {
	RequestID string
	At        time.Time
	CostUSD   *float64 // nil when unknown
	Attempt   int      // of the workflow run; a re-run raises it
	Partial   bool     // the agent was to go on, and what that cost is not recorded
}

// CountFrom is the time from which [Limit] needs the charges.
func CountFrom(limits config.Limits, now time.Time) time.Time {
	switch {
	case limits.MonthlyBudgetUSD > 0:
		return monthOf(now)
	case limits.RunsPerIssue > 0, limits.RunsPerRepo > 0, limits.DailyBudgetUSD > 0:
		return dayOf(now)
	}
	return now
}

// Limit returns r refused if a limit on runs is reached, held if its budget
// would pass a limit on spending, and otherwise as it is. Runs are counted from
// the charges alone, because the agent can write to the ledger.
func Limit(r Request, limits config.Limits, charges []Charge, ledger []Spend) Request {
	if !r.State.Counted() {
		return r
	}
	day, month := dayOf(r.AdmittedAt), monthOf(r.AdmittedAt)
	tomorrow, nextMonth := day.AddDate(0, 0, 1), month.AddDate(0, 1, 0)

	onIssue, inRepo := 0, 0
	for _, charge := range charges {
		if charge.At.Before(day) {
			continue
		}
		inRepo++
		if charge.Issue == r.Ref.Number {
			onIssue++
		}
	}
	overspends := func(limit float64, from time.Time) bool {
		return limit > 0 && spent(from, charges, ledger, limits.MaxBudgetUSD)+r.BudgetUSD > limit+1e-9
	}
	switch {
	case limits.RunsPerIssue > 0 && onIssue >= limits.RunsPerIssue:
		return r.With(Refused, reached(text.Count(limits.RunsPerIssue, "run")+" a day on one issue", "runs_per_issue", tomorrow))
	case limits.RunsPerRepo > 0 && inRepo >= limits.RunsPerRepo:
		return r.With(Refused, reached(text.Count(limits.RunsPerRepo, "run")+" a day in this repository", "runs_per_repo", tomorrow))
	case overspends(limits.MonthlyBudgetUSD, month):
		return r.With(Held, reached(fmt.Sprintf("$%.2f a month", limits.MonthlyBudgetUSD), "monthly_budget_usd", nextMonth))
	case overspends(limits.DailyBudgetUSD, day):
		return r.With(Held, reached(fmt.Sprintf("$%.2f a day", limits.DailyBudgetUSD), "daily_budget_usd", tomorrow))
	}
	return r
}

// spent adds up the runs from a time on. One that is live, whenever it began, or
// whose whole cost is unknown, counts at its budget or what it has cost if that is more.
func spent(from time.Time, charges []Charge, ledger []Spend, defaultBudget float64) (total float64) {
	type account struct {
		Charge
		paid    float64 // for its latest attempt
		settled bool
	}
	accounts := map[string]account{}
	for _, charge := range charges {
		if charge.Live || !charge.At.Before(from) {
			charge.BudgetUSD = accounts[charge.ID].BudgetUSD + cmp.Or(charge.BudgetUSD, defaultBudget)
			accounts[charge.ID] = account{Charge: charge}
		}
	}
	for _, run := range ledger {
		if run.At.Before(from) {
			continue
		}
		a, charged := accounts[run.RequestID]
		var cost float64
		if run.CostUSD != nil {
			cost = *run.CostUSD
		}
		if run.CostUSD == nil || run.Partial {
			cost = max(cost, cmp.Or(a.BudgetUSD, defaultBudget))
		}
		total += cost
		if charged && max(run.Attempt, 1) >= a.Attempt {
			a.paid, a.settled = a.paid+cost, !a.Live
			accounts[run.RequestID] = a
		}
	}
	for _, a := range accounts {
		if !a.settled {
			total += max(a.BudgetUSD-a.paid, 0)
		}
	}
	return total
}

func reached(limit, key string, resets time.Time) text.Problem {
	return text.Problem{
		Cause: fmt.Sprintf("This run would pass the limit of %s.", limit),
		Remedy: fmt.Sprintf("It resets on %s UTC. Comment `/scopefit run` then, or raise `limits.%s` in `%s`.",
			resets.Format("2 January at 15:04"), key, config.Path),
	}
}

func dayOf(t time.Time) time.Time { return t.UTC().Truncate(24 * time.Hour) }

func monthOf(t time.Time) time.Time { return dayOf(t).AddDate(0, 0, 1-t.UTC().Day()) }
