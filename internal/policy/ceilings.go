package policy

import (
	"fmt"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
)

// WithinCeilings is [Bound] for a job that is handed its limits and not its work, and
// so cannot call [Decide]. There, a missing budget becomes the usual one.
func WithinCeilings(l agent.Limits, cfg config.Config) (_ agent.Limits, changes []string) {
	l, changes = Bound(l, cfg)
	if most := usualBudget(cfg.Limits, 0); l.BudgetUSD == 0 && most > 0 {
		l.BudgetUSD = most
		changes = append(changes, fmt.Sprintf("No budget was given, so the ceiling of $%.2f applies.", most))
	}
	return l, changes
}
