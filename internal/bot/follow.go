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

// eventIsAbout reports whether the event has news of r's run: an end that is not
// yet recorded, or a re-run.
func (h *handler) eventIsAbout(r request.Request) bool {
	run := h.event.Run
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
func (h *handler) follow(ctx context.Context, r request.Request) error {
	run, err := h.currentRun(ctx, r)
	if github.Permanent(err) && !errors.Is(err, github.ErrNotFound) && h.now().Sub(r.AdmittedAt) < config.LongestRequestAge {
		h.Log.Warn("A run could not be read, so it is taken to be as it was", "request", r.ID, "error", err)
		run = r.Run
		err = nil
	}
	switch {
	case github.Permanent(err), err == nil && run.ID == 0 && h.now().After(r.Dispatch.LookUntil):
		return h.save(ctx, r.With(request.Untracked, r.Reason))
	case err != nil:
		return err
	case run.ID == 0:
		h.pollForRun(r)
		return nil
	}
	return h.update(ctx, r, run)
}

// update records how a request's run stands, and cancels it if it should have stopped.
func (h *handler) update(ctx context.Context, was request.Request, run event.Run) error {
	r, rerun := was, run.Attempt > max(was.Run.Attempt, 1)
	if r.State == request.Finished && !rerun {
		return nil
	}
	r.Run = run
	if rerun {
		r = r.With(request.Started, text.Problem{})
		r.Earlier = r.Results()
		r.Result = nil
		r.StoppedBy = ""
	}
	if run.Conclusion == "cancelled" { // perhaps by a stop that came after this call began
		if err := h.reloadStop(ctx); err != nil {
			return err
		}
	}
	if stop := h.thread.Stop; stop.Covers(r) {
		r.StoppedBy = cmp.Or(r.StoppedBy, stop.By)
	}
	if run.Completed() {
		return h.finish(ctx, r)
	}
	if r.StoppedBy != "" {
		refused, err := h.cancel(ctx, run.ID)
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
	return h.save(ctx, r)
}

func (h *handler) currentRun(ctx context.Context, r request.Request) (event.Run, error) {
	switch {
	case !h.Memory.Durable() && r.StoppedBy == "":
		return r.Run, nil // the Memory has just listed it
	case r.Dispatch.Sends > 1:
		// The run that we know of may be the duplicate that exits at once.
		if run, err := h.findRun(ctx, r); err != nil || run.ID != 0 && run.ID != r.Run.ID {
			return run, err
		}
	case r.Run.ID == 0 && !h.eventIsAbout(r):
		return h.findRun(ctx, r)
	}
	switch {
	case h.eventIsAbout(r) && h.event.Run.Completed():
		return *h.event.Run, nil
	case h.eventIsAbout(r):
		r.Run = *h.event.Run // it may have ended since
	case r.Run.ID == 0:
		return event.Run{}, nil
	}
	run, err := h.GitHub.Run(ctx, r.Run.ID)
	if github.Permanent(err) && h.now().Before(r.Dispatch.FirstSent.Add(DefaultDispatchWait)) {
		return r.Run, nil // too new for GitHub to know of
	}
	return run, err
}

// rerunnable lists the latest ended requests, whose runs a person may have started again.
func (h *handler) rerunnable() []request.Request {
	const most = 10
	ended := slices.DeleteFunc(slices.Clone(h.thread.Requests), func(r request.Request) bool { return r.State != request.Finished })
	return ended[max(0, len(ended)-most):]
}

// findRerun reports whether an ended run is going again. The event that says so may be late, or lost.
func (h *handler) findRerun(ctx context.Context) (live bool, err error) {
	for _, r := range h.rerunnable() {
		run, err := h.GitHub.Run(ctx, r.Run.ID)
		if err != nil {
			err = h.optional("a look for a re-run", err)
		} else if run.Attempt > max(r.Run.Attempt, 1) {
			live = live || !run.Completed()
			err = h.update(ctx, r, run)
		}
		if err != nil {
			return false, err
		}
	}
	return live, nil
}

func (h *handler) finish(ctx context.Context, r request.Request) error {
	entries, err := h.ledger()
	if err := h.optional("the ledger", err); err != nil {
		return err
	}
	r = r.With(request.Finished, text.Problem{})
	r.Result = nil
	var earlier []request.Result
	for entry := range runs.EachLatest(entries) {
		if entry.RunID == r.Run.ID && entry.RunAttempt >= r.Run.Attempt || entry.RequestID == r.ID && entry.RunAttempt == 0 {
			r.Result = request.ResultOf(entry)
		} else if entry.RunID == r.Run.ID {
			earlier = append(earlier, *request.ResultOf(entry))
		}
	}
	if len(earlier) > len(r.Earlier) { // an attempt ended without our hearing of it
		r.Earlier = earlier
	}
	if err := h.save(ctx, r); err != nil {
		return err
	}
	h.outcome.Finished = append(h.outcome.Finished, r)
	h.explain("a run ended")
	return nil
}
