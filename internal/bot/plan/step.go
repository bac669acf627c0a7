package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/text"
)

const (
	longestTitle = 80
	runAllAgain  = "comment `/scopefit run all` here"
)

// step says where a sub-issue stands by itself, whatever room and money there is.
func (s SubIssue) step(asked request.Moment) request.Step {
	step := request.Step{Issue: s.Name(), Title: text.Truncate(s.Title, longestTitle), Pull: s.Pull.Number}
	latest, _ := s.latestAttempt()
	step.Run = latest.Run
	for _, r := range s.Requests {
		known, unknown := costOf(r)
		step.CostUSD += known
		step.Partial = step.Partial || unknown > 0
	}
	step.Stage, step.Reason = s.stage(asked)
	return step
}

// latestAttempt is the last request that was to implement the sub-issue, made by a plan or by a person.
func (s SubIssue) latestAttempt() (_ request.Request, found bool) {
	for _, r := range slices.Backward(s.Requests) {
		if r.Part.Parent != 0 || r.State.Counted() && !r.Mode.ReadOnly() {
			return r, true
		}
	}
	return request.Request{}, false
}

func (s SubIssue) stage(asked request.Moment) (request.Stage, text.Problem) {
	name := s.Name()
	switch {
	case s.ClosedBy != "":
		return hold(s.closedByOutsider())
	case request.Thread{Requests: s.Requests}.Live():
		return request.StepRunning, text.Problem{Cause: "Its run is under way."}
	case s.Dropped:
		return request.StepDropped, text.Problem{}
	case s.Closed:
		return request.StepDone, text.Problem{}
	case s.Elsewhere != "":
		return paused(name+" is in another repository, so it cannot be run from here.",
			"Get it done there, then "+runAllAgain+".")
	case request.Thread{Requests: s.Requests}.RunsAll():
		return request.StepRunning, text.Problem{Cause: "Its own sub-issues are being run."}
	case s.SubIssues > 0:
		return paused(name+" has open sub-issues of its own.", "Comment `/scopefit run all` on "+name+".")
	}
	if stage, reason := s.afterAttempt(asked); stage != request.StepReady {
		return stage, reason
	}
	switch {
	case s.Added:
		return paused(name+" was added after the plan was started.", "Read it, then "+runAllAgain+".")
	case s.EditedBy != "":
		return paused(fmt.Sprintf("%s was edited by %s, who has no write access.", name, s.EditedBy),
			"Read it, then "+runAllAgain+".")
	}
	return s.behindBlockers()
}

// afterAttempt goes by the work so far. One comment tries each sub-issue once,
// and a new one tries again those that had been stopped or gone wrong by then.
func (s SubIssue) afterAttempt(asked request.Moment) (request.Stage, text.Problem) {
	latest, tried := s.latestAttempt()
	current := tried && !latest.Asked.Before(asked)
	endedSince := latest.StoppedBy == "" && latest.Run.EndedAt.After(asked.At)
	fellShort := tried && !latest.Succeeded() && latest.State != request.Untracked
	inReview := func(format string, args ...any) (request.Stage, text.Problem) {
		return request.StepInReview, text.Problem{Cause: fmt.Sprintf(format, args...)}
	}
	switch pull := s.Pull; {
	case fellShort && (current || endedSince):
		return hold(failure(s.Name(), latest))
	case fellShort:
	case pull.Number != 0 && !pull.Closed:
		return inReview("It waits for #%d to be merged.", pull.Number)
	case pull.Merged:
		return inReview("#%d is merged, and it waits to be closed.", pull.Number)
	case pull.Closed && (current || pull.UpdatedAt.After(asked.At)):
		return paused(fmt.Sprintf("The pull request of %s was closed without being merged.", s.Name()),
			fmt.Sprintf("Reopen #%d, close %s, or %s to try again.", pull.Number, s.Name(), runAllAgain))
	case tried && pull.Number == 0:
		return inReview("It has had its run and has no pull request, so it waits to be closed.")
	}
	return request.StepReady, text.Problem{}
}

// failure says how a sub-issue's request fell short, and how to go on.
func failure(name string, r request.Request) text.Problem {
	again := text.Problem{Remedy: "To try again, " + runAllAgain + "."}
	var outcome agent.Outcome
	if r.Result != nil {
		outcome = r.Result.Outcome
	}
	switch {
	case r.StoppedBy != "":
		again.Cause = fmt.Sprintf("The run of %s was stopped by %s.", name, r.StoppedBy)
	case r.State != request.Finished:
		if r.Reason.Remedy != "" {
			again.Remedy = request.ForPlan(r.Reason).Remedy
		}
		again.Cause = fmt.Sprintf("%s did not start. %s.", name, strings.TrimSuffix(r.Reason.Cause, "."))
	case outcome == agent.MaxTurns:
		again.Cause = fmt.Sprintf("The run of %s reached its cap.", name)
		again.Remedy = "To carry on, " + runAllAgain + ", with `turns=N` for a higher cap."
	case outcome == agent.MaxBudget:
		again.Cause = fmt.Sprintf("The run of %s spent its budget.", name)
		again.Remedy = "To carry on, " + runAllAgain + ", with `budget=USD` for a higher total."
	default:
		again.Cause = fmt.Sprintf("The run of %s did not finish.", name)
		again.Remedy = "See its log. " + again.Remedy
	}
	return again
}

func (s SubIssue) behindBlockers() (request.Stage, text.Problem) {
	const orGoOn = ", or comment `/scopefit run` on a sub-issue to run it all the same."
	if len(s.Blockers) > MaxBlockers {
		return paused(fmt.Sprintf("%s is blocked by more than %d issues, which is too many to check.", s.Name(), MaxBlockers),
			"Remove some of them and "+runAllAgain+orGoOn)
	}
	var open []string
	for _, blocker := range s.Blockers {
		switch name := blocker.Name(); {
		case blocker.ClosedBy != "":
			return hold(blocker.closedByOutsider())
		case blocker.Dropped && blocker.IsPull:
			return paused(name+" was closed without being merged, so what depends on it cannot start.", "Reopen it"+orGoOn)
		case blocker.Dropped:
			return paused(name+" was closed as not planned, so what depends on it cannot start.",
				"Reopen it, remove the dependency and "+runAllAgain+orGoOn)
		case !blocker.Closed && blocker.IsPull:
			open = append(open, name+" to be merged")
		case !blocker.Closed:
			open = append(open, name)
		}
	}
	if len(open) > 0 {
		return waiting("It waits for %s.", text.List(open, "and"))
	}
	return request.StepReady, text.Problem{}
}

func (i Issue) closedByOutsider() text.Problem {
	return text.Problem{
		Cause:  fmt.Sprintf("%s was closed by %s, who is not known to have write access.", i.Name(), i.ClosedBy),
		Remedy: "Reopen it, or " + runAllAgain + " if it is rightly closed.",
	}
}

func paused(cause, remedy string) (request.Stage, text.Problem) {
	return hold(text.Problem{Cause: cause, Remedy: remedy})
}
