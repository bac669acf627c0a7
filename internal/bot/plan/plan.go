// Package plan decides what "/scopefit run all" does next.
//
// The plan itself is on GitHub, where people can edit it: a parent's sub-issues, in their order, and the
// "blocked by" links between them. [Decide] looks at all of it afresh each time, together with the requests
// that each sub-issue has had, and says which to start and what each of the others waits for. It depends
// on no event, so one that is lost, late or repeated can only change when something happens.
package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

// Lifetime is how long one comment can start runs. A server keeps its requests for longer than this.
const Lifetime = 30 * 24 * time.Hour

// Facts are all that [Decide] goes by.
type Facts struct {
	Asked     request.Moment // when the plan's comment was made
	BudgetUSD float64        // for all the sub-issues' runs together; 0 for none
	Parallel  int
	SubIssues []SubIssue        // in GitHub's order
	Removed   []request.Request // of former sub-issues, which still count towards the budget
}

// An Issue is a sub-issue, or an issue or pull request that blocks one.
type Issue struct {
	event.Issue
	// ClosedBy names whoever has closed it since the plan's comment, unless they have write access.
	ClosedBy string
}

// Name is how a comment refers to the issue.
func (i Issue) Name() string { return fmt.Sprintf("%s#%d", i.Elsewhere, i.Number) }

// A SubIssue is one of the parent's children.
type SubIssue struct {
	Issue
	Blockers []Issue // open or closed; needed only while it is open
	Requests []request.Request
	Pull     event.Pull // the latest from its work branch; zero if there is none

	// What has happened to it since the plan's comment.
	Added    bool
	EditedBy string // somebody without write access
}

// MaxBlockers is how many issues one sub-issue may wait for. GitHub allows as many links.
const MaxBlockers = 50

// A Decision is where a plan stands.
type Decision struct {
	Steps []request.Step // one for each sub-issue
	// Next is the index of the sub-issue to start now, or -1. Decide again once it has its request.
	Next      int
	BudgetUSD float64 // the most that its run may spend; 0 if the plan has no budget
}

// Finished reports whether every sub-issue is closed and has no run going.
func (d Decision) Finished() bool {
	return !slices.ContainsFunc(d.Steps, func(s request.Step) bool { return !s.Stage.Closed() })
}

// Decide says which sub-issue starts next, and gives every other open one its reason for waiting.
func Decide(f Facts) Decision {
	d := Decision{Next: -1}
	var busy []string
	for _, sub := range f.SubIssues {
		step := sub.step(f.Asked)
		// An outsider's closing must not make room for the next one either.
		if step.Stage == request.StepRunning || step.Stage == request.StepInReview || sub.ClosedBy != "" {
			busy = append(busy, step.Issue)
		}
		d.Steps = append(d.Steps, step)
	}
	pauseCycles(f.SubIssues, d.Steps)
	first := slices.IndexFunc(d.Steps, isReady)
	if first < 0 {
		return d
	}

	behind := busy
	if room := f.Parallel - len(busy); room > 0 {
		ready := len(slices.DeleteFunc(slices.Clone(d.Steps), func(s request.Step) bool { return !isReady(s) }))
		share, shortfall := f.share(min(room, ready))
		switch step := &d.Steps[first]; {
		case shortfall.IsZero():
			d.Next = first
			d.BudgetUSD = share
		default:
			step.Stage, step.Reason = hold(shortfall)
		}
		behind = []string{d.Steps[first].Issue}
	}
	for i := range d.Steps {
		if step := &d.Steps[i]; isReady(*step) && i != d.Next {
			step.Stage, step.Reason = waiting("Its turn comes after %s.", text.List(behind, "or"))
		}
	}
	return d
}

func isReady(s request.Step) bool { return s.Stage == request.StepReady }

// hold gives the stage of a step that cannot start: paused if a person has to act, and otherwise waiting.
func hold(reason text.Problem) (request.Stage, text.Problem) {
	if reason.Remedy != "" {
		return request.StepPaused, reason
	}
	return request.StepWaiting, reason
}

func waiting(format string, args ...any) (request.Stage, text.Problem) {
	return hold(text.Problem{Cause: fmt.Sprintf(format, args...)})
}
