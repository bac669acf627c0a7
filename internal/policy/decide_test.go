package policy_test

import (
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
)

func TestTheLimitsOfAnAdmittedRequestOnlyGoDown(t *testing.T) {
	work := bugFix()
	work.Admitted = agent.Limits{Mode: agent.Implement, MaxTurns: 50, BudgetUSD: 3}
	for name, c := range map[string]struct {
		rule    config.Rule
		turns   int
		budget  float64
		lowered int
	}{
		"a higher rule": {config.Rule{MaxTurns: 80, MaxBudgetUSD: 9}, 50, 3, 0},
		"a lower rule":  {config.Rule{MaxTurns: 20, MaxBudgetUSD: 1}, 20, 1, 2},
	} {
		cfg := config.Default()
		cfg.Rules = []config.Rule{c.rule}
		d := policy.Decide(work, agent.Limits{}, cfg)
		if d.Limits.MaxTurns != c.turns || d.Limits.BudgetUSD != c.budget || len(d.Lowered) != c.lowered {
			t.Errorf("%s: got %+v, lowered %q", name, d.Limits, d.Lowered)
		}
	}
}
