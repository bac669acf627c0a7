package doctor

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// A SharedConfig is the config in the owner's .github repository. It applies only to
// a repository that has no config of its own, or whose config extends it.
type SharedConfig struct {
	config.Config
	Repo string // OWNER/.github
}

// checkShared names the owner's limits that the repository's own config leaves out, or loosens.
func (e *exam) checkShared() {
	if e.Shared == nil || e.ConfigError != nil {
		return
	}
	own, shared, defaults := e.Config.Limits, e.Shared.Limits, config.Default().Limits
	var lost []string
	for _, limit := range []struct {
		key                    string
		own, shared, byDefault float64
	}{
		{"limits.runs_per_issue", float64(own.RunsPerIssue), float64(shared.RunsPerIssue), float64(defaults.RunsPerIssue)},
		{"limits.runs_per_repo", float64(own.RunsPerRepo), float64(shared.RunsPerRepo), float64(defaults.RunsPerRepo)},
		{"limits.max_budget_usd", own.MaxBudgetUSD, shared.MaxBudgetUSD, defaults.MaxBudgetUSD},
		{"limits.daily_budget_usd", own.DailyBudgetUSD, shared.DailyBudgetUSD, defaults.DailyBudgetUSD},
		{"limits.monthly_budget_usd", own.MonthlyBudgetUSD, shared.MonthlyBudgetUSD, defaults.MonthlyBudgetUSD},
		{"turns.max", float64(e.Config.Turns.Max), float64(e.Shared.Turns.Max), float64(config.Default().Turns.Max)},
	} {
		looser := limit.own == 0 || limit.own > limit.shared // 0 is no limit
		if limit.shared > 0 && limit.shared != limit.byDefault && looser {
			lost = append(lost, fmt.Sprintf("%s: %g", limit.key, limit.shared))
		}
	}
	for _, rule := range e.Shared.Rules {
		limits := rule.Counts() || rule.MaxTurns > 0 || rule.MaxBudgetUSD > 0 || rule.Skip != nil && *rule.Skip
		if limits && !e.hasRule(rule) {
			lost = append(lost, "the rule at "+rule.At.String())
		}
	}
	if len(lost) > 0 {
		e.warn("shared-config", config.Path, 1,
			fmt.Sprintf("this does not extend the config of %s, so it loses %s", e.Shared.Repo, text.List(lost, "and")),
			"to keep them, add extends: "+e.Shared.Repo+", and remove any key here that overrides them")
	}
}

// hasRule reports whether the repository's config has a copy of the rule.
func (e *exam) hasRule(rule config.Rule) bool {
	return slices.ContainsFunc(e.Config.Rules, func(own config.Rule) bool {
		own.At = rule.At
		return reflect.DeepEqual(own, rule)
	})
}
