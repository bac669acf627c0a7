package spec

import (
	"strings"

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
}

// countSignals tallies the signals of a block that is not code.
func countSignals(p *markdown.Block) tally {
	var t tally
	for _, r := range p.Prose {
		switch r {
		case ',', '、', '，', '､', '﹐', '﹑', '،', '՝', '፣', '၊', '᠂', '߸', '꓾', '꘍',
			';', '；', '﹔', '؛', '፤', '\u0387': // the last is Greek
			t[enumerated]++
		}
	}
	switch {
	case p.Kind == markdown.ListItem, p.Kind == markdown.Table && p.Task != markdown.NoTask:
		t[enumerated]++
	case p.Kind == markdown.Table:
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
	s.Enumerations = rate(t[enumerated])
	s.InlineCode = rate(t[inlineChars])
	return s
}
