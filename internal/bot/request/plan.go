package request

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

// WorkBranchPrefix begins the name of every [WorkBranch].
const WorkBranchPrefix = "scopefit/issue-"

// WorkBranch is where the runs on an issue put their work.
func WorkBranch(issue int) string { return WorkBranchPrefix + strconv.Itoa(issue) }

// A Plan is what a request made by "/scopefit run all" has in place of a run: where each sub-issue stands.
// The request's Given limits are for each run, except the budget, which is for all of them together.
type Plan struct {
	Steps []Step   `json:"steps,omitempty"`
	Told  []string `json:"told,omitempty"` // the pauses that people have been notified of
}

// A Step is one sub-issue of a plan.
type Step struct {
	Issue   string       `json:"issue"` // "#12", or "owner/name#12" in another repository
	Title   string       `json:"title,omitempty"`
	Stage   Stage        `json:"stage"`
	Reason  text.Problem `json:"reason,omitzero"` // what it waits for; with a remedy if it is paused
	Pull    int          `json:"pull,omitempty"`
	Run     event.Run    `json:"run,omitzero"` // its latest
	CostUSD float64      `json:"cost_usd,omitempty"`
	Partial bool         `json:"partial,omitempty"` // some run's cost is not known, or not yet
}

// A Stage is where a [Step] stands, in the words that people are shown.
type Stage string

// The stages.
const (
	StepWaiting  Stage = "waiting"
	StepReady    Stage = "starting"
	StepRunning  Stage = "running"
	StepInReview Stage = "in review"
	StepPaused   Stage = "paused"
	StepDone     Stage = "done"
	StepDropped  Stage = "not planned"
)

// Closed reports whether the step needs nothing more.
func (s Stage) Closed() bool { return s == StepDone || s == StepDropped }

// A Part says of a request on a sub-issue that its parent's plan made it.
type Part struct {
	Parent  int         `json:"parent"`
	Earlier []Delivered `json:"earlier,omitempty"`
}

// Delivered is the work of an earlier sub-issue. Its title and files are other people's text.
type Delivered struct {
	SubIssue
	Pull  int      `json:"pull,omitempty"`
	Files []string `json:"files,omitempty"` // the first few that the pull request changed
}

// NewPlan returns the request that "/scopefit run all" makes, not yet decided. The limits of
// an unfinished plan carry over, so that going on after a pause does not lift its budget.
func NewPlan(e event.Event, ask Ask, thread Thread, now time.Time) Request {
	r := New(e, ask, Thread{}, now)
	r.Plan = &Plan{}
	for _, earlier := range slices.Backward(thread.Requests) {
		if earlier.Plan == nil || earlier.State == Refused || !earlier.Asked.Before(r.Asked) {
			continue
		}
		if earlier.State != RanAll {
			r.Given = r.Given.Over(earlier.Given)
			r.Ask = cmp.Or(r.Ask, earlier.Ask)
		}
		break
	}
	return r
}

// PlanMistake says why "/scopefit run all" cannot be obeyed as it was written, if so.
func (a Ask) PlanMistake() text.Problem {
	switch {
	case !a.Mistake.IsZero():
		return a.Mistake
	case !a.Doubt.IsZero():
		return text.Problem{
			Cause:  "Some of the comment may be a limit, but it could not be read as one.",
			Remedy: "Write limits straight after the command, like `/scopefit run all budget=20`.",
		}
	case a.Given.Mode.ReadOnly():
		return text.Problem{
			Cause:  "`/scopefit run all` implements the sub-issues, so it takes no other mode.",
			Remedy: "Leave `mode` out, or ask on one sub-issue.",
		}
	}
	return text.Problem{}
}

// PartAsk is what a plan asks of each of its sub-issues. It bears the time of the plan's
// comment, so that any stop since then covers it, and no later comment reaches its prompt.
func (r Request) PartAsk(earlier []Delivered) Ask {
	given := r.Given
	given.Mode = agent.Implement
	given.BudgetUSD = 0
	return Ask{
		Command: Command{Verb: VerbRunAll, Given: given}, Source: ByCommand,
		Key: "all-" + r.Key, At: r.Asked, Text: r.Ask,
		Part: Part{Parent: r.Ref.Number, Earlier: earlier},
	}
}

// ForPlan rewords a remedy that was written for a single run.
func ForPlan(p text.Problem) text.Problem {
	p.Remedy = strings.ReplaceAll(p.Remedy, "`/scopefit run`", "`/scopefit run all`")
	return p
}

// suggestions tell somebody who asks for a whole parent in one run of the other way.
func (r Request) suggestions() []string {
	if r.IssueState.SubIssues == 0 || r.Mode != agent.Implement {
		return nil
	}
	return []string{"This issue has " + text.Count(r.IssueState.SubIssues, "open sub-issue") +
		". `/scopefit run all` gives each a run of its own, in order."}
}
