package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// reportsOn reports whether the event has news of r's run: an end that is not
// yet recorded, or a re-run.
func (v *visit) reportsOn(r request.Request) bool {
	run := v.event.Run
	if run == nil || !r.State.Counted() || run.Attempt < r.Run.Attempt {
		return false
	}
	if r.State == request.Finished {
		return run.ID == r.Run.ID && run.Attempt > r.Run.Attempt
	}
	id, _ := request.FindID(run.Title)
	return run.ID == r.Run.ID || r.Run.ID == 0 && id == r.ID
}

// follow brings a dispatched request up to date with its run.
func (v *visit) follow(ctx context.Context, r request.Request) error {
	run, err := v.currentRun(ctx, r)
	if permanent(err) && !errors.Is(err, github.ErrNotFound) && v.now().Sub(r.AdmittedAt) < config.LongestRequestAge {
		v.Log.Warn("A run could not be read, so it is taken to be as it was", "request", r.ID, "error", err)
		run, err = r.Run, nil
	}
	switch {
	case permanent(err), err == nil && run.ID == 0 && v.now().After(r.Dispatch.LookUntil):
		return v.save(ctx, r.With(request.Untracked, r.Reason))
	case err != nil:
		return err
	case run.ID == 0:
		v.lookAgain(r)
		return nil
	}
	return v.update(ctx, r, run)
}

// update records how a request's run stands, and cancels it if it should have stopped.
func (v *visit) update(ctx context.Context, was request.Request, run event.Run) error {
	r, rerun := was, run.Attempt > max(was.Run.Attempt, 1)
	if r.State == request.Finished && !rerun {
		return nil
	}
	r.Run = run
	if rerun {
		r = r.With(request.Started, text.Problem{})
		r.Earlier, r.Result, r.StoppedBy = r.Results(), nil, ""
	}
	if run.Conclusion == "cancelled" { // perhaps by a stop that came after this visit began
		if err := v.recallStop(ctx); err != nil {
			return err
		}
	}
	if stop := v.thread.Notes.Stop; stop.Covers(r) {
		r.StoppedBy = cmp.Or(r.StoppedBy, stop.By)
	}
	if run.Completed() {
		return v.finish(ctx, r)
	}
	if r.StoppedBy != "" {
		refused, err := v.cancel(ctx, run.ID)
		if err != nil {
			return err
		}
		if refused != r.Reason {
			r = r.With(r.State, refused)
		}
	}
	if !rerun && run.ID == was.Run.ID && r.Reason == was.Reason && r.StoppedBy == was.StoppedBy {
		return nil
	}
	return v.save(ctx, r)
}

func (v *visit) currentRun(ctx context.Context, r request.Request) (event.Run, error) {
	switch {
	case v.Host != Server && r.StoppedBy == "":
		return r.Run, nil // the Memory has just listed it
	case r.Dispatch.Sends > 1:
		// The run that we know of may be the duplicate that exits at once.
		if run, err := v.findRun(ctx, r); err != nil || run.ID != 0 && run.ID != r.Run.ID {
			return run, err
		}
	case r.Run.ID == 0 && !v.reportsOn(r):
		return v.findRun(ctx, r)
	}
	switch {
	case v.reportsOn(r) && v.event.Run.Completed():
		return *v.event.Run, nil
	case v.reportsOn(r):
		r.Run = *v.event.Run // it may have ended since
	case r.Run.ID == 0:
		return event.Run{}, nil
	}
	run, err := v.runs.Run(ctx, r.Run.ID)
	if permanent(err) && v.now().Before(r.Dispatch.FirstSent.Add(DefaultDispatchWait)) {
		return r.Run, nil // too new for GitHub to know of
	}
	return run, err
}

// rerunnable lists the latest ended requests, whose runs a person may have started again.
func (v *visit) rerunnable() []request.Request {
	const most = 10
	ended := slices.DeleteFunc(slices.Clone(v.thread.Requests), func(r request.Request) bool { return r.State != request.Finished })
	return ended[max(0, len(ended)-most):]
}

// findRerun reports whether an ended run is going again. The event that says so may be late, or lost.
func (v *visit) findRerun(ctx context.Context) (live bool, err error) {
	for _, r := range v.rerunnable() {
		run, err := v.runs.Run(ctx, r.Run.ID)
		if err != nil {
			err = v.optional("a look for a re-run", err)
		} else if run.Attempt > max(r.Run.Attempt, 1) {
			live, err = live || !run.Completed(), v.update(ctx, r, run)
		}
		if err != nil {
			return false, err
		}
	}
	return live, nil
}

func (v *visit) finish(ctx context.Context, r request.Request) error {
	entries, err := v.ledger()
	if err := v.optional("the ledger", err); err != nil {
		return err
	}
	r = r.With(request.Finished, text.Problem{})
	r.Result = nil
	var earlier []request.Result
	for _, entry := range runs.Latest(entries) {
		if entry.RunID == r.Run.ID && entry.RunAttempt >= r.Run.Attempt || entry.RequestID == r.ID && entry.RunAttempt == 0 {
			r.Result = ResultOf(entry)
		} else if entry.RunID == r.Run.ID {
			earlier = append(earlier, *ResultOf(entry))
		}
	}
	if len(earlier) > len(r.Earlier) { // an attempt ended without our hearing of it
		r.Earlier = earlier
	}
	if err := v.save(ctx, r); err != nil {
		return err
	}
	v.outcome.Finished = append(v.outcome.Finished, r)
	v.explain("a run ended")
	return nil
}

// ResultOf is the part of a ledger entry that the status comment shows.
func ResultOf(entry runs.Run) *request.Result {
	result := &request.Result{
		Outcome: entry.Outcome, Model: entry.Model, Turns: entry.Turns, MaxTurns: entry.MaxTurns,
		Tokens: int(runs.SumTokens(entry.Tokens).Total()), CostUSD: entry.CostUSD, Branch: entry.Branch,
	}
	for _, finding := range entry.Findings {
		result.Findings = append(result.Findings, finding.String())
	}
	return result
}
