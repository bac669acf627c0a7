package action

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs/transcript"
)

// record judges the attempt that has just ended, adds it to the ledger, and sets
// up the follow-up step if one is due.
func (s *step) record(interruptible context.Context) error {
	ctx := context.WithoutCancel(interruptible) // a cancel ends only the pause before a retry
	if word := s.GetInput("result"); word != "" {
		result, err := decode[job.Result]("result", word)
		if err == nil && result.Run != nil {
			s.afterRun(ctx).Append(ctx, *result.Run)
		}
		return err
	}
	if capped := s.capped(); capped != nil {
		s.recordCapped(ctx, *capped)
		return nil
	}

	st, err := s.loadState()
	if err != nil {
		return err
	}
	st, verdict, err := s.afterRun(ctx).Record(ctx, st, s.GetInput("execution_file"), s.saveState)
	s.showVerdict(verdict)
	if verdict.ExtraTurns > 0 {
		s.agentOutputs(st.FollowUp(verdict))
	}
	if err != nil || !st.Prepared {
		return err // a workflow of the user's own may have no follow-up to wait for
	}
	return github.Wait(interruptible, verdict.RetryAfter)
}

func (s *step) recordCapped(ctx context.Context, c job.Capped) {
	path := cmp.Or(s.GetInput("execution_file"), s.usualExecutionFile())
	status := s.Getenv("SCOPEFIT_JOB_STATUS")
	red := status == "failure" || status == "cancelled"
	switch {
	case c.Wrote(path):
		runner := s.afterRun(ctx)
		verdict := runner.RecordCapped(ctx, c, path)
		s.showVerdict(verdict)
		if run := verdict.Run; run.Outcome == agent.MaxTurns && run.MaxTurns > 0 {
			cutOff := policy.CutOff(run, c.Sized, runner.Config)
			s.annotate("error", cutOff.Cause+" "+cutOff.Remedy, map[string]string{"title": "scopefit"})
		} else if why := verdict.Undelivered(); !why.IsZero() && run.Mode == agent.Review && !red {
			message := "This job is green, but the review did not happen: " + why.Cause + " " + why.Remedy
			s.annotate("error", message, map[string]string{"title": "scopefit"})
		}
	case red:
		s.showVerdict(s.afterRun(ctx).RecordCapped(ctx, c, ""))
	default:
		s.summary("scopefit: the agent's step ran no agent, so there is no run to record.")
		s.output("next", "done")
		s.output("extra_turns", "0")
	}
}

func (s *step) showVerdict(verdict transcript.Verdict) {
	if line, err := verdict.Run.LogLine(); err == nil { // else appending it has the error too
		fmt.Fprint(s.out, line)
	}
	s.summary(verdict.Summary().Markdown())
	s.output("outcome", string(verdict.Run.Outcome))
	s.output("next", string(verdict.Run.Next))
	s.output("extra_turns", strconv.Itoa(verdict.ExtraTurns))
	s.output("session_id", verdict.SessionID)
}
