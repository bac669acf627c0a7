package bot

import (
	"context"
	"slices"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/ledger"
	"github.com/scopefit/scopefit/internal/request"
)

// reportsOn reports whether the event tells of an end of r's run that is not
// yet recorded: the first, or that of a re-run.
func (v *visit) reportsOn(r request.Request) bool {
	run := v.event.Run
	if run == nil || !r.State.Counted() {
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
	switch {
	case permanent(err), err == nil && run.ID == 0 && v.now().After(r.Dispatch.LookUntil):
		return v.save(ctx, r.With(request.Untracked, r.Reason))
	case err != nil:
		return err
	case run.ID == 0:
		v.lookAgain(r)
		return nil
	case run.Completed():
		r.Run = run
		return v.finish(ctx, r)
	case r.StoppedBy != "" && !r.Dispatch.Cancelled:
		r.Run = run
		return v.cancel(ctx, r)
	case run.ID != r.Run.ID:
		r.Run = run
		return v.save(ctx, r)
	}
	return nil
}

func (v *visit) currentRun(ctx context.Context, r request.Request) (event.Run, error) {
	switch {
	case v.Host != Server:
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
	case v.reportsOn(r):
		return *v.event.Run, nil
	case r.Run.ID == 0:
		return event.Run{}, nil
	}
	run, err := v.runs.Run(ctx, r.Run.ID)
	if permanent(err) && v.now().Before(r.Dispatch.FirstSent.Add(DefaultDispatchWait)) {
		return r.Run, nil // too new for GitHub to know of
	}
	return run, err
}

func (v *visit) cancel(ctx context.Context, r request.Request) error {
	err := v.runs.CancelRun(ctx, r.Run.ID)
	switch {
	case permanent(err):
		r.StoppedBy, r.Announced = "", false
		r.Reason = refusal("The run could not be cancelled", err, "Actions: write")
		r.Reason.Remedy = "Cancel it from its page. scopefit needs the permission `Actions: write` to do that."
	case err != nil:
		return err
	default:
		r.Dispatch.Cancelled = true
	}
	return v.save(ctx, r)
}

func (v *visit) finish(ctx context.Context, r request.Request) error {
	entries, err := v.ledger()
	if err := v.optional("the ledger", err); err != nil {
		return err
	}
	r = r.With(request.Finished, request.Reason{})
	r.Result = nil
	for _, entry := range slices.Backward(ledger.Runs(entries)) {
		if entry.RunID == r.Run.ID && entry.RunAttempt >= r.Run.Attempt || entry.RequestID == r.ID && entry.RunAttempt == 0 {
			r.Result = ResultOf(entry)
			break
		}
	}
	if err := v.save(ctx, r); err != nil {
		return err
	}
	v.outcome.Finished = append(v.outcome.Finished, r)
	v.explain("a run ended")
	return nil
}

// ResultOf is the part of a ledger entry that the status comment shows.
func ResultOf(entry ledger.Entry) *request.Result {
	result := &request.Result{
		Outcome: entry.Outcome, Turns: entry.Turns, MaxTurns: entry.MaxTurns,
		Tokens: int(ledger.SumTokens(entry.Tokens).Total()), CostUSD: entry.CostUSD, Branch: entry.Branch,
	}
	for _, finding := range entry.Findings {
		result.Findings = append(result.Findings, finding.String())
	}
	return result
}
