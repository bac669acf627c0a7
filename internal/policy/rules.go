package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// A ruling is what the matching rules set together. For each key, the last rule wins.
type ruling struct {
	limits   agent.Limits
	matching []config.Rule
	dailyUSD float64
	onlyNew  bool
	skip     *config.Rule // the rule that skips the run, if one does
	trial    config.Rule  // the last that has a trial
	matches  []Match
	reasons  []string
}

// applyRules applies the config's rules to work whose mode is known.
func (w Work) applyRules(cfg config.Config) (r ruling) {
	for _, rule := range cfg.Rules {
		match := Match{rule.At, w.unmet(rule.When, cfg)}
		r.matches = append(r.matches, match)
		if match.Unmet != "" {
			continue
		}
		r.matching = append(r.matching, rule)
		r.limits = rule.Limits().Over(r.limits)
		r.dailyUSD = cmp.Or(rule.DailyBudgetUSD, r.dailyUSD)
		r.reasons = append(r.reasons, fmt.Sprintf("The rule at `%s` sets %s.", rule.At, text.List(settings(rule), "and")))
		if rule.Trial.Model != "" {
			r.trial = rule
		}
		if rule.OnlyNew != nil {
			r.onlyNew = *rule.OnlyNew
		}
		if rule.Skip != nil && *rule.Skip {
			r.skip = &rule
		} else if rule.Skip != nil {
			r.skip = nil
		}
	}
	return r
}

// settings lists what a rule sets, as the config writes it.
func settings(rule config.Rule) (list []string) {
	add := func(key, value string) {
		if value != "" && value != "0" {
			list = append(list, "`"+key+": "+value+"`")
		}
	}
	if rule.Skip != nil {
		add("skip", fmt.Sprint(*rule.Skip))
	}
	if rule.OnlyNew != nil {
		add("only_new", fmt.Sprint(*rule.OnlyNew))
	}
	for _, key := range agent.Keys() {
		add(cmp.Or(key.Input, key.Option), key.Of(rule.Limits()))
	}
	add("trial", rule.Trial.Model)
	add("runs_per_day", fmt.Sprint(rule.RunsPerDay))
	add("runs_per_sender", fmt.Sprint(rule.RunsPerSender))
	add("daily_budget_usd", fmt.Sprint(rule.DailyBudgetUSD))
	return list
}

// skipped tells whoever asked for the run why it does not start.
func (r ruling) skipped() text.Problem {
	if r.skip == nil {
		return text.Problem{}
	}
	return text.Problem{
		Cause:  fmt.Sprintf("The rule at `%s` skips this run.", r.skip.At),
		Remedy: "If it should run, change that rule on the default branch, then ask again.",
	}
}

// try puts the work on one side of the trial, if there is one and it would compare two models.
func (r *ruling) try(subject int64, usual string) agent.Arm {
	trial := r.trial.Trial
	if trial.Model == "" || subject == 0 || strings.EqualFold(trial.Model, usual) {
		return ""
	}
	if !Tries(trial, subject) {
		r.reasons = append(r.reasons, fmt.Sprintf("In the trial of `%s`, this work keeps the usual model.", trial.Model))
		return agent.Usual
	}
	r.limits.Model = trial.Model
	r.reasons = append(r.reasons, fmt.Sprintf("This work is among the %.0f%% that try `%s`.", 100*trial.Share, trial.Model))
	return agent.Tried
}

// Tries reports whether a subject gets the trial's model. Raising the share
// takes no subject away from it, and each model draws its own subjects.
func Tries(trial config.Trial, subject int64) bool {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", strings.ToLower(trial.Model), subject))
	return float64(binary.BigEndian.Uint32(sum[:])) < trial.Share*(1<<32)
}

// listedModel returns the config's spelling of a model that a person asked for,
// or why they cannot have it.
func listedModel(model string, cfg config.Config) (string, text.Problem) {
	if model == "" {
		return "", text.Problem{}
	}
	if i := slices.IndexFunc(cfg.Models, func(m string) bool { return strings.EqualFold(m, model) }); i >= 0 {
		return cfg.Models[i], text.Problem{}
	}
	refusal := text.Problem{
		Cause:  fmt.Sprintf("The model `%s` is not among those that a comment may ask for.", model),
		Remedy: fmt.Sprintf("List it under `models` in `%s`, or mention the agent again without `model=`.", config.Path),
	}
	if len(cfg.Models) > 0 {
		refusal.Remedy = "Comment `/scopefit run model=NAME`, with one of `" + strings.Join(cfg.Models, "`, `") + "`."
	}
	return "", refusal
}
