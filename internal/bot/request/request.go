// Package request says what counts as one request for a run, whether it may
// start, and what is remembered of it afterwards.
//
// The JSON forms of [Request] and [Notes] are what the server stores, so a key
// keeps its name and meaning from one release to the next.
package request

import (
	"cmp"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// A State is where a request stands.
type State string

// A request that is admitted goes from Waiting through Sending and Started to
// Finished. Sending is stored before the dispatch goes out, so that after a
// crash the run is looked for, not started again.
const (
	Waiting          State = "waiting"
	Sending          State = "sending"
	Started          State = "started"
	Finished         State = "finished"
	Untracked        State = "untracked" // dispatched, to a workflow whose runs cannot be told apart
	Unsure           State = "unsure"    // as Untracked, and GitHub's reply was lost
	Failed           State = "failed"    // admitted, but the run could not be started
	Stopped          State = "stopped"   // by a person, before it started
	Refused          State = "refused"
	HandledElsewhere State = "ceded"    // left, without a word, to another workflow that answers it
	Held             State = "held"     // until /scopefit run
	Released         State = "released" // a later request took over its text
	Splitting        State = "splitting"
	Split            State = "split"       // into sub-issues
	RunningAll       State = "running all" // its [Plan] is under way
	RanAll           State = "ran all"
)

// Live reports whether a run is under way or about to be.
func (s State) Live() bool { return s == Waiting || s == Sending || s == Started }

// Pending reports whether the request has yet to be moved on, with nothing more asked of anyone.
func (s State) Pending() bool { return s.Live() || s == Splitting || s == RunningAll }

// Counted reports whether the request counts towards the limits.
func (s State) Counted() bool { return s.Live() || s == Finished || s == Untracked || s == Unsure }

// A Request is one person's ask for one run, and what became of it.
type Request struct {
	Ref        event.Ref `json:"ref"`
	Key        string    `json:"key"` // the same for every delivery of this ask; unique within Ref
	ID         string    `json:"id"`  // see [NewID]
	Requester  string    `json:"requester"`
	URL        string    `json:"url,omitempty"` // of the comment that asked
	Asked      Moment    `json:"asked"`
	AdmittedAt time.Time `json:"admitted_at"`

	// Of the event that asked.
	Installation int64  `json:"installation,omitempty"`
	Event        string `json:"event,omitempty"`
	Action       string `json:"action,omitempty"`

	State     State        `json:"state"`
	Reason    text.Problem `json:"reason,omitzero"`
	Announced bool         `json:"announced,omitempty"` // the requester has been notified of this state
	Resumes   string       `json:"resumes,omitempty"`   // key of the held request whose text this one runs
	StoppedBy string       `json:"stopped_by,omitempty"`
	AskedBack bool         `json:"asked_back,omitempty"` // it was held because its meaning was in doubt; see [Ask.Confirms]

	// Limits is what the run may use. Given is the part of it that a person
	// chose, before any ceiling, and Size is what the work alone calls for.
	agent.Limits
	Given agent.Limits `json:"given,omitzero"`
	Size  Size         `json:"size,omitzero"`
	Arm   agent.Arm    `json:"arm,omitempty"`

	Breakdown bool `json:"breakdown,omitempty"` // the agent is to cut the issue up, not to implement it

	// The text as it stood at the event. Issue is dropped once it is not needed.
	Ask     string       `json:"ask,omitempty"`
	Issue   *event.Issue `json:"issue,omitempty"`
	HeadSHA string       `json:"head_sha,omitempty"`
	Fork    bool         `json:"fork,omitempty"`

	IssueState IssueState `json:"standing,omitzero"`

	Children []int `json:"children,omitempty"` // the sub-issues that it was split into, or that its plan found
	Parent   int   `json:"parent,omitempty"`   // the new issue that they are under, if a pull request was split

	Plan *Plan `json:"plan,omitempty"` // set for "/scopefit run all"
	Part Part  `json:"part,omitzero"`

	Dispatch Dispatch  `json:"dispatch,omitzero"`
	Run      event.Run `json:"run,omitzero"`
	Result   *Result   `json:"result,omitempty"`
	Earlier  []Result  `json:"earlier,omitempty"` // of the attempts before a re-run, which were paid for too
}

// Results lists what each recorded attempt at r's run came to, oldest first.
func (r Request) Results() []Result {
	if r.Result == nil {
		return r.Earlier
	}
	return append(slices.Clip(r.Earlier), *r.Result)
}

// With returns r in a new state, of which nobody has yet been notified. The
// issue's text goes once no run can need it.
func (r Request) With(state State, reason text.Problem) Request {
	r.State, r.Reason, r.Announced = state, reason, false
	if state != Waiting && state != Sending && state != Held && state != Splitting {
		r.Issue = nil
	}
	return r
}

// Abandoned returns r as it is kept once its repository is out of reach: ended, and without anyone's text.
func (r Request) Abandoned() Request {
	reason := text.Problem{Cause: "scopefit lost its access to the repository."}
	switch {
	case r.State == Sending, r.State == Started:
		r = r.With(Untracked, reason)
	case r.State.Pending(), r.State == Held:
		r = r.With(Failed, reason)
	}
	r.Ask, r.Issue, r.Size.Proposal = "", nil, ""
	r.Part.Earlier = nil
	if r.Plan != nil {
		r.Plan = &Plan{}
	}
	return r
}

// Shown is the request's size with the cap that its run gets.
func (r Request) Shown() Size {
	size := r.Size
	size.MaxTurns = cmp.Or(r.MaxTurns, size.MaxTurns)
	return size
}

// Succeeded reports whether the request's run is known to have done its work.
func (r Request) Succeeded() bool {
	if r.Result != nil {
		return r.Result.Outcome == agent.Success
	}
	return r.State == Finished && r.Run.Conclusion == "success"
}

// NeedsPerson reports whether the request goes no further unless someone acts.
func (r Request) NeedsPerson() bool {
	if r.State == Finished {
		return !r.Succeeded() && !r.WasStopped()
	}
	return r.Reason.Remedy != ""
}

// FailedToStart reports whether the request was in order, but its run did not start, or
// may not have, and a person must ask again.
func (r Request) FailedToStart() bool {
	return (r.State == Failed || r.State == Unsure) && r.NeedsPerson()
}

// Why a request that was in order when it was made does not start. Neither needs anyone's attention.
var (
	ClosedSince = text.Problem{Cause: "The issue or pull request was closed after the request was made."}
	AccessLost  = text.Problem{Cause: "The person who asked no longer has write access."}
)

// A Size is the part of a sizing result that people are shown.
type Size struct {
	Mode       agent.Mode `json:"mode"`
	MaxTurns   int        `json:"max_turns"`
	Oversize   bool       `json:"oversize,omitempty"`
	Overruled  bool       `json:"overruled,omitempty"` // a person set Oversize, against our own verdict
	Complexity int        `json:"complexity,omitempty"`
	Reasons    []string   `json:"reasons,omitempty"`
	Proposal   string     `json:"proposal,omitempty"` // how to cut an oversized issue, as Markdown
}

// A Dispatch records the attempts to start a request's run.
type Dispatch struct {
	Workflow  string    `json:"workflow"`        // file name
	Named     bool      `json:"named,omitempty"` // its runs have the request's ID in their name
	Sends     int       `json:"sends"`
	FirstSent time.Time `json:"first_sent"`
	LookUntil time.Time `json:"look_until,omitzero"` // when to stop looking for the run
}

// A Result is what the ledger says of a finished run. The agent could have
// written it, so it is shown to people and decides nothing.
type Result struct {
	Outcome  agent.Outcome `json:"outcome"`
	Model    string        `json:"model,omitempty"`
	Turns    int           `json:"turns"`
	MaxTurns int           `json:"max_turns"` // with any extension
	Tokens   int           `json:"tokens,omitempty"`
	CostUSD  *float64      `json:"cost_usd,omitempty"` // nil when unknown
	Branch   string        `json:"branch,omitempty"`
	Findings []string      `json:"findings,omitempty"`
}

// ResultOf is the part of a recorded run that the status comment shows.
func ResultOf(run runs.Run) *Result {
	result := &Result{
		Outcome: run.Outcome, Model: run.Model, Turns: run.Turns, MaxTurns: run.MaxTurns,
		Tokens: int(runs.SumTokens(run.Tokens).Total()), CostUSD: run.CostUSD, Branch: run.Branch,
	}
	for _, finding := range run.Findings {
		result.Findings = append(result.Findings, finding.String())
	}
	return result
}

// Measured is false for a run that was cut off before it left any figures.
func (r Result) Measured() bool { return r.Outcome != agent.Incomplete || r.Turns > 0 }

// A Moment orders events. GitHub's times are whole seconds, so the id of the
// comment, where there is one, breaks ties.
type Moment struct {
	At      time.Time `json:"at"`
	Comment int64     `json:"comment,omitempty"`
}

// Before reports whether m came before other.
func (m Moment) Before(other Moment) bool {
	return m.At.Before(other.At) || m.At.Equal(other.At) && m.Comment < other.Comment
}
