package action

import (
	"context"
	"errors"

	"github.com/scopefit/scopefit/internal/job"
)

// deliver ends the agent's job, however the agent did: it saves the work, tells
// the person who asked, and gives the job the last attempt's result.
func (s *step) deliver(ctx context.Context) error {
	if word := s.GetInput("result"); word != "" {
		result, err := decode[job.Result]("result", word)
		if err != nil {
			return err
		}
		delivery, err := s.afterRun(ctx).DeliverHandover(ctx, result)
		s.summary(delivery.Markdown())
		return err
	}
	st, err := s.loadState()
	if err != nil {
		return err
	}
	if st.Ticket.Ref.Number == 0 {
		return usagef("deliver does not know the issue; set its input request, or dispatch the workflow with an input issue")
	}
	runner := s.afterRun(ctx)
	st = runner.End(ctx, st, s.GetInput("execution_file"), s.GetInput("request") != "")
	if st.HandsOver() {
		s.output("result", encode(st.Handover()))
		return verdict(st.Result)
	}
	delivery, err := runner.Deliver(ctx, st)
	s.summary(delivery.Markdown())
	s.output("branch", delivery.Saved.Branch)
	s.output("pull_request_url", delivery.Saved.PullURL)
	return errors.Join(err, verdict(st.Result))
}

// verdict is the job's result. The first agent step cannot give it, since it must not stop the steps after it.
func verdict(res job.Result) error {
	if err := res.Failure(); err != nil {
		return VerdictError{err}
	}
	return nil
}
