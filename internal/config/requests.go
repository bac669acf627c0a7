package config

import (
	"errors"
	"strings"
	"time"
)

// Trigger says what asks for a run.
type Trigger struct {
	Phrase   string `yaml:"phrase" doc:"Phrase that asks for a run in a comment, a review or a new issue."`
	Label    string `yaml:"label" doc:"Label that asks for a run on its issue; empty for none."`
	Assignee string `yaml:"assignee" doc:"Login whose assignment asks for a run; empty for none."`
}

func defaultTrigger() Trigger { return Trigger{Phrase: "@claude", Label: "claude"} }

func (t Trigger) validate() error {
	if strings.ContainsAny(t.Phrase, "“”„") {
		return keyError{"phrase", errors.New(`it has a curly quote; use straight ones, as in "@claude"`)}
	}
	if t.Phrase == "" || len(t.Phrase) > 100 || strings.Contains(t.Phrase, "\n") {
		return keyError{"phrase", errors.New(`give one line of 1 to 100 characters, such as "@claude"`)}
	}
	return nil
}

// Limits bounds how many runs start and what they may spend. Days and months
// are UTC.
type Limits struct {
	RunsPerIssue     int           `yaml:"runs_per_issue" min:"0" doc:"Runs a day on one issue or pull request; 0 for no limit."`
	RunsPerRepo      int           `yaml:"runs_per_repo" min:"0" doc:"Runs a day in the repository; 0 for no limit."`
	MaxRequestAge    time.Duration `yaml:"max_request_age" doc:"A request that is delivered later than this gets a note, not a run; at most 72h."`
	MaxBudgetUSD     float64       `yaml:"max_budget_usd" min:"0" doc:"Dollars that one run may spend, and the ceiling for budget= in a comment; 0 for no limit."`
	DailyBudgetUSD   float64       `yaml:"daily_budget_usd" min:"0" doc:"Dollars a day, after which requests are held; 0 for no limit."`
	MonthlyBudgetUSD float64       `yaml:"monthly_budget_usd" min:"0" doc:"Dollars a month, after which requests are held; 0 for no limit."`
}

// LongestRequestAge is the most that limits.max_request_age may be, and as
// long as GitHub can redeliver an event. A request's key must be kept longer.
const LongestRequestAge = 72 * time.Hour

func defaultLimits() Limits {
	return Limits{RunsPerIssue: 10, RunsPerRepo: 100, MaxRequestAge: 6 * time.Hour}
}

// CapsSpending reports whether a daily or monthly budget is set.
func (l Limits) CapsSpending() bool { return l.DailyBudgetUSD > 0 || l.MonthlyBudgetUSD > 0 }

func (l Limits) validate() error {
	if l.MaxRequestAge < time.Minute || l.MaxRequestAge > LongestRequestAge {
		return keyError{"max_request_age", errors.New("give a duration from 1m to 72h")}
	}
	if l.DailyBudgetUSD > 0 && l.MaxBudgetUSD > l.DailyBudgetUSD || l.MonthlyBudgetUSD > 0 && l.MaxBudgetUSD > l.MonthlyBudgetUSD {
		return keyError{"max_budget_usd", errors.New("it is above the daily or monthly budget, so no run could start; lower it")}
	}
	return nil
}
