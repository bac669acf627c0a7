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
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// New returns the request that an ask makes, not yet sized or decided.
//
// "/scopefit run" takes over the latest held request. With none held and no
// words of its own, it asks again for the last thing that did not succeed, and
// failing that for the issue itself. What was given then carries over, unless
// the new comment gives another value. So it does with [Ask.Repeats].
func New(e event.Event, ask Ask, thread Thread, now time.Time) Request {
	r := Request{
		Ref: e.Ref(), Key: ask.Key, Requester: e.Sender.Login,
		Asked: ask.At, AdmittedAt: now, Ask: ask.Text, Given: ask.Given, Issue: &e.Issue,
		IssueState:   IssueState{Closed: e.Issue.Closed, Blockers: e.Issue.Blockers, SubIssues: e.Issue.SubIssues},
		Installation: e.Installation, Event: e.Name, Action: e.Action, Part: ask.Part,
	}
	r.Asked.At = cmp.Or(r.Asked.At, now)
	if e.Comment != nil {
		r.URL = e.Comment.URL
	}
	if e.Pull != nil {
		r.HeadSHA, r.Fork = e.Pull.HeadSHA, e.Pull.Fork
	}
	if earlier, found := TakenUp(ask, thread); found {
		r.Ask = strings.TrimSpace(earlier.Ask + "\n\n" + ask.Text)
		kept := earlier.Given.Over(agent.Limits{Mode: earlier.Mode})
		if ask.Stance == sizing.Amends { // its own words say what it is
			kept.Mode = ""
		}
		r.Given = ask.Given.Over(kept)
		r.Breakdown = earlier.Breakdown && ask.Given.Mode == "" && kept.Mode != ""
		if ask.asChange() && earlier.Mode.ReadOnly() {
			r.Ask += "\n\nThis time, carry it out as a change."
		}
		if earlier.State == Held {
			r.Resumes, r.Issue = earlier.Key, cmp.Or(earlier.Issue, r.Issue)
		}
	}
	r.ID = NewID(r.Ref, r.Key, r.Given.MaxTurns > 0)
	return r
}

// TakenUp finds the request that an ask releases or repeats.
func TakenUp(ask Ask, thread Thread) (earlier Request, found bool) {
	// A delivery can be late, and nobody can have meant a request that was made after their own.
	thread.Requests = slices.DeleteFunc(slices.Clone(thread.Requests), func(r Request) bool { return ask.At.Before(r.Asked) })
	if n := len(thread.Requests); n > 0 && ask.Confirms() && thread.Requests[n-1].State == Held {
		return thread.Requests[n-1], true
	}
	// What was asked back and not confirmed may never have been a request.
	thread.Requests = slices.DeleteFunc(thread.Requests, func(r Request) bool { return r.AskedBack || r.Plan != nil })
	if !ask.Resumes() || len(thread.Requests) == 0 {
		return Request{}, false
	}
	last := thread.Requests[len(thread.Requests)-1]
	repeats := ask.Text == "" && last.unsuccessful()
	// The person chose a breakdown over running what is held.
	if ask.again() || ask.asChange() && last.Mode.ReadOnly() && !last.Breakdown || repeats && last.Breakdown {
		return last, true
	}
	for _, r := range slices.Backward(thread.Requests) {
		if r.State == Held {
			return r, true
		}
	}
	return last, repeats
}

// Resumes reports whether the ask may take up an earlier request.
func (a Ask) Resumes() bool { return a.Verb == VerbRun && (a.Source == ByCommand || a.again()) }

// Confirms reports whether the ask is "/scopefit run" with no words of its own. That runs
// a request which was asked back, as long as no other has been made since.
func (a Ask) Confirms() bool { return a.Verb == VerbRun && a.Source == ByCommand && a.Text == "" }

// Repeats reports whether the ask may take up the last request even if that
// succeeded: "try again", or "/scopefit run mode=implement" after a read-only run.
func (a Ask) Repeats() bool { return a.Verb == VerbRun && (a.again() || a.asChange()) }

func (a Ask) again() bool    { return a.Stance == sizing.Repeats || a.Stance == sizing.Amends }
func (a Ask) asChange() bool { return a.Text == "" && a.Given.Mode == agent.Implement }

// Releases reports whether r has taken over a held request.
func (r Request) Releases(held Request) bool { return r.Resumes == held.Key && r.State != Refused }

