package server

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/store"
)

// reconcile moves a watched issue's requests on. A delivery only does that sooner.
func (w *worker) reconcile(ctx context.Context, watch store.Watch) store.Result {
	e := event.Event{Installation: watch.Installation, Repo: watch.Ref.Repo, Issue: event.Issue{Number: watch.Ref.Number}}
	if wait := w.rateLimitedFor(e); wait > 0 {
		return store.Result{State: store.Retrying, After: wait + backoff(1), Failures: watch.Failures}
	}
	if wait := w.dispatchDue.wait(issueOf(e)); wait > 0 && !watch.Woken {
		return store.Result{State: store.Waiting, After: min(wait, w.options.ReconcileEvery), Failures: watch.Failures}
	}
	log := w.log.With("repository", e.Repo.FullName(), "issue", e.Issue.Number)
	outcome, err := w.apply(ctx, log, e, (*bot.Bot).Reconcile)
	w.noteWaits(e, err)
	w.metrics.observeRuns(outcome)
	if errors.Is(err, errNoAccess) && w.github.IsApp() { // A token's reach may be given back.
		log.Warn("Requests dropped", "reason", err.Error())
		outcome.Settled, err = true, w.store.Abandon(ctx, watch.Ref)
	}
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		log.Warn("Issue not brought up to date", "reason", err.Error())
	} else if len(outcome.Started)+len(outcome.Finished) > 0 {
		log.Info("Issue brought up to date", "started", len(outcome.Started), "finished", len(outcome.Finished))
	}
	return watchResult(watch, outcome, err, w.options.ReconcileEvery)
}

// watchResult never gives up on a request that is under way, and ends the watch
// only once the status comment has been written or cannot be.
func watchResult(watch store.Watch, outcome bot.Outcome, err error, every time.Duration) store.Result {
	switch {
	case outcome.Settled && (err == nil || !worthRetrying(err)):
		return store.Result{State: store.Done}
	case err != nil:
		wait, _ := github.Retryable(err)
		return store.Result{State: store.Retrying, After: wait + backoff(watch.Failures+1), Failures: watch.Failures + 1}
	}
	return store.Result{State: store.Waiting, After: min(cmp.Or(outcome.RetryIn, every), every)}
}

// resumeUnsuspended takes up the work of each installation whose suspension is over, until ctx
// ends. The event that says so may be lost, or be handled before the one that began it.
func (s *Server) resumeUnsuspended(ctx context.Context) {
	for tick := time.Tick(s.options.ReconcileEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		installations, err := s.store.Suspended(ctx)
		for _, installation := range installations {
			if s.github.Usable(ctx, installation) {
				err = errors.Join(err, s.store.Resume(ctx, installation))
			}
		}
		if err != nil && ctx.Err() == nil {
			s.log.Warn("Suspended work not resumed", "error", err)
		}
	}
}
