package dashboard

import (
	"fmt"
	"html/template"
	"math"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/status"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"ago": ago, "commas": text.Commas, "count": text.Count, "dollars": text.Dollars, "gist": gist, "percent": wholePercent,
		"row": rowOf, "spans": spans, "tone": tone,

		"remedy":    func(reason string) string { return remedies[reason] },
		"periods":   func() []int { return periods },
		"outcomes":  func() []string { return outcomes },
		"maxPoints": func() int { return maxPoints },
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

// rowOf is the request's line of the status comment, with the cost of all its attempts.
func rowOf(r request.Request) status.Row {
	row := status.RowOf(r)
	switch {
	case outcomeOf(r) == extended:
		row.State = "done, extended"
	case outcomeOf(r) == askedBack:
		row.State = askedBack
	case r.Plan != nil && r.State == request.Released: // by a later "/scopefit run all"
		row.State = "replaced"
	}
	if total := runs.Sum(attempts(r)); total.CostUSD != nil {
		row.Cost = text.Dollars(total.Cost())
	}
	return row
}

// tone is the class that colours a request's state.
func tone(r request.Request) string {
	switch {
	case r.Succeeded(), r.State == request.Split, r.State == request.RanAll:
		return "good"
	case r.State.Pending():
		return "live"
	case r.State == request.Held, r.State == request.Unsure, outcomeOf(r) == capped:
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

// shorten takes the middle out of a long reason, whose conclusion is at its end.
func shorten(reason string) string {
	const kept = 250 // characters at each end
	chars := []rune(reason)
	if len(chars) <= 2*kept {
		return reason
	}
	return string(chars[:kept]) + " … " + string(chars[len(chars)-kept:])
}

// spans cuts a reason at the backticks that mark its code.
func spans(sentence string) []span {
	parts := strings.Split(shorten(sentence), "`")
	all := make([]span, len(parts))
	for i, part := range parts {
		all[i] = span{part, i%2 == 1 && i < len(parts)-1}
	}
	return all
}

// gist is the reason that says most about a request. Sizing gives its own in the order mode, turns, oversize.
func gist(r request.Request) string {
	const turns, oversize = 1, 2
	reasons := r.Size.Reasons
	switch {
	case r.Reason.Cause == "" && begunPlan(r):
		_, figures := status.PlanHeadline(r)
		return figures
	case r.Reason.Cause != "", len(reasons) == 0:
		return r.Reason.Cause
	case r.Given.MaxTurns > 0:
		return fmt.Sprintf("The request set its own cap of %s.", text.Count(r.MaxTurns, "turn"))
	case request.CapGiven(r.ID):
		return fmt.Sprintf("A rule set the cap of %s.", text.Count(r.MaxTurns, "turn"))
	case r.Size.Oversize:
		return reasons[min(oversize, len(reasons)-1)]
	}
	return reasons[min(turns, len(reasons)-1)]
}
