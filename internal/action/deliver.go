package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/deliver"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/report"
	"github.com/scopefit/scopefit/internal/request"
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
	neverStarted := st.Work == nil && (st.Prepared || s.GetInput("request") != "" && st.Entry == nil && s.GetInput("execution_file") == "")
	if neverStarted {
		st.Prepared, st.Obstacle = true, cmp.Or(st.Obstacle, "a step before it failed")
	} else if st.Entry == nil {
		s.judge(ctx, &st, cfg)
	}
	if st.Cancelled = s.cancelled(); st.handsOver() {
		st.Ticket.Task, st.Ticket.Standby, st.Ticket.Ask = "", "", ""
		s.output("result", encode(st.result))
		return st.verdict()
	}

	var saved report.Saved
	if !neverStarted {
		saved, err = s.save(ctx, st, cfg)
	}
	s.output("branch", saved.Branch)
	s.output("pull_request_url", saved.PullURL)
	return errors.Join(err, s.tell(ctx, st.result, saved, cfg), st.verdict())
}

// deliverCarried tells of a read-only run, whose own job had no token to do so with.
func (s *step) deliverCarried(ctx context.Context, word string) error {
	carried, err := decode[result]("result", word)
	if err != nil {
		return err
	}
	carried.Ticket.Ref.Repo, carried.Ticket.Run = s.event.Repo, s.run
	return s.tell(ctx, carried, report.Saved{}, s.configAfterRun(ctx))
}

func (s *step) save(ctx context.Context, st state, cfg config.Config) (saved report.Saved, err error) {
	if st.Ticket.Mode.ReadOnly() {
		return saved, nil
	}
	courier := s.courier(st.Ticket)
	var work deliver.Work
	if st.Work != nil {
		work = *st.Work
	} else {
		work, err = courier.Adopt(ctx, s.Getenv("GITHUB_SHA"))
	}
	if err == nil {
		saved, err = courier.Save(ctx, work)
	}
	if err != nil {
		if strings.Contains(err.Error(), "error: 403") { // git has no status for it but these words
			err = fmt.Errorf("the job needs `contents: write` (%w)", err)
		}
		saved.Failure = err.Error()
		err = fmt.Errorf("saving the work: %w", err)
	}
	saved, refusal := courier.Propose(ctx, work, saved, cfg.Trigger.Phrase)
	s.warn("No pull request was opened", refusal)
	return saved, err
}

// tell posts the answer, and shows the run's end in the status comment where no server will.
func (s *step) tell(ctx context.Context, res result, saved report.Saved, cfg config.Config) error {
	r := res.finished(saved)
	delivery := report.Delivery{
		Request: r, Entry: res.Entry, Answer: res.Answer, AllowTools: res.AllowTools,
		Obstacle: res.Obstacle, Saved: saved, Phrase: cfg.Trigger.Phrase,
	}
	s.summary(delivery.Markdown())

	var replyErr error
	if res.Ticket.Dispatched || delivery.AddsToStatus() {
		replyErr = s.courier(res.Ticket).Reply(ctx, delivery)
	}
	if !res.Ticket.Dispatched || s.run.Actor.Is(github.ActionsLogin) {
		b := &bot.Bot{GitHub: s.github, Memory: s.runList(cfg).Ended(ctx, r.Ref), Log: s.log, Host: bot.SizingJob, Adjust: s.adjust}
		s.warn("The status comment was not updated", b.Announce(ctx, r))
	}
	return replyErr
}

// finished is the request as the server would store it after the run.
func (res result) finished(saved report.Saved) request.Request {
	r := res.Ticket.With(request.Finished, request.Reason{})
	r.Run.Status, r.Run.Conclusion = "completed", "failure"
	if res.Entry != nil {
		r.Result = bot.ResultOf(*res.Entry)
		r.Result.Branch = saved.Branch
	}
	switch {
	case r.Succeeded():
		r.Run.Conclusion = "success"
	case res.Cancelled:
		r.Run.Conclusion = "cancelled"
	case res.Entry != nil:
		r.Result.Findings = append([]string{res.Entry.Reason}, r.Result.Findings...)
	}
	return r
}

// verdict is the job's result. The first agent step cannot give it, since it must not stop the steps after it.
func (res result) verdict() error {
	switch {
	case res.Entry == nil:
		return VerdictError{errors.New("the agent did not start")}
	case res.Entry.Outcome != agent.Success:
		return VerdictError{errors.New("the agent did not finish: " + res.Entry.Reason)}
	}
	return nil
}
