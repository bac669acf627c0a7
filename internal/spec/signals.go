package spec

import (
	"math"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// Signals are what the calibrated estimate reads from a spec. The rates are per
// 1,000 tokens of text.
type Signals struct {
	Text int `json:"text"` // cl100k tokens of prose and tables
	Code int `json:"code"` // cl100k tokens of code
	// Enumerations tell a spec that lists much in few words from one that explains
	// little at length, whether it lists with commas, semicolons, items or rows.
	Enumerations float64 `json:"enumerations"`
	// InlineCode, in characters, is high in a spec that dwells on code that exists.
	InlineCode float64 `json:"inline_code"`
	Commas     float64 `json:"commas"`
}

// countSignals tallies the signals of a block that is not code.
func countSignals(p *markdown.Block) tally {
	var t tally
	for _, r := range p.Prose {
		switch r {
		case ',', '、', '，', '､', '﹐', '﹑', '،', '՝', '፣', '၊', '᠂', '߸', '꓾', '꘍':
			t[commas]++
		case ';', '；', '﹔', '؛', '፤', '\u0387': // the last is Greek
			t[enumerated]++
		}
	}
	t[enumerated] += t[commas]
	switch p.Kind {
	case markdown.ListItem:
		t[enumerated]++
	case markdown.Table:
		t[enumerated] += strings.Count(p.Source, "\n") - 1
	}
	for _, code := range p.Spans {
		t[inlineChars] += len(code)
	}
	return t
}

func (t tally) signals() Signals {
	s := Signals{Text: t[proseTokens] + t[tableTokens], Code: t[codeTokens]}
	rate := func(n int) float64 { return rounded(1000 * float64(n) / float64(max(s.Text-t[ticks], 1))) }
	s.Enumerations, s.InlineCode, s.Commas = rate(t[enumerated]), rate(t[inlineChars]), rate(t[commas])
	return s
}

// Terms returns the size, and the rate of commas held to the model's range.
func (s Signals) Terms(m config.SpecModel) (size, commas float64) {
	return float64(s.Text) + m.CodeWeight*float64(s.Code), max(m.MinCommas, min(s.Commas, m.MaxCommas))
}

// Expected is the most likely size of the code, in tokens.
func (s Signals) Expected(m config.SpecModel) float64 {
	size, commas := s.Terms(m)
	return m.Scale * math.Pow(size, m.SizePower) * math.Pow(commas, m.CommaPower) *
		m.Enumerations.Factor(s.Enumerations) * m.InlineCode.Factor(s.InlineCode)
}

// Working is the calibrated verdict on a spec with these signals.
func (s Signals) Working(cfg config.Config) CalibratedWorking {
	m := cfg.Spec.Calibrated
	expected := s.Expected(m)
	w := CalibratedWorking{Signals: s, Planned: round(expected * m.Planning)}
	w.SpecTokens = round(float64(s.Text+s.Code) * cfg.Tokens.Factor)
	w.Estimate = Estimate{round(expected * m.Low), round(expected), round(expected * m.High)}
	w.ContextTokens = w.SpecTokens + w.Planned
	w.Status = statusOf(w.ContextTokens, Thresholds(cfg.Spec))
	return w
}
