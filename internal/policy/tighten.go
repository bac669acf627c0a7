package policy

import (
	"fmt"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// Tighten lowers limits that were decided earlier to what the config allows now,
// given the same work decided again, and says what it changed. It raises nothing.
func Tighten(l agent.Limits, again Decision, cfg config.Config) (_ agent.Limits, lowered []string) {
	l, lowered = Bound(l, cfg)
	if turns := again.Limits.MaxTurns; again.FixedCap && turns < l.MaxTurns {
		l.MaxTurns, lowered = turns, append(lowered, fmt.Sprintf("The cap was lowered to %s.", text.Count(turns, "turn")))
	}
	if budget := again.Limits.BudgetUSD; budget > 0 && (l.BudgetUSD == 0 || budget < l.BudgetUSD) {
		l.BudgetUSD, lowered = budget, append(lowered, fmt.Sprintf("The budget was lowered to $%.2f.", budget))
	}
	return l, lowered
}
