package dashboard

import (
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
)

// The outcomes that the list can be narrowed to. Each request has one.
const (
	running   = "running"
	done      = "done"
	extended  = "extended" // it succeeded, but needed more turns than its first cap
	capped    = "capped"
	failed    = "failed"
	held      = "held"
	askedBack = "asked back" // held until its sender says that it was meant as a request
	refused   = "refused"
	other     = "other" // such as stopped, or split
)

var outcomes = []string{running, done, extended, capped, failed, held, askedBack, refused, other}

func outcomeOf(r request.Request) string {
	switch {
	case r.State.Pending():
		return running
	case r.State == request.Held && r.AskedBack:
		return askedBack
	case r.State == request.Held:
		return held
	case r.State == request.Refused:
		return refused
	case r.Result != nil && r.Result.Outcome == agent.MaxTurns:
		return capped
	case r.Succeeded() && r.Result != nil && r.Result.Turns > r.MaxTurns:
		return extended
	case r.Succeeded(), r.State == request.RanAll:
		return done
	case r.NeedsPerson():
		return failed
	}
	return other
}

// A list is one page of the requests that have some outcome.
type list struct {
	Rows           []request.Request
	From, To       int // the places of the first and last row, from 1
	Previous, Next int // page numbers, or 0

	Matches, Shown totals // of all its pages, and of this one
}

// listOf takes "" for any outcome. A page past the end gives the last one, as old requests leave the period.
func listOf(requests []request.Request, outcome string, page int) list {
	matches := slices.DeleteFunc(slices.Clone(requests), func(r request.Request) bool { return outcome != "" && outcomeOf(r) != outcome })
	last := max(1, (len(matches)+maxRows-1)/maxRows)
	page = min(page, last)
	before := (page - 1) * maxRows
	rows := first(matches[before:], maxRows)
	l := list{Rows: rows, From: before + 1, To: before + len(rows), Previous: page - 1, Matches: sum(matches), Shown: sum(rows)}
	if page < last {
		l.Next = page + 1
	}
	return l
}

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }
