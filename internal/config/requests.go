package config

import (
	"errors"
	"strings"
	"time"
)

// Trigger says what asks for a run.
type Trigger struct {
	Phrase   string `yaml:"phrase" doc:"Writing this phrase in a comment, a review or a new issue asks for a run."`
	Label    string `yaml:"label" doc:"Adding this label to an issue asks for a run. An empty string turns that off."`
	Assignee string `yaml:"assignee" doc:"Assigning an issue to this login asks for a run."`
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
	RunsPerIssue     int           `yaml:"runs_per_issue" min:"0" doc:"The most runs a day on one issue or pull request; 0 for no limit. Adopted workflows use a rule's runs_per_day instead."`
	RunsPerRepo      int           `yaml:"runs_per_repo" min:"0" doc:"The most runs a day in the repository; 0 for no limit. Adopted workflows use a rule's runs_per_day instead."`
	MaxRequestAge    time.Duration `yaml:"max_request_age" doc:"A request that reaches scopefit later than this gets a reply and no run. From 1m to 72h."`
	MaxBudgetUSD     float64       `yaml:"max_budget_usd" min:"0" doc:"The most dollars that one run may spend, even with budget= in a comment; 0 for no limit."`
	DailyBudgetUSD   float64       `yaml:"daily_budget_usd" min:"0" doc:"The most dollars that all runs may spend in a day; 0 for no limit. A run starts only if its own budget still fits."`
	MonthlyBudgetUSD float64       `yaml:"monthly_budget_usd" min:"0" doc:"The same for a calendar month."`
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
