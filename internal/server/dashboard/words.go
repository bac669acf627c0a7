package dashboard

import (
	"fmt"
	"html/template"
	"math"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/report"
	"github.com/scopefit/scopefit/internal/request"
	"github.com/scopefit/scopefit/internal/text"
)

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"ago": ago, "commas": text.Commas, "count": text.Count, "dollars": text.Dollars, "gist": gist, "percent": wholePercent,
		"row": report.RowOf, "spans": spans, "tone": tone,
	}
}

func wholePercent(share float64) int { return int(math.Round(100 * share)) }

func ago(t time.Time) string {
	switch age := time.Since(t); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%d h ago", age/time.Hour)
	default:
		return fmt.Sprintf("%d days ago", age/day)
	}
}

// tone is the class that colours a request's state.
func tone(r request.Request) string {
	switch {
	case r.Succeeded(), r.State == request.Split:
		return "good"
	case r.State.Live(), r.State == request.Splitting:
		return "live"
	case r.State == request.Held, r.State == request.Unsure, fitOf(r) == capped:
		return "warn"
	case r.NeedsPerson():
		return "bad"
	}
	return "quiet"
}

type span struct {
	Text string
	Code bool
}

// spans cuts a reason at the backticks that mark its code.
func spans(sentence string) []span {
	const maxChars = 500
	parts := strings.Split(text.Truncate(sentence, maxChars), "`")
	all := make([]span, len(parts))
	for i, part := range parts {
		all[i] = span{part, i%2 == 1 && i < len(parts)-1}
	}
	return all
}

// gist is the reason for a size that says most. Sizing gives them in the order mode, turns, oversize.
func gist(size request.Size) string {
	const turns, oversize = 1, 2
	if size.Oversize {
		return size.Reasons[min(oversize, len(size.Reasons)-1)]
	}
	return size.Reasons[min(turns, len(size.Reasons)-1)]
}
