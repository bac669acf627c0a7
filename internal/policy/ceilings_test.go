package policy_test

import (
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
)

func TestLimitsThatAJobIsHandedStayWithinTheCeilings(t *testing.T) {
	cfg := config.Default()
	cfg.Turns.Max = 100
	cfg.Limits.MaxBudgetUSD = 5
	for _, c := range []struct {
		given, want agent.Limits
		changes     int
	}{
		{agent.Limits{MaxTurns: 20, BudgetUSD: 2}, agent.Limits{MaxTurns: 20, BudgetUSD: 2}, 0},
		{agent.Limits{MaxTurns: 20}, agent.Limits{MaxTurns: 20, BudgetUSD: 5}, 1},
		{agent.Limits{MaxTurns: 500, BudgetUSD: 50}, agent.Limits{MaxTurns: 100, BudgetUSD: 5}, 2},
	} {
		if got, changes := policy.WithinCeilings(c.given, cfg); got != c.want || len(changes) != c.changes {
			t.Errorf("%+v became %+v: %q", c.given, got, changes)
		}
	}
}