func (r Request) unsuccessful() bool {
	return r.State == Refused || r.State == Failed || r.State == Unsure || r.Stopping() || r.State == Finished && !r.Succeeded()
}

// Facts are what [Decide] needs to know besides the request.
type Facts struct {
	Ask     Ask
	Thread  Thread
	Config  config.Config
	Lowered []string // the given limits that a ceiling cut, in words

	Skip        text.Problem // why the rules let no run start, if so
	BadConfig   text.Problem // why the config cannot be used, if so
	BadWorkflow text.Problem // why no run can be dispatched, if so

	Slices int // into how many the issue is to be cut; see [Splits]
}

// Splits reports whether a sized request is to be cut up, in place of being run.
func Splits(r Request, ask Ask, cfg config.Oversize, subIssue bool) bool {
	return ask.Verb == VerbSplit ||
		whenOversized(r, ask, cfg) == config.Split && r.Mode == agent.Implement && !r.Issue.IsPull && !subIssue
}

// whenOversized is what the config does with the request, if it is too big.
func whenOversized(r Request, ask Ask, cfg config.Oversize) config.OversizeAction {
	if !r.Size.Oversize || ask.Source == ByCommand || !ask.Doubt.IsZero() {
		return config.Dispatch // a person who types the command has chosen, and one who is asked back will
	}
	return cfg.Action
}

// Decide gives a request whose limits are set its first state, and the reason
// for any but Waiting. [Limit] has the last word.
func Decide(r Request, f Facts) Request {
	switch age, stop := r.AdmittedAt.Sub(r.Asked.At), f.Thread.Stop; {
	case !f.BadConfig.IsZero():
		return r.With(Refused, f.BadConfig)
	case !f.Ask.Mistake.IsZero():
		return r.With(Refused, f.Ask.Mistake)
	case age > f.Config.Limits.MaxRequestAge && r.Part.Parent == 0:
		return r.With(Refused, text.Problem{
			Cause:  fmt.Sprintf("The request reached scopefit %s after it was made, so it may no longer be wanted.", roughly(age)),
			Remedy: "Comment `/scopefit run` if it is.",
		})
	case r.Asked.Before(stop.At):
		r.StoppedBy = stop.By
		return r.With(Stopped, text.Problem{})
	case !f.Ask.Doubt.IsZero() && f.Ask.Verb == VerbRun:
		r.AskedBack = true
		return r.With(Held, f.Ask.Doubt)
	case (f.Ask.Source == ByLabel || f.Ask.Source == ByAssignee) && f.Ask.Key != KeyOpened && f.Thread.Live():
		r = r.With(Refused, text.Problem{Cause: "A run was already under way, so the label or assignment started no second one."})
		r.Announced = true // it needs nobody's attention
		return r
	case f.Slices > 0:
		return r.With(Splitting, text.Problem{})
	case f.Ask.Verb == VerbSplit && r.Issue.IsPull:
		return r.With(Refused, text.Problem{
			Cause:  "This pull request has no spec that needs to be split and can be cut.",
			Remedy: "Comment `/scopefit split` on an issue.",
		})
	case r.Breakdown && slices.ContainsFunc(f.Thread.Requests, func(e Request) bool { return e.Breakdown && e.State.Live() }):
		return r.With(Refused, text.Problem{Cause: "An agent is already working out the sub-issues, so no second one was started."})
	case !f.Skip.IsZero():
		return r.With(Refused, f.Skip)
	case r.Fork && !r.Mode.ReadOnly():
		return r.With(Refused, text.Problem{
			Cause:  "This pull request comes from a fork, whose code a run with write access must not touch.",
			Remedy: "Ask for a review or an answer instead, or push the commits to a branch of this repository.",
		})
	case !f.BadWorkflow.IsZero():
		return r.With(Refused, f.BadWorkflow)
	case whenOversized(r, f.Ask, f.Config.Oversize) == config.Hold:
		return r.With(Held, text.Problem{
			Cause:  strings.Join(append([]string{"It looks too big for one run."}, r.suggestions()...), " "),
			Remedy: "Comment `/scopefit run` to run it anyway, or `/scopefit split` to cut it up.",
		})
	}
	return r.With(Waiting, text.Problem{Cause: strings.Join(slices.Concat(f.Lowered, r.IssueState.Warnings(), r.suggestions()), " ")})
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
