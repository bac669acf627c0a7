package policy

import "github.com/scopefit/scopefit/internal/sizing"

// A Summary is a decision as JSON: the size, as the rules leave it.
type Summary struct {
	sizing.Result
	Overruled bool     `json:"overruled,omitempty"` // a person set Oversize, against the score
	Model     string   `json:"model,omitempty"`
	Effort    string   `json:"effort,omitempty"`
	BudgetUSD float64  `json:"max_budget_usd,omitempty"`
	Skip      string   `json:"skip,omitempty"`
	Rules     []string `json:"rules,omitempty"` // the places of those that apply
}

// Summary is the decision for a program to read.
func (d Decision) Summary() Summary {
	s := Summary{
		Result: d.Size, Model: d.Limits.Model, Effort: d.Limits.Effort, BudgetUSD: d.Limits.BudgetUSD, Skip: d.Skip.Cause,
	}
	s.MaxTurns = d.Limits.MaxTurns
	s.Reasons = d.Reasons
	s.Overruled = d.Overruled
	for _, rule := range d.Rules {
		if rule.Unmet == "" {
			s.Rules = append(s.Rules, rule.At.String())
		}
	}
	return s
}
