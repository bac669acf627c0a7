package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/sizing"
)

// ruleFlags stand for what rules look at on GitHub, so that they can be tried out.
type ruleFlags struct {
	event, author              string
	labels, changed            []string
	draft                      bool
	number, lines, earlierRuns uint
}

func (f *ruleFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.event, "event", "", "for rules: the `event`, such as pull_request.synchronize; with no request, size it as cap does")
	flags.StringArrayVar(&f.labels, "label", nil, "for rules: a `label` of the issue or pull request; repeatable")
	flags.StringVar(&f.author, "author", "", "for rules: the `login` that opened it")
	flags.UintVar(&f.number, "number", 0, "for a trial: its `number`")
	flags.BoolVar(&f.draft, "draft", false, "for rules: it is a draft pull request")
	flags.StringArrayVar(&f.changed, "changed", nil, "for rules: a `path` that the pull request changes; repeatable")
	flags.UintVar(&f.lines, "lines", 0, "for rules: the `count` of lines changed in those paths")
	flags.UintVar(&f.earlierRuns, "earlier-runs", 0, "for rules: the `count` of earlier runs on the pull request")
}

func (f ruleFlags) apply(w policy.Work) (policy.Work, error) {
	if f.event != "" {
		if err := config.CheckEvent(f.event); err != nil {
			return w, fmt.Errorf("--event: %w", err)
		}
	}
	if f.lines > 0 && len(f.changed) == 0 {
		return w, errors.New("--lines counts the lines of the changed files; name them with --changed")
	}
	w.Occasion = policy.Occasion{
		Subject: int64(f.number), Author: f.author, Draft: f.draft,
		Changed: f.changed, ChangedLines: int(f.lines), EarlierRuns: int(f.earlierRuns),
	}
	w.Event, w.Action, _ = strings.Cut(strings.ToLower(f.event), ".")
	w.Labels, w.FilesToRead = f.labels, len(f.changed)
	w.OnPull = strings.HasPrefix(w.Event, event.PullRequest) || f.draft || len(f.changed) > 0 || f.earlierRuns > 0
	return w, nil
}

// unasked makes w the work of a run that its event starts, with no words from anyone.
func unasked(w policy.Work, cfg config.Config) policy.Work {
	job := policy.WorkOn(event.Event{Name: w.Event, Action: w.Action, Issue: event.Issue{IsPull: w.OnPull}}, policy.Trigger{Mode: w.Mode}, cfg)
	w.Kind, w.Mode, w.Final = job.Kind, job.Mode, job.Final
	w.Now = time.Now()
	return w
}

// A decided is a size as the rules leave it.
type decided struct {
	sizing.Result
	Model     string   `json:"model,omitempty"`
	Effort    string   `json:"effort,omitempty"`
	BudgetUSD float64  `json:"max_budget_usd,omitempty"`
	Skip      string   `json:"skip,omitempty"`
	Rules     []string `json:"rules,omitempty"` // the places of those that apply
}

func decide(w policy.Work, cfg config.Config) (decided, policy.Decision) {
	d := policy.Decide(w, agent.Limits{}, cfg)
	out := decided{Result: d.Size, Model: d.Limits.Model, Effort: d.Limits.Effort, BudgetUSD: d.Limits.BudgetUSD, Skip: d.Skip.Cause}
	out.MaxTurns, out.Reasons = d.Limits.MaxTurns, d.Reasons
	for _, rule := range d.Rules {
		if rule.Unmet == "" {
			out.Rules = append(out.Rules, rule.At.String())
		}
	}
	return out, d
}
