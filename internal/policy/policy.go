// Package policy decides what a run may use, and whether it may start. It does
// no I/O, and the server, the Action and the command line all call it, so they
// give the same answers.
//
// There are two questions. [Decide] answers the first, about one run: its mode,
// turns, budget and model. Several sources may have a say (the size of the work,
// the workflow, the config's rules, the person who asked), and the order in which
// they win is written there alone. Callers tell it all that they know, as a
// [Work], and apply its [Decision] unchanged.
//
// [Check] answers the second, about many runs together: would this one exceed a
// [Limit], such as ten runs a day or $50 a month? Only the caller can find the
// past runs, so the decision lists the limits, and the caller passes both to Check.
package policy

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// Work is what a run would do, and where. It needs no issue and no asker: a
// schedule has neither.
type Work struct {
	// Request is what gets sized. Decide fills in its History.
	sizing.Request
	Occasion

	Ledger []runs.Run
	// Workflow and Job say where the agent runs, and so which runs of the ledger
	// are like this one. Job is empty for a request that scopefit itself admits.
	Workflow, Job string

	// Kind is set where nobody asked in words, so that the text says nothing of the work.
	Kind sizing.JobKind
	// Pull is the number of the pull request, if OnPull. FilesToRead is 0 if unknown.
	Pull, FilesToRead int
	// Final says that no extension will follow a run that hits its cap.
	Final bool
	// The rest of this group matters only then. LedgerUnread says that there may be a
	// ledger that could not be read, so that no cap is known to be safe.
	Access       Access
	Now          time.Time
	LedgerUnread bool

	// Stated is what the workflow's own arguments say. With Resize, the sized limits win over it.
	Stated agent.Limits
	Resize bool
	// UnreadTurns and UnreadBudget say that the workflow gives the flag a value that is no
	// limit we know, such as the 0 that turns it off. The decision then leaves that limit
	// unset, unless the run shares a budget with others.
	UnreadTurns, UnreadBudget bool
	// Admitted is what a request that has waited was first allowed. Its limits can then only go down.
	Admitted agent.Limits
}

// A Decision is what a run may use, and why.
type Decision struct {
	Limits agent.Limits
	// SharedLimits are those that the run shares with others. The caller must pass them to [Check].
	SharedLimits []Limit
	Size         sizing.Result // what the work alone calls for
	Spec         sizing.Spec   // that the work names
	Overruled    bool          // Size.Oversize is a person's word; see [Decision.Overrule]
	// Reasons explain Limits. Lowered names each limit that a ceiling cut, which
	// the person who gave it must be told.
	Reasons, Lowered []string

	Skip     text.Problem // if set, no run should start
	OnlyNew  bool         // a review is to read only what has changed since the last one
	Arm      agent.Arm
	FixedCap bool    // a person or a rule chose it, so it is never extended
	Rules    []Match // one for each of the config's
}

