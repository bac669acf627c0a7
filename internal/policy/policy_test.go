package policy_test

import (
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/sizing"
)

func bugFix() policy.Work {
	return policy.Work{Request: sizing.Request{Title: "Login fails with an expired cookie", Comment: "@claude fix it"}}
}

func TestALaterSourceWins(t *testing.T) {
	cfg := config.Default()
	cfg.Turns.Max, cfg.Limits.MaxBudgetUSD = 200, 10
	sized := policy.Decide(bugFix(), agent.Limits{}, cfg).Size.MaxTurns

	for name, c := range map[string]struct {
		stated, given agent.Limits
		turns         int
		budget        float64
		lowered       int
	}{
		"nothing is said":            {turns: sized, budget: 10},
		"the workflow, key by key":   {stated: agent.Limits{MaxTurns: 7}, turns: 7, budget: 10},
		"the workflow over ceilings": {stated: agent.Limits{MaxTurns: 500, BudgetUSD: 50}, turns: 500, budget: 50},
		"a person over the workflow": {stated: agent.Limits{MaxTurns: 7, BudgetUSD: 3}, given: agent.Limits{MaxTurns: 20}, turns: 20, budget: 3},
		"a person under ceilings":    {given: agent.Limits{MaxTurns: 500, BudgetUSD: 50}, turns: 200, budget: 10, lowered: 2},
	} {
		work := bugFix()
		work.Stated = c.stated
		got := policy.Decide(work, c.given, cfg)
		if got.Limits.MaxTurns != c.turns || got.Limits.BudgetUSD != c.budget || len(got.Lowered) != c.lowered {
			t.Errorf("%s: got %+v, lowered %q", name, got.Limits, got.Lowered)
		}
		if got.Size.MaxTurns != sized {
			t.Errorf("%s: the size became %d turns, from %d", name, got.Size.MaxTurns, sized)
		}
	}
}

func TestOnlyLikeRunsTeach(t *testing.T) {
	cfg := config.Default()
	capAfter := func(workflow, job, inWorkflow, inJob string) int {
		work := bugFix()
		work.Workflow, work.Job = inWorkflow, inJob
		for i := range 100 {
			work.Ledger = append(work.Ledger, runs.Run{
				At: time.Unix(int64(i), 0), Workflow: workflow, Job: job, Mode: agent.Implement, Outcome: agent.Success, Turns: 3 + i%5,
			})
		}
		return policy.Decide(work, agent.Limits{}, cfg).Limits.MaxTurns
	}
	start := policy.Decide(bugFix(), agent.Limits{}, cfg).Limits.MaxTurns

	for name, c := range map[string]struct {
		turns   int
		learned bool
	}{
		"another workflow":        {capAfter("triage.yml", "label", "", ""), false},
		"another job":             {capAfter("bot.yml", "label", "bot.yml", "fix"), false},
		"the same job":            {capAfter("bot.yml", "fix", ".github/workflows/bot.yml", "fix"), true},
		"the config's workflow":   {capAfter(cfg.Workflow, "agent", "", ""), true},
		"lines that name neither": {capAfter("", "", "", ""), true},
	} {
		if learned := c.turns != start; learned != c.learned {
			t.Errorf("a hundred short runs of %s took the cap from %d to %d", name, start, c.turns)
		}
	}
}
