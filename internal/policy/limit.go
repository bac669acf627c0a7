package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// A Limit bounds what many runs may use together: either their number or their
// dollars. The config's `limits` and a rule's limits both become Limits.
type Limit struct {
	Per    Scope
	Period Period
	Runs   int
	USD    float64
	// RunUSD is what a run counts at when neither its cost nor its budget is known.
	RunUSD float64

	// OneJob keeps a rule's limit to the runs of one adopted job. Otherwise it is the whole workflow's.
	OneJob bool

	Key string       // that sets it in the config
	At  config.Place // of the rule that sets it; zero for one under `limits`
}

// A Scope says which runs share a limit. Its words end a message about the limit.
type Scope string

// The scopes.
const (
	AllRuns    Scope = ""
	Repository Scope = " in this repository"
	Issue      Scope = " on one issue"
	Sender     Scope = " for one sender"
)

// A Period is a calendar day or month in UTC.
type Period string

// The periods.
const (
	Day   Period = "day"
	Month Period = "month"
)

// around gives the start of the period that holds t, and the start of the next.
func (p Period) around(t time.Time) (start, end time.Time) {
	day := t.UTC().Truncate(24 * time.Hour)
	if p == Day {
		return day, day.AddDate(0, 0, 1)
	}
	first := day.AddDate(0, 0, 1-day.Day())
	return first, first.AddDate(0, 1, 0)
}

// reset says when the period that holds t is over.
func (p Period) reset(t time.Time) string {
	_, end := p.around(t)
	return end.Format("2 January at 15:04") + " UTC"
}

// RepositoryLimits lists the limits that the config sets under `limits`.
func RepositoryLimits(l config.Limits) []Limit {
	runUSD := usualBudget(l, 0)
	return slices.DeleteFunc([]Limit{
		{Key: "runs_per_issue", Per: Issue, Period: Day, Runs: l.RunsPerIssue},
		{Key: "runs_per_repo", Per: Repository, Period: Day, Runs: l.RunsPerRepo},
		{Key: "monthly_budget_usd", Period: Month, USD: l.MonthlyBudgetUSD, RunUSD: runUSD},
		{Key: "daily_budget_usd", Period: Day, USD: l.DailyBudgetUSD, RunUSD: runUSD},
	}, Limit.isOff)
}

// ruleLimits lists the limits that the matching rules set. For each key, the last rule that has it wins.
func ruleLimits(matching []config.Rule, runUSD float64) []Limit {
	limits := make([]Limit, 3)
	for _, rule := range matching {
		for i, limit := range []Limit{
			{Key: "runs_per_sender", Per: Sender, Runs: rule.RunsPerSender},
			{Key: "runs_per_day", Runs: rule.RunsPerDay},
			{Key: "daily_budget_usd", USD: rule.DailyBudgetUSD, RunUSD: runUSD},
		} {
			if !limit.isOff() {
				limit.Period = Day
				limit.At = rule.At
				limit.OneJob = !limit.IsBudget() || len(rule.When.Job) > 0
				limits[i] = limit
			}
		}
	}
	return slices.DeleteFunc(limits, Limit.isOff)
}

func (l Limit) isOff() bool { return l.Runs == 0 && l.USD == 0 }

// FromRule reports whether a rule sets the limit.
func (l Limit) FromRule() bool { return l.At != config.Place{} }

// IsBudget reports whether the limit is on dollars.
func (l Limit) IsBudget() bool { return l.USD > 0 }

// CountFrom is the time from which [Check] needs the past runs.
func CountFrom(limits []Limit, now time.Time) time.Time {
	from := now
	for _, limit := range limits {
		if start, _ := limit.Period.around(now); start.Before(from) {
			from = start
		}
	}
	return from
}

// reached tells a person that the limit stops their run, and when it resets.
func (l Limit) reached(next runs.Run) text.Problem {
	amount := text.Count(l.Runs, "run")
	if l.IsBudget() {
		amount = text.Dollars(l.USD)
	}
	cause := fmt.Sprintf("This run would pass the limit of %s a %s%s", amount, l.Period, l.Per)
	again := "Comment `/scopefit run`"
	if l.FromRule() {
		cause += fmt.Sprintf(", set by the rule at `%s`", l.At)
		again = "Ask again"
	}
	if next.Job != "" {
		again = "Re-run the job"
	}
	remedy := fmt.Sprintf("It resets on %s. %s then, or raise %s.", l.Period.reset(next.At), again, l.setting())
	return text.Problem{Cause: cause + ".", Remedy: remedy}
}

// overspent is [Limit.reached] for a budget, with the sum.
func (l Limit) overspent(next runs.Run, sum spending, budget float64) text.Problem {
	problem := l.reached(next)
	problem.Cause += fmt.Sprintf(" %s This run may spend %s.", sum, text.Dollars(budget))
	switch {
	case budget > l.USD:
		problem.Remedy = fmt.Sprintf("Give the run a lower budget, or raise %s.", l.setting())
	case sum.total-sum.unknown+budget <= l.USD:
		problem.Remedy += " There may be room sooner, once the cost of those runs is known."
	}
	return problem
}

// setting names the limit's key for a person who wants to change it.
func (l Limit) setting() string {
	if l.FromRule() {
		return fmt.Sprintf("that rule's `%s`", l.Key)
	}
	return fmt.Sprintf("`limits.%s` in `%s`", l.Key, config.Path)
}
