package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/runlist"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
)

// Relimit holds a request that has waited to the present rules and budgets, which list carries.
// It returns the limits, which can only go down, and what was lowered. An error means that the run must not start.
func (t Ticket) Relimit(
	ctx context.Context, gh *github.Repository, issue event.Issue, list *runlist.Reader,
) (agent.Limits, []string, error) {
	d, err := t.decideAgain(ctx, gh, issue, list.Config)
	if err != nil {
		return t.Limits, nil, err
	}
	if !d.Skip.IsZero() {
		return t.Limits, nil, errors.New(d.Skip.Message())
	}
	// Its place among the repository's runs of the day was settled when it was admitted.
	limits := slices.DeleteFunc(d.SharedLimits, func(l policy.Limit) bool { return !l.IsBudget() && !l.FromRule() })
	if err := t.check(ctx, gh, list, limits, d.Limits); err != nil {
		return t.Limits, nil, err
	}
	return d.Limits, d.Lowered, nil
}

// CheckBudgets holds a dispatch made by hand, which nothing has admitted, to the daily and monthly budgets.
func (t Ticket) CheckBudgets(ctx context.Context, gh *github.Repository, list *runlist.Reader) error {
	limits := slices.DeleteFunc(policy.RepositoryLimits(list.Config.Limits), func(l policy.Limit) bool { return !l.IsBudget() })
	if list.Config.DryRun {
		return nil
	}
	return t.check(ctx, gh, list, limits, t.Limits)
}

// check fails if the run would exceed a limit that it shares with others, were it to start now with its own.
func (t Ticket) check(ctx context.Context, gh *github.Repository, list *runlist.Reader, shared []policy.Limit, own agent.Limits) error {
	if len(shared) == 0 {
		return nil
	}
	t.Limits = own
	next := t.Reservation()
	next.At = time.Now() // it spends today's budget, whenever it was asked for
	past, err := t.runsAhead(ctx, gh, list, policy.CountFrom(shared, next.At))
	if err != nil {
		return fmt.Errorf("the limits cannot be checked: %w", err)
	}
	if problem := policy.Check(shared, past, next); !problem.IsZero() {
		return errors.New(problem.Message())
	}
	return nil
}

// decideAgain applies the rules that the job has the facts for.
func (t Ticket) decideAgain(ctx context.Context, gh *github.Repository, issue event.Issue, cfg config.Config) (policy.Decision, error) {
	w := policy.WorkOf(issue, "", event.User{Login: t.Requester}, cfg)
	w.Workflow = t.Run.Path
	w.Event = t.Event
	w.Action = t.Action
	w.Admitted = t.Limits

	// A rule that cannot be judged here may have overridden any rule before it.
	known := cfg.Rules
	for i, rule := range cfg.Rules {
		if w.OnPull && rule.When.EarlierRuns > 0 || t.Event == "" && len(rule.When.Event) > 0 {
			known = cfg.Rules[i+1:]
		}
	}
	given := agent.Limits{Mode: t.Mode, MaxTurns: t.Given.MaxTurns, BudgetUSD: t.Given.BudgetUSD}
	if t.Dispatched || len(known) < len(cfg.Rules) { // where its limits came from is unknown, so only the ceilings lower them
		given.MaxTurns = t.MaxTurns
		given.BudgetUSD = t.BudgetUSD
	}
	cfg.Rules = known

	rules := w.MayApply(cfg)
	if w.OnPull && slices.ContainsFunc(rules, func(r config.Rule) bool { return r.When.Draft != nil }) {
		pull, err := gh.Pull(ctx, issue.Number)
		if err != nil {
			return policy.Decision{}, fmt.Errorf("reading the pull request for the rules: %w", err)
		}
		w.Draft = pull.Draft
	}
	if w.OnPull && slices.ContainsFunc(rules, func(r config.Rule) bool { return r.When.ReadsFiles() }) {
		var err error
		if w, err = bot.WithChanges(ctx, gh, w, cfg); err != nil {
			return policy.Decision{}, fmt.Errorf("reading the changed files for the rules: %w", err)
		}
	}
	return policy.Decide(w, given, cfg), nil
}

// runsAhead lists the ledger, and the runs that began before this one. Those that began later have counted it.
func (t Ticket) runsAhead(ctx context.Context, gh *github.Repository, list *runlist.Reader, since time.Time) (past []runs.Run, err error) {
	if list.Config.CountsDollars() {
		if past, _, err = ledger.Read(ctx, gh, list.Config, time.Now()); err != nil {
			return nil, err
		}
	}
	var workflow runlist.Workflow = runlist.Own{}
	if t.Dispatched {
		workflow = runlist.Dispatched{}
	}
	reservations, err := list.Earlier(ctx, workflow, since)
	if errors.Is(err, github.ErrForbidden) { // they were counted when it was admitted
		list.Warn("The runs in flight are not counted again (that needs `actions: read`)", err)
		return past, nil
	}
	return append(reservations, past...), err
}
