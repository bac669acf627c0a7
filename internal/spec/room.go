package spec

import (
	"sort"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// Room is about the most characters that a spec can have before it is ORANGE
// or near the read limit. It assumes prose that is dense with requirements, as
// that is where the estimate is highest, and loads no tokenizer.
func Room(project survey.Project, cfg config.Config) int {
	const charsPerToken = 4
	j := judge{cfg, project}
	return sort.Search(MaxBytes, func(chars int) bool {
		var t tally
		t[proseChars], t[proseTokens] = chars, chars/charsPerToken
		t[enumerated] = round(float64(t[proseTokens]) * Fitted.Enumerations.Max / 1000)
		return j.verdict(t).Status.AtLeast(Orange) || j.readLimit(t) != WithinLimit
	})
}

// Overridden reports whether the document starts with the override header,
// whatever its verdict.
func (d Document) Overridden() bool { return readHeader(markdown.Parse(d.Text).Blocks).override }
