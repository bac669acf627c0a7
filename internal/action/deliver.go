package action

import (
	"cmp"
	"context"
	"errors"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/report"
)

// deliver ends the agent's job, however the agent did: it saves the work, tells
// the person who asked, and gives the job the last attempt's result.
func (s *step) deliver(ctx context.Context) error {
	if word := s.GetInput("result"); word != "" {
		return s.deliverCarried(ctx, word)
	}
	st, err := s.loadState()
	if err != nil {
		return err
	}
	if st.Ticket.Ref.Number == 0 {
		return usagef("deliver does not know the issue; set its input request, or dispatch the workflow with an input issue")
	}
	cfg := s.configAfterRun(ctx)
	// With a request but no word from prepare, a set-up step has failed.
	neverStarted := st.Work == nil && (st.Prepared || s.GetInput("request") != "" && st.Run == nil && s.GetInput("execution_file") == "")
	if neverStarted {
		st.Prepared, st.Obstacle = true, cmp.Or(st.Obstacle, "a step before it failed")
	} else if st.Run == nil {
		st, _ = s.judge(ctx, st, cfg)
	}
	st.Cancelled = s.cancelled()
	if st.HandsOver() {
		s.output("result", encode(st.Handover()))
		return verdict(st.Result)
	}

	var saved report.Saved
	if !neverStarted {
		saved, err = s.save(ctx, st, cfg)
	}
	s.output("branch", saved.Branch)
	s.output("pull_request_url", saved.PullURL)
	return errors.Join(err, s.tell(ctx, st.Result, saved, cfg), verdict(st.Result))
}

// deliverCarried tells of a read-only run, whose own job had no token to do so with.
func (s *step) deliverCarried(ctx context.Context, word string) error {
	carried, err := decode[job.Result]("result", word)
	if err != nil {
		return err
	}
	carried.Ticket.Ref.Repo, carried.Ticket.Run = s.event.Repo, s.run
	return s.tell(ctx, carried, report.Saved{}, s.configAfterRun(ctx))
}

func (s *step) save(ctx context.Context, st job.State, cfg config.Config) (report.Saved, error) {
	if st.Ticket.Mode.ReadOnly() {
		return report.Saved{}, nil
	}
	courier := s.courier(st.Ticket)
	work, saved, err := courier.Save(ctx, s.github, st.Work, s.Getenv("GITHUB_SHA"))
	saved, refusal := courier.Propose(ctx, s.github, work, saved, cfg.Trigger.Phrase)
	s.warn("No pull request was opened", refusal)
	return saved, err
}

// tell posts the answer, and shows the run's end in the status comment where no server will.
func (s *step) tell(ctx context.Context, res job.Result, saved report.Saved, cfg config.Config) error {
	delivery := res.Delivery(saved, cfg.Trigger.Phrase)
	r := delivery.Request
	s.summary(delivery.Markdown())

	s.warn("The heading of claude-code-action's comment was not corrected", res.CorrectHeading(ctx, s.github, s.event.Comment))
	var replyErr error
	if res.Ticket.Dispatched || delivery.AddsToStatus() {
		replyErr = job.Reply(ctx, s.github, delivery)
	}
	if !res.Ticket.Dispatched || s.run.Actor.Is(github.ActionsLogin) {
		b := &bot.Bot{GitHub: s.github, Memory: s.runList(cfg).Ended(ctx, r.Ref), Log: s.log, Starter: bot.NextJob{}, Adjust: s.adjust}
		s.warn("The status comment was not updated", b.Announce(ctx, r))
	}
	return replyErr
}

// verdict is the job's result. The first agent step cannot give it, since it must not stop the steps after it.
func verdict(res job.Result) error {
	if err := res.Failure(); err != nil {
		return VerdictError{err}
	}
	return nil
}
