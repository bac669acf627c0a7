// Package job is all that happens around an agent's step in a workflow job.
//
// A job comes in two kinds. In the first, the workflow is the user's own and has
// decided to run the agent. [Cap] sets the step's limits or skips it, and
// [Runner.RecordCapped] records how it went:
//
//	Cap ─► agent ─► RecordCapped
//
// In the second, the bot has admitted a request and passed it on as a [Ticket].
// [Runner.Prepare] checks out the right branch and writes the agent's arguments.
// [Runner.Record] judges each attempt, and says whether to extend or retry it.
// However the run ends, [Runner.Deliver] pushes the work, opens a pull request
// and posts the answer:
//
//	Prepare ─► agent ─► Record ─► (agent again ─► Record) ─► Deliver
//
// Each step is a process of its own, so the steps share a [State] through a file.
// The job of a read-only run has no token that can write: it hands its [Result]
// over to a later job. Tickets and results pass between jobs as JSON, so a key
// keeps its name and meaning from one release to the next.
//
// "Tag mode" is claude-code-action with no prompt of ours. It then writes the
// prompt, makes the branch and keeps a comment by itself.
package job

import (
	"errors"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// A Ticket is an admitted request, on its way to the agent's job. Its Ask is
// set only if the event does not hold all that was asked.
type Ticket struct {
	request.Request
	// Task is the agent's prompt. It is empty for tag mode, which writes its own.
	Task string `json:"task,omitempty"`
	// Standby is the Task to use if the pull request has moved on by the time
	// that the job has its turn, since tag mode then refuses to run.
	Standby    string `json:"standby,omitempty"`
	Dispatched bool   `json:"dispatched,omitempty"`
}

// A Result is how a run stood after its last attempt.
type Result struct {
	Ticket     Ticket    `json:"ticket"`
	Run        *runs.Run `json:"entry,omitempty"`  // nil if the agent was never started
	Answer     string    `json:"answer,omitempty"` // empty if claude-code-action has posted it
	AllowTools []string  `json:"allow_tools,omitempty"`
	Obstacle   string    `json:"obstacle,omitempty"` // what kept the agent from starting
	Cancelled  bool      `json:"cancelled,omitempty"`
}

// State is what the steps of the agent's job tell each other.
type State struct {
	Result
	Prepared bool   `json:"prepared,omitempty"`
	Work     *Work  `json:"work,omitempty"`
	Launch   Launch `json:"launch"`
	MaxTurns int    `json:"max_turns"` // of the attempt that is next, or under way
	// Tokens are the run's so far, under the names that the next attempt will report. They never leave the job.
	Tokens map[string]runs.Tokens `json:"tokens,omitempty"`
}

// NewState is the state of a job before its first attempt.
func NewState(t Ticket) State { return State{Result: Result{Ticket: t}, MaxTurns: t.MaxTurns} }

// HandsOver reports whether the job's token cannot write, so that a later job must.
func (st State) HandsOver() bool { return st.Prepared && st.Ticket.Mode.ReadOnly() }

// Handover is the result for that later job, less the texts that it has no use for.
func (st State) Handover() Result {
	st.Ticket.Task, st.Ticket.Standby, st.Ticket.Ask = "", "", ""
	st.Ticket.Model = agent.PublicModel(st.Ticket.Model) // without a request, it may come from the step's input
	st.Ticket.Given.Model = agent.PublicModel(st.Ticket.Given.Model)
	return st.Result
}

// Delivery is what the person who asked is told.
func (res Result) Delivery(saved Saved, phrase string) Delivery {
	return Delivery{Result: res, Request: res.finished(saved), Saved: saved, Phrase: phrase}
}

// finished is the request as the server would store it after the run.
func (res Result) finished(saved Saved) request.Request {
	r := res.Ticket.With(request.Finished, text.Problem{})
	r.Run.Status, r.Run.Conclusion = "completed", "failure"
	if res.Run != nil {
		r.Result = request.ResultOf(*res.Run)
		r.Result.Branch = saved.Branch
	}
	switch {
	case r.Succeeded():
		r.Run.Conclusion = "success"
	case res.Cancelled:
		r.Run.Conclusion = "cancelled"
	case res.Run != nil:
		r.Result.Findings = append([]string{res.Run.Reason}, r.Result.Findings...)
	}
	return r
}

// Failure says why the run did not succeed, or is nil.
func (res Result) Failure() error {
	switch {
	case res.Run == nil:
		return errors.New("the agent did not start")
	case res.Run.Outcome != agent.Success:
		return errors.New("the agent did not finish: " + res.Run.Reason)
	}
	return nil
}
