package request

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// A Quota is what the rules let one workflow use in a day, in UTC.
type Quota struct{ RunsPerDay, RunsPerSender, DailyBudgetUSD Allowance }

// An Allowance is one limit of a [Quota]. An Amount of zero is no limit.
type Allowance struct {
	Amount float64
	At     config.Place // of the rule that set it
}

// With returns q with the limits that a later rule sets.
func (q Quota) With(rule config.Rule) Quota {
	over := func(earlier Allowance, amount float64) Allowance {
		if amount == 0 {
			return earlier
		}
		return Allowance{amount, rule.At}
	}
	return Quota{
		over(q.RunsPerDay, float64(rule.RunsPerDay)),
		over(q.RunsPerSender, float64(rule.RunsPerSender)),
		over(q.DailyBudgetUSD, rule.DailyBudgetUSD),
	}
}

// All yields the limits that are set, each with its key in the config.
func (q Quota) All() iter.Seq2[string, Allowance] {
	return func(yield func(string, Allowance) bool) {
		keys := []string{"runs_per_day", "runs_per_sender", "daily_budget_usd"}
		for i, a := range []Allowance{q.RunsPerDay, q.RunsPerSender, q.DailyBudgetUSD} {
			if a.Amount > 0 && !yield(keys[i], a) {
				return
			}
		}
	}
}

// CountFrom is the time from which the quota and the limits together need the charges.
func (q Quota) CountFrom(limits config.Limits, now time.Time) time.Time {
	if from := CountFrom(limits, now); q == (Quota{}) || from.Before(dayOf(now)) {
		return from
	}
	return dayOf(now)
}

// Limit returns r refused if it would pass the quota. Where a limit could not be
// counted in full, r says so.
func (q Quota) Limit(r Request, charges []Charge, ledger []Spend) Request {
	if !r.State.Counted() {
		return r
	}
	if reason := q.Passed(r.Charge(), charges, ledger); reason != (text.Problem{}) {
		return r.With(Refused, reason)
	}
	if q.RunsPerSender.Amount > 0 && slices.ContainsFunc(charges, func(c Charge) bool { return c.Requester == "" && !c.At.Before(dayOf(r.AdmittedAt)) }) {
		r.Reason.Cause = strings.TrimSpace(fmt.Sprintf("%s `runs_per_sender` at `%s` was not enforced: not all of today's runs show who asked.", r.Reason.Cause, q.RunsPerSender.At))
	}
	return r
}

// Passed says which limit a run would pass, or gives the zero Reason. A charge
// whose cost the ledger does not have counts at its own budget, or else at the run's.
func (q Quota) Passed(run Charge, charges []Charge, ledger []Spend) text.Problem {
	day := dayOf(run.At)
	var counted []Charge
	bySender := map[string]float64{}
	for _, charge := range charges {
		if charge.At.Before(day) {
			continue
		}
		// A list of workflow runs also holds those that the sender's limit stopped.
		// If they counted, one stranger could use up everybody's day.
		sender := strings.ToLower(charge.Requester)
		if bySender[sender]++; sender == "" || !q.RunsPerSender.below(bySender[sender]) {
			counted = append(counted, charge)
		}
	}
	switch {
	case q.RunsPerSender.below(bySender[strings.ToLower(run.Requester)] + 1):
		return q.RunsPerSender.reached(text.Count(int(q.RunsPerSender.Amount), "run")+" a day for one sender", "runs_per_sender", day)
	case q.RunsPerDay.below(float64(len(counted) + 1)):
		return q.RunsPerDay.reached(text.Count(int(q.RunsPerDay.Amount), "run")+" a day", "runs_per_day", day)
	case q.DailyBudgetUSD.below(spent(day, counted, ledger, run.BudgetUSD) + run.BudgetUSD):
		return q.DailyBudgetUSD.reached(fmt.Sprintf("$%.2f a day", q.DailyBudgetUSD.Amount), "daily_budget_usd", day)
	}
	return text.Problem{}
}

func (a Allowance) below(used float64) bool { return a.Amount > 0 && used > a.Amount+1e-9 }

func (a Allowance) reached(limit, key string, day time.Time) text.Problem {
	return text.Problem{
		Cause:  fmt.Sprintf("This run would pass the limit of %s, set by the rule at `%s`.", limit, a.At),
		Remedy: fmt.Sprintf("It resets on %s UTC. Ask again then, or raise that rule's `%s`.", day.AddDate(0, 0, 1).Format("2 January at 15:04"), key),
	}
}
