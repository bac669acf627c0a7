package policy

import (
	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// WithinCeilings is [Bound] for a job that is handed its limits and not its work, and
// so cannot call [Decide]. There, a missing budget becomes the usual one.
func WithinCeilings(l agent.Limits, cfg config.Config) (_ agent.Limits, changes []string) {
	l, changes = Bound(l, cfg)
	if most := usualBudget(cfg.Limits, 0); l.BudgetUSD == 0 && most > 0 {
		l.BudgetUSD = most
		changes = append(changes, "No budget was given, so the ceiling of "+text.Dollars(most)+" applies.")
	}
	return l, changes
}
