package policy

import (
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// Report gives the run's limits on one line, and then the reasons for them.
func (d Decision) Report() doc.Doc {
	run := d.Limits
	parts := []string{string(run.Mode), text.Count(run.MaxTurns, "turn")}
	if run.BudgetUSD > 0 {
		parts = append(parts, text.Dollars(run.BudgetUSD))
	}
	if run.Model != "" {
		parts = append(parts, run.Model)
	}
	if run.Effort != "" {
		parts = append(parts, run.Effort+" effort")
	}
	fit := "fits one run"
	if d.Size.Oversize {
		fit = "oversized"
	}
	var headline, reasons []string
	if !d.Skip.IsZero() {
		headline = append(headline, d.Skip.Cause+" Otherwise:")
	}
	headline = append(headline, strings.Join(append(parts, fit), " · "))
	for _, reason := range d.Reasons {
		reasons = append(reasons, "- "+reason)
	}
	return doc.Doc{doc.Lines(headline...), doc.Lines(reasons...)}
}

// RulesReport says of each rule whether it applies.
func (d Decision) RulesReport() doc.Block {
	if len(d.Rules) == 0 {
		return doc.Block{}
	}
	lines := []string{"Rules"}
	for _, rule := range d.Rules {
		verdict := "applies"
		if rule.Unmet != "" {
			verdict = "does not apply: its condition " + rule.Unmet + " is not met"
		}
		lines = append(lines, "  "+rule.At.String()+" "+verdict)
	}
	return doc.Lines(lines...)
}
