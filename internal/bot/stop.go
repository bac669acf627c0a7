package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
)

// Stop does the urgent part of an event that [request.FindStop] accepts: it stores the stop, and
// cancels the runs. It changes no request, so it may overlap other calls for the issue. Call it again
// after RetryIn, and leave the status comment to [Bot.Reconcile].
func (b *Bot) Stop(ctx context.Context, e event.Event) (_ Outcome, err error) {
	h := b.newHandler(ctx, e)
	if err := h.loadThread(ctx); err != nil {
		return h.outcome, err
	}
	ask, _ := request.FindStop(e)
	if ask.Source == request.ByPhrase {
		trigger, unread := config.Default().Trigger, h.configure(ctx)
		if unread == nil {
			trigger = h.settings.Trigger
		}
		if own, asked := request.Find(e, trigger); !asked || own.Verb != request.VerbStop {
			h.explainBrokenConfig()
			h.explain("nothing was asked for") // the repository has another phrase
			return h.outcome, unread
		}
	}
	fresh, err := h.storeStop(ctx, ask)
	if !h.outcome.Stopped {
		return h.outcome, err
	}
	// Only now that the stop is stored is it certain that a request which is not yet sent will see it.
	if err := h.loadThread(ctx); err != nil {
		return h.outcome, err
	}
	for _, r := range h.thread.Requests {
		if r.State == request.Sending || r.State == request.Started {
			err = errors.Join(err, h.cancelIfStopped(ctx, r))
		}
	}
	for _, r := range h.rerunnable() {
		err = errors.Join(err, h.cancelIfStopped(ctx, r))
	}
	if fresh && h.configure(ctx) == nil && !h.settings.DryRun {
		h.react(ctx)
	}
	return h.outcome, err
}

// stop is all of "/scopefit stop", for a caller that has the issue to itself.
func (h *handler) stop(ctx context.Context, ask request.Ask) error {
	if h.dryRun("stop") {
		return nil
	}
	fresh, err := h.storeStop(ctx, ask)
	if !h.outcome.Stopped {
		return err
	}
	// A job is billed for waiting, so it stays only while that may help.
	waitedEnough := h.waitedForCancel(2 * h.dispatchWait())
	err = h.updateAndComment(ctx, fresh)
	if slices.ContainsFunc(h.thread.Requests, func(r request.Request) bool {
		return r.Stopping() && (h.Memory.Durable() || !r.NeedsPerson() && !waitedEnough)
	}) {
		h.retryStop()
	}
	return err
}

// storeStop stores the event's stop if its sender may ask for one, and reports whether it is new.
func (h *handler) storeStop(ctx context.Context, ask request.Ask) (fresh bool, err error) {
	stop := request.Stop{At: ask.At, By: h.event.Sender.Login}
	known := h.thread.Stop
	if fresh = known.At.Before(stop.At); fresh || known.By != stop.By {
		if allowed, err := h.senderMayAsk(ctx); !allowed {
			return false, err
		}
	}
	if fresh {
		stop.HeardAt = h.now()
		// Asking twice must not put off the force.
		if slices.ContainsFunc(h.thread.Requests, request.Request.Stopping) {
			stop.CancelledAt = known.CancelledAt
		}
		if err := h.saveStop(ctx, stop); err != nil {
			return false, err
		}
	}
	h.outcome.Stopped = true
	h.explain("asked to stop")
	return fresh, nil
}

func (h *handler) saveStop(ctx context.Context, stop request.Stop) error {
	h.thread.Stop = stop
	return h.Memory.SaveStop(ctx, h.event.Ref(), stop)
}

// reloadStop reads the stop again, since [Bot.Stop] may store one during any call.
func (h *handler) reloadStop(ctx context.Context) error {
	latest, err := h.Memory.Thread(ctx, h.event.Ref())
	if err != nil {
		return err
	}
	h.thread.Stop = latest.Stop
	return h.inheritStop(ctx)
}

// cancelIfStopped cancels a request's run if the stop covers it, and comes back unless it has ended.
func (h *handler) cancelIfStopped(ctx context.Context, r request.Request) error {
	stop := h.thread.Stop
	if !stop.Covers(r) {
		return nil
	}
	run, err := h.currentRun(ctx, r)
	switch {
	case errors.Is(err, github.ErrNotFound):
		return nil
	case err == nil:
		r.Run = run
	case r.State == request.Finished:
		return h.optional("a look for a re-run", err)
	} // A live run that cannot be read is cancelled all the same.
	if r.Run.Completed() || !stop.Covers(r) {
		return nil
	}
	h.retryStop()
	if r.Run.ID == 0 {
		return h.optional("the list of runs", err)
	}
	_, err = h.cancel(ctx, r.Run.ID)
	return err
}

// retryStop asks for another call, less soon as time goes by.
func (h *handler) retryStop() {
	h.retryIn(min(max(h.now().Sub(h.thread.Stop.HeardAt)/4, time.Second), time.Minute))
}

// cancel asks GitHub to end a run, and gives the reason if it refuses. A plain cancel lets the
// workflow push the agent's work, so force is kept for a run that has had time for that.
func (h *handler) cancel(ctx context.Context, run int64) (refused text.Problem, err error) {
	force := h.waitedForCancel(h.dispatchWait())
	if err = h.GitHub.CancelRun(ctx, run, force); force && github.Permanent(err) { // not every Enterprise Server can force
		err = h.GitHub.CancelRun(ctx, run, false)
	}
	switch stop := h.thread.Stop; {
	case errors.Is(err, github.ErrNotFound): // too new for GitHub to know of, or deleted
		return refused, nil
	case github.Permanent(err):
		refused = refusal("The run could not be cancelled", err, "Actions: write")
		refused.Remedy = "Cancel it from its page. scopefit needs the permission `Actions: write` to do that."
		return refused, nil
	case err != nil:
		return refused, fmt.Errorf("cancelling run %d: %w", run, err)
	case stop.CancelledAt.IsZero():
		stop.CancelledAt = h.now()
		return refused, h.saveStop(ctx, stop)
	}
	return refused, nil
}

// waitedForCancel reports whether GitHub took the first cancel more than d ago.
func (h *handler) waitedForCancel(d time.Duration) bool {
	first := h.thread.Stop.CancelledAt
	return !first.IsZero() && h.now().Sub(first) > d
}

// dispatchWait is how long GitHub gets to act on a dispatch or a cancel.
func (h *handler) dispatchWait() time.Duration { return cmp.Or(h.DispatchWait, DefaultDispatchWait) }

// applyStop marks the requests that the stop covers, and ends those that have not started.
func (h *handler) applyStop(ctx context.Context) error {
	stop := h.thread.Stop
	for _, r := range h.thread.Requests {
		switch recent := h.now().Sub(r.AdmittedAt) < h.settings.Limits.MaxRequestAge; {
		case !stop.Covers(r):
			continue
		case r.State == request.Waiting, r.State == request.Splitting, r.State == request.Held && !h.takenOver(r):
			r = r.With(request.Stopped, text.Problem{})
			r.StoppedBy = stop.By
		case r.State.Live() && r.StoppedBy == "":
			r.StoppedBy = stop.By
		case (r.State == request.Untracked || r.State == request.Unsure) && r.Reason != untraceable && recent:
			r = r.With(r.State, untraceable)
		default:
			continue
		}
		if err := h.save(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

var untraceable = text.Problem{
	Cause:  "The run could not be stopped, because scopefit cannot tell which one it is.",
	Remedy: "Cancel it on the Actions tab. With `request_id` in the workflow's `run-name`, scopefit can find later ones.",
}
