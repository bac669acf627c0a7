package request

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

// New returns the request that an ask makes, not yet sized or decided.
//
// "/scopefit run" takes over the text of the latest held request. With none
// held and no words of its own, it asks again for the last thing that did not
// succeed, and failing that for the issue itself.
func New(e event.Event, ask Ask, thread Thread, now time.Time) Request {
	r := Request{
		Ref: e.Ref(), Key: ask.Key, ID: NewID(e.Ref(), ask.Key, ask.Turns > 0), Requester: e.Sender.Login,
		Asked: ask.At, AdmittedAt: now, Ask: ask.Text, Issue: &e.Issue,
	}
	r.Asked.At = cmp.Or(r.Asked.At, now)
	if e.Comment != nil {
		r.URL = e.Comment.URL
	}
	if e.Pull != nil {
		r.HeadSHA, r.Fork = e.Pull.HeadSHA, e.Pull.Fork
	}
	if ask.Source != ByCommand || ask.Verb != Run {
		return r
	}
	for _, held := range slices.Backward(thread.Requests) {
		if held.State == Held {
			r.Resumes, r.Issue, r.Size.Mode = held.Key, cmp.Or(held.Issue, r.Issue), held.Size.Mode
			r.Ask = strings.TrimSpace(held.Ask + "\n\n" + ask.Text)
			return r
		}
	}
	if n := len(thread.Requests); n > 0 && r.Ask == "" && thread.Requests[n-1].fellShort() {
		r.Ask, r.Size.Mode = thread.Requests[n-1].Ask, thread.Requests[n-1].Size.Mode
	}
	return r
}

func (r Request) fellShort() bool {
	return r.State == Refused || r.State == Failed || r.State == Unsure || r.State == Finished && !r.Succeeded()
}

// Facts are what [Decide] needs to know besides the request.
type Facts struct {
	Ask     Ask
	Thread  Thread
	Config  config.Config
	Ceiling int // the most turns that a person may give

	BadConfig   Reason // why the config cannot be used, if so
	BadWorkflow Reason // why no run can be dispatched, if so

	Slices   int  // into how many the issue can be cut; needed only when it may be
	SubIssue bool // the issue is itself a slice
	AsPlan   Size // the size of asking the agent for the slices instead
}

// Decide gives a sized request its first state, and the reason for any but
// Waiting. [Limit] has the last word.
func Decide(r Request, f Facts) Request {
	oversize := f.Config.Oversize.Action
	if !r.Size.Oversize || f.Ask.Source == ByCommand {
		oversize = config.Dispatch // a person who types the command has chosen
	}
	divide := f.Ask.Verb == Divide ||
		oversize == config.Split && r.Size.Mode == agent.Implement && !r.Issue.IsPull && !f.SubIssue

	switch age := r.AdmittedAt.Sub(r.Asked.At); {
	case f.BadConfig != Reason{}:
		return r.With(Refused, f.BadConfig)
	case f.Ask.Mistake != Reason{}:
		return r.With(Refused, f.Ask.Mistake)
	case age > f.Config.Limits.MaxRequestAge:
		return r.With(Refused, Reason{
			fmt.Sprintf("The request reached scopefit %s after it was made, so it may no longer be wanted.", roughly(age)),
			"Comment `/scopefit run` if it is.",
		})
	case r.Asked.Before(f.Thread.Notes.Stop):
		r.StoppedBy = f.Thread.Notes.StoppedBy
		return r.With(Stopped, Reason{})
	case (f.Ask.Source == ByLabel || f.Ask.Source == ByAssignee) && f.Ask.Key != KeyOpened && f.Thread.Live():
		r = r.With(Refused, Reason{Cause: "A run was already under way, so the label or assignment started no second one."})
		r.Announced = true // it needs nobody's attention
		return r
	case divide && r.Issue.IsPull:
		return r.With(Refused, Reason{"A pull request cannot be split into sub-issues.", "Comment `/scopefit split` on an issue."})
	case divide && f.Slices > 0:
		return r.With(Splitting, Reason{})
	case divide:
		r.Breakdown, r.Size.Mode, r.Size.MaxTurns = true, agent.Plan, f.AsPlan.MaxTurns
		r.Size.Reasons = []string{"It has no phases, task lists or headings to cut along, so the agent is asked to propose the sub-issues."}
	}

	r, lowered := withOverrides(r, f)
	switch {
	case r.Fork && !r.Size.Mode.ReadOnly():
		return r.With(Refused, Reason{
			"This pull request comes from a fork, whose code a run with write access must not touch.",
			"Ask for a review or an answer instead, or push the commits to a branch of this repository.",
		})
	case f.BadWorkflow != Reason{}:
		return r.With(Refused, f.BadWorkflow)
	case oversize == config.Hold:
		return r.With(Held, Reason{
			"It looks too big for one run.",
			"Comment `/scopefit run` to run it anyway, or `/scopefit split` to cut it up.",
		})
	}
	return r.With(Waiting, Reason{Cause: strings.Join(lowered, " ")})
}

// withOverrides applies the person's own limits, and says which it had to lower.
func withOverrides(r Request, f Facts) (_ Request, lowered []string) {
	if turns := f.Ask.Turns; turns > 0 {
		r.Size.Reasons = append(slices.Clip(r.Size.Reasons), "The request sets its own cap, which is never extended.")
		if r.Size.MaxTurns = min(turns, f.Ceiling); turns > f.Ceiling {
			lowered = append(lowered, fmt.Sprintf("The cap was lowered from %s to the ceiling of %s.", text.Commas(turns), text.Count(f.Ceiling, "turn")))
		}
	}
	ceiling := f.Config.Limits.MaxBudgetUSD
	if r.BudgetUSD = cmp.Or(f.Ask.BudgetUSD, ceiling); ceiling > 0 && r.BudgetUSD > ceiling {
		lowered = append(lowered, fmt.Sprintf("The budget was lowered from $%.2f to the ceiling of $%.2f.", r.BudgetUSD, ceiling))
		r.BudgetUSD = ceiling
	}
	return r, lowered
}

func roughly(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return text.Count(int(d.Hours()/24), "day")
	case d >= 2*time.Hour:
		return text.Count(int(d.Hours()), "hour")
	}
	return text.Count(int(d.Minutes()), "minute")
}
