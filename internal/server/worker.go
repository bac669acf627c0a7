package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/store"
)

// A worker hands stored events to the bot. It never sleeps: work that must wait goes back to the
// queue, so that one installation's trouble takes no worker from the others.
type worker struct {
	*Server
	rateLimited deadlines[int64] // by installation, as GitHub has told us
	// dispatchDue has the issues whose dispatch waits for the pacer. Without it, both an issue's
	// delivery and its watch would keep trying, at three calls each time.
	dispatchDue deadlines[issueKey]
	coverage    sync.Map // of each repository by name, as last stored
}

type issueKey struct {
	repository int64
	number     int
}

func issueOf(e event.Event) issueKey { return issueKey{e.Repo.ID, e.Issue.Number} }

func (w *worker) handle(ctx context.Context, d store.Delivery, e event.Event) store.Result {
	if wait := w.rateLimitedFor(e); wait > 0 && !d.IsStop() { // the limit may be on other calls than a stop makes
		return postpone(d, "waiting for GitHub's rate limit", wait+backoff(1))
	}
	if wait := w.dispatchDue.wait(issueOf(e)); wait > 0 && d.State == store.Waiting && !d.IsStop() {
		return store.Result{State: store.Waiting, Reason: d.Reason, After: wait, Failures: d.Failures, Acted: d.Acted}
	}
	log := w.log.With("delivery", d.GUID, "event", d.Event, "repository", d.Repository, "issue", d.Issue)
	do := (*bot.Bot).Handle
	if d.IsStop() {
		do = (*bot.Bot).Stop
	}
	outcome, err := w.apply(ctx, log, e, do)
	if d.IsStop() && outcome.Stopped && (d.State != store.Waiting || outcome.RetryIn == 0) {
		err = errors.Join(err, w.store.Wake(ctx, e.Ref())) // for the status to say "stopping", and then "stopped"
	}
	w.noteWaits(e, err)
	w.noteRepository(ctx, store.Repository{Name: d.Repository, Coverage: outcome.Config.Turns.Coverage})

	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = errTimedOut
	}
	result := deliveryResult(d, outcome, err)
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		// A shutdown or a lost lease says nothing about the event.
		result.State, result.After = store.Retrying, 0
	}
	w.metrics.observeWork(d, outcome, result)
	level := slog.LevelInfo
	if result.State == store.Failed {
		level = slog.LevelError
	} else if err != nil {
		level = slog.LevelWarn
	}
	log.Log(ctx, level, "Delivery handled", "state", result.State, "reason", result.Reason)
	return result
}

// A botMethod is Handle, Stop or Reconcile.
type botMethod func(*bot.Bot, context.Context, event.Event) (bot.Outcome, error)

var errNoAccess = errors.New("the repository was deleted, or scopefit has no access to it")

// apply calls the bot on the event's repository, wherever that is now.
func (w *worker) apply(ctx context.Context, log *slog.Logger, e event.Event, do botMethod) (outcome bot.Outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Error("Panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = errPanic
		}
	}()
	if e.Name == event.InstallationChange {
		return w.followInstallation(ctx, e)
	}
	if w.options.Offline != nil {
		err = w.options.Offline(e, func(gh bot.GitHub) error {
			outcome, err = w.callBot(ctx, log, gh, e, do)
			return err
		})
		return outcome, err
	}
	e.Installation, e.Repo, err = w.github.Locate(ctx, w.actsAs(e), e.Repo)
	if errors.Is(err, github.ErrNotFound) {
		return outcome, fmt.Errorf("%w: %w", errNoAccess, err)
	} else if err != nil {
		return outcome, fmt.Errorf("finding the repository: %w", err)
	}
	return w.callBot(ctx, log, w.github.Repository(e.Installation, e.Repo), e, do)
}

// callBot calls the bot, and then wakes the other issues that it has news for.
func (w *worker) callBot(ctx context.Context, log *slog.Logger, gh bot.GitHub, e event.Event, do botMethod) (bot.Outcome, error) {
	b := w.options.Bot
	b.GitHub = gh
	b.Memory = w.store
	b.Log = log
	b.Starter = bot.Dispatcher{}
	b.CheckRuns = true
	outcome, err := do(&b, ctx, e)
	for _, issue := range outcome.Wake {
		err = errors.Join(err, w.store.Wake(ctx, event.Ref{Repo: e.Repo, Number: issue}))
	}
	return outcome, err
}

// actsAs returns the installation whose credentials and limits apply to an event, which is 0 with a token.
func (w *worker) actsAs(e event.Event) int64 {
	if !w.github.IsApp() {
		return 0
	}
	return e.Installation
}

func (w *worker) followInstallation(ctx context.Context, e event.Event) (bot.Outcome, error) {
	if w.actsAs(e) == 0 {
		return bot.Outcome{Reason: "this server is not that App"}, nil
	}
	w.github.Forget(e.Installation)
	switch e.Action {
	case "suspend":
		return bot.Outcome{Reason: "the App was suspended"}, w.store.Suspend(ctx, e.Installation)
	case "unsuspend":
		return bot.Outcome{Reason: "the App was unsuspended"}, w.store.Resume(ctx, e.Installation)
	case "new_permissions_accepted":
		return bot.Outcome{Reason: "the App's permissions changed"}, w.store.Resume(ctx, e.Installation)
	case "deleted":
		w.metrics.quota.DeleteLabelValues(fmt.Sprint(e.Installation))
		return bot.Outcome{Reason: "the App was uninstalled"}, w.store.Uninstall(ctx, e.Installation)
	}
	return bot.Outcome{Reason: "the App was installed"}, nil
}

// noteWaits remembers how long an error says to wait, so that other events do not call GitHub in vain.
func (w *worker) noteWaits(e event.Event, err error) {
	if wait := rateLimitWait(err); wait > 0 {
		w.rateLimited.set(w.actsAs(e), wait)
	}
	var due time.Duration
	if errors.Is(err, github.ErrDispatchWaits) {
		due, _ = github.Retryable(err)
	}
	w.dispatchDue.set(issueOf(e), due)
}

func (w *worker) rateLimitedFor(e event.Event) time.Duration {
	if e.Name == event.InstallationChange {
		return 0
	}
	return w.rateLimited.wait(w.actsAs(e))
}

// noteRepository keeps the dashboard's list of repositories, writing only when there is news.
func (w *worker) noteRepository(ctx context.Context, r store.Repository) {
	stored, known := w.coverage.Load(r.Name)
	if r.Name == "" || known && (r.Coverage == stored || r.Coverage == 0) {
		return
	}
	if w.store.SaveRepository(ctx, r) == nil { // Otherwise the next event tries again.
		w.coverage.Store(r.Name, r.Coverage)
	}
}