// Decide sets the limits of a run. A later source wins, key by key: the sized
// cap and the config's budget; what the workflow states; the rules; what a person
// gave. The config's ceilings bound all but what the workflow states.
func Decide(w Work, given agent.Limits, cfg config.Config) Decision {
	d := Decision{Spec: w.Spec}
	if w.Final {
		cfg.Turns.Max = cfg.Turns.FinalMax()
	}
	given, d.Lowered = Bound(given, cfg)
	given.Model, d.Skip = listedModel(given.Model, cfg)
	chosen := given.Over(w.Stated).Over(agent.Limits{Mode: w.Mode, Model: w.Model})

	w.Mode = chosen.Mode
	w.Model = chosen.Model
	d.Size = w.size(cfg)

	// The rules need the mode, and the cap needs their model.
	withMode := w
	withMode.Mode = d.Size.Mode
	rules := withMode.applyRules(cfg)
	if given.Model == "" {
		d.Arm = rules.try(w.Subject, cmp.Or(rules.limits.Model, w.Model))
	}
	ruled, cut := Bound(rules.limits, cfg)
	chosen = given.Over(ruled).Over(w.Stated)
	if model := cmp.Or(chosen.Model, w.Model); model != w.Model {
		w.Model = model
		d.Size = w.size(cfg)
	}

	budget := usualBudget(cfg.Limits, rules.dailyUSD)
	sized := agent.Limits{Mode: d.Size.Mode, MaxTurns: d.Size.MaxTurns, BudgetUSD: budget}
	if w.LedgerUnread {
		sized.MaxTurns = 0
		d.Size.Reasons = []string{"The ledger could not be read, so no cap is known to be safe, and scopefit sets none."}
	}
	d.Limits = chosen.Over(sized)
	if w.Resize {
		d.Limits = given.Over(ruled).Over(sized).Over(w.Stated)
	}
	explicit := given.Over(ruled)
	if w.UnreadTurns && !w.Resize {
		d.Limits.MaxTurns = explicit.MaxTurns
	}
	if shared := rules.dailyUSD > 0 || cfg.Limits.CapsSpending(); w.UnreadBudget && !w.Resize && !shared {
		d.Limits.BudgetUSD = explicit.BudgetUSD
	}
	runUSD := ruled.Over(w.Stated).Over(sized).BudgetUSD
	d.SharedLimits = append(ruleLimits(rules.matching, runUSD), RepositoryLimits(cfg.Limits)...)
	d.Skip = cmp.Or(d.Skip, rules.skipped())
	d.OnlyNew = rules.onlyNew && (w.Event == event.PullRequest || w.Event == event.PullRequestTarget)
	d.Rules = rules.matches
	d.FixedCap = explicit.MaxTurns > 0
	d.Reasons = slices.Concat(d.Size.Reasons, rules.reasons, cut)
	if budget != cfg.Limits.MaxBudgetUSD && chosen.BudgetUSD == 0 {
		d.Reasons = append(d.Reasons, fmt.Sprintf(
			"The budget is %s, a quarter of the one that it shares; `max_budget_usd` sets another.", text.Dollars(budget)))
	}
	if rules.onlyNew && !d.OnlyNew && w.OnPull {
		d.Reasons = append(d.Reasons,
			"`only_new` acts only on a pull request's own events, such as a push, so this run is given all of it.")
	}
	if given.MaxTurns > 0 {
		d.Reasons = append(d.Reasons, "The request sets its own cap, which is never extended.")
	}
	if w.Admitted != (agent.Limits{}) {
		d.Limits, d.Lowered = d.tighten(w.Admitted, cfg)
	}
	return d
}

// JobLimits are the shared limits that bind an adopted job. Those on
// the number of runs under `limits` are for requests that scopefit admits.
func (d Decision) JobLimits() []Limit {
	return slices.DeleteFunc(slices.Clone(d.SharedLimits), func(l Limit) bool { return !l.FromRule() && !l.IsBudget() })
}

// tighten lowers a request's earlier limits to what the config allows now, and says what it changed.
func (d Decision) tighten(l agent.Limits, cfg config.Config) (_ agent.Limits, lowered []string) {
	l, lowered = Bound(l, cfg)
	if turns := d.Limits.MaxTurns; d.FixedCap && turns < l.MaxTurns {
		l.MaxTurns = turns
		lowered = append(lowered, fmt.Sprintf("The cap was lowered to %s.", text.Count(turns, "turn")))
	}
	if budget := d.Limits.BudgetUSD; budget > 0 && (l.BudgetUSD == 0 || budget < l.BudgetUSD) {
		l.BudgetUSD = budget
		lowered = append(lowered, "The budget was lowered to "+text.Dollars(budget)+".")
	}
	return l, lowered
}

// Ceiling is the most that the config lets one run use, extensions included.
func Ceiling(cfg config.Config) agent.Limits {
	most := agent.Limits{MaxTurns: cfg.Turns.Max, BudgetUSD: cfg.Limits.MaxBudgetUSD}
	if cfg.Profile == config.Classic {
		most.MaxTurns = min(most.MaxTurns, cfg.Complexity.Max)
	}
	return most
}

// Bound lowers each limit that is over the config's ceiling, and says so.
func Bound(l agent.Limits, cfg config.Config) (_ agent.Limits, lowered []string) {
	most := Ceiling(cfg)
	if l.MaxTurns > most.MaxTurns {
		lowered = append(lowered, fmt.Sprintf("The cap was lowered from %s to the ceiling of %s.",
			text.Commas(l.MaxTurns), text.Count(most.MaxTurns, "turn")))
		l.MaxTurns = most.MaxTurns
	}
	if most.BudgetUSD > 0 && l.BudgetUSD > most.BudgetUSD {
		lowered = append(lowered, fmt.Sprintf("The budget was lowered from %s to the ceiling of %s.",
			text.Dollars(l.BudgetUSD), text.Dollars(most.BudgetUSD)))
		l.BudgetUSD = most.BudgetUSD
	}
	return l, lowered
}
