package report

import (
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/text"
)

// Size is the verdict on a request, for a terminal.
func Size(d policy.Decision) string {
	run := d.Limits
	parts := []string{string(run.Mode), text.Count(run.MaxTurns, "turn")}
	if run.BudgetUSD > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", run.BudgetUSD))
	}
	if run.Model != "" {
		parts = append(parts, run.Model)
	}
	if run.Effort != "" {
		parts = append(parts, run.Effort+" effort")
	}
	var out strings.Builder
	if d.Skip.Cause != "" {
		fmt.Fprintf(&out, "%s Otherwise:\n", d.Skip.Cause)
	}
	fmt.Fprintf(&out, "%s · %s\n\n", strings.Join(parts, " · "), fitWords(d.Size.Oversize))
	for _, reason := range d.Reasons {
		fmt.Fprintf(&out, "- %s\n", reason)
	}
	return out.String()
}

// RuleWorking says of each rule whether it applies, for a terminal.
func RuleWorking(rules []policy.Match) string {
	if len(rules) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("\nRules\n")
	for _, rule := range rules {
		verdict := "applies"
		if rule.Unmet != "" {
			verdict = "does not apply: its condition " + rule.Unmet + " is not met"
		}
		fmt.Fprintf(&out, "  %s %s\n", rule.At, verdict)
	}
	return out.String()
}
