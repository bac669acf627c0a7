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
	v := b.newVisit(ctx, e)
	if err := v.recall(ctx); err != nil {
		return v.outcome, err
	}
	ask, _ := request.FindStop(e)
	if ask.Source == request.ByPhrase {
		trigger, unread := config.Default().Trigger, v.configure(ctx)
		if unread == nil {
			trigger = v.settings.Trigger
		}
		if own, asked := request.Find(e, trigger); !asked || own.Verb != request.VerbStop {
			v.explain("nothing was asked for") // the repository has another phrase
			return v.outcome, unread
		}
	}
	fresh, err := v.hearStop(ctx, ask)
	if !v.outcome.Stopped {
		return v.outcome, err
	}
	// Only now that the stop is stored is it certain that a request which is not yet sent will see it.
	if err := v.recall(ctx); err != nil {
		return v.outcome, err
	}
	for _, r := range v.thread.Requests {
		if r.State == request.Sending || r.State == request.Started {
			err = errors.Join(err, v.halt(ctx, r))
		}
	}
	for _, r := range v.rerunnable() {
		err = errors.Join(err, v.halt(ctx, r))
	}
	if fresh && v.configure(ctx) == nil && !v.settings.DryRun {
		v.react(ctx)
	}
	return v.outcome, err
}

// stop is all of "/scopefit stop", for a caller that has the issue to itself.
func (v *visit) stop(ctx context.Context, ask request.Ask) error {
	if v.dryRun("stop") {
		return nil
	}
	fresh, err := v.hearStop(ctx, ask)
	if !v.outcome.Stopped {
		return err
	}
	// A job is billed for waiting, so it stays only while that may help.
	outstayed := v.waitedForCancel(2 * v.patience())
	err = v.settle(ctx, fresh)
	if slices.ContainsFunc(v.thread.Requests, func(r request.Request) bool {
		return r.Stopping() && (v.Host == Server || !r.NeedsPerson() && !outstayed)
	}) {
		v.keepStopping()
	}
	return err
}

// hearStop stores the event's stop if its sender may ask for one, and reports whether it is new.
func (v *visit) hearStop(ctx context.Context, ask request.Ask) (fresh bool, err error) {
	stop := request.Stop{At: ask.At, By: v.event.Sender.Login}
	known := v.thread.Notes.Stop
	if fresh = known.At.Before(stop.At); fresh || known.By != stop.By {
		if allowed, err := v.senderMayAsk(ctx); !allowed {
			return false, err
		}
	}
	if fresh {
		stop.HeardAt = v.now()
		// Asking twice must not put off the force.
		if slices.ContainsFunc(v.thread.Requests, request.Request.Stopping) {
			stop.CancelledAt = known.CancelledAt
		}
		if err := v.saveStop(ctx, stop); err != nil {
			return false, err
		}
	}
	v.outcome.Stopped = true
	v.explain("asked to stop")
	return fresh, nil
}

func (v *visit) saveStop(ctx context.Context, stop request.Stop) error {
	v.thread.Notes.Stop = stop
	return v.Memory.SaveStop(ctx, v.event.Ref(), stop)
}

// recallStop reads the stop again, since [Bot.Stop] may store one during any visit.
func (v *visit) recallStop(ctx context.Context) error {
	latest, err := v.Memory.Thread(ctx, v.event.Ref())
	if err == nil {
		v.thread.Notes.Stop = latest.Notes.Stop
	}
	return err
}

// halt cancels a request's run if the stop covers it, and comes back unless it has ended.
func (v *visit) halt(ctx context.Context, r request.Request) error {
	stop := v.thread.Notes.Stop
	if !stop.Covers(r) {
		return nil
	}
	run, err := v.currentRun(ctx, r)
	switch {
	case errors.Is(err, github.ErrNotFound):
		return nil
	case err == nil:
		r.Run = run
	case r.State == request.Finished:
		return v.optional("a look for a re-run", err)
	} // A live run that cannot be read is cancelled all the same.
	if r.Run.Completed() || !stop.Covers(r) {
		return nil
	}
	v.keepStopping()
	if r.Run.ID == 0 {
		return v.optional("the list of runs", err)
	}
	_, err = v.cancel(ctx, r.Run.ID)
	return err
}

// keepStopping asks for another visit, less soon as time goes by.
func (v *visit) keepStopping() {
	v.comeBackIn(min(max(v.now().Sub(v.thread.Notes.HeardAt)/4, time.Second), time.Minute))
}

// cancel asks GitHub to end a run, and gives the reason if it refuses. A plain cancel lets the
// workflow push the agent's work, so force is kept for a run that has had time for that.
func (v *visit) cancel(ctx context.Context, run int64) (refused text.Problem, err error) {
	force := v.waitedForCancel(v.patience())
	if err = v.runs.CancelRun(ctx, run, force); force && permanent(err) { // not every Enterprise Server can force
		err = v.runs.CancelRun(ctx, run, false)
	}
	switch stop := v.thread.Notes.Stop; {
	case errors.Is(err, github.ErrNotFound): // too new for GitHub to know of, or deleted
		return refused, nil
	case permanent(err):
		refused = refusal("The run could not be cancelled", err, "Actions: write")
		refused.Remedy = "Cancel it from its page. scopefit needs the permission `Actions: write` to do that."
		return refused, nil
	case err != nil:
		return refused, fmt.Errorf("cancelling run %d: %w", run, err)
	case stop.CancelledAt.IsZero():
		stop.CancelledAt = v.now()
		return refused, v.saveStop(ctx, stop)
	}
	return refused, nil
}

// waitedForCancel reports whether GitHub took the first cancel more than d ago.
func (v *visit) waitedForCancel(d time.Duration) bool {
	first := v.thread.Notes.CancelledAt
	return !first.IsZero() && v.now().Sub(first) > d
}

// patience is how long GitHub gets to act on a dispatch or a cancel.
func (v *visit) patience() time.Duration { return cmp.Or(v.DispatchWait, DefaultDispatchWait) }

// obeyStop marks the requests that the stop covers, and ends those that have not started.
func (v *visit) obeyStop(ctx context.Context) error {
	stop := v.thread.Notes.Stop
	for _, r := range v.thread.Requests {
		switch recent := v.now().Sub(r.AdmittedAt) < v.settings.Limits.MaxRequestAge; {
		case !stop.Covers(r):
			continue
		case r.State == request.Waiting, r.State == request.Splitting, r.State == request.Held && !v.resumed(r):
			r = r.With(request.Stopped, text.Problem{})
			r.StoppedBy = stop.By
		case r.State.Live() && r.StoppedBy == "":
			r.StoppedBy = stop.By
		case (r.State == request.Untracked || r.State == request.Unsure) && r.Reason != untraceable && recent:
			r = r.With(r.State, untraceable)
		default:
			continue
		}
		if err := v.save(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

var untraceable = text.Problem{
	Cause:  "The run could not be stopped, because scopefit cannot tell which one it is.",
	Remedy: "Cancel it on the Actions tab. With `request_id` in the workflow's `run-name`, scopefit can find later ones.",
}
