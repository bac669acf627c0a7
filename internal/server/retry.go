package server

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/store"
)

// The pause after a failure doubles from firstBackoff to maxBackoff. Together, maxFailures of them
// come to about six hours, by when a request is too old to run.
const (
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 5 * time.Minute
	maxFailures  = 90
)

// A time-out costs minutes of a worker, so it counts as many failures.
const timeoutFailures = 10

var (
	errPanic    = errors.New("scopefit has a bug; the log has the details")
	errTimedOut = errors.New("the work took too long, and was cut off")
)

// deliveryResult decides what becomes of a delivery after one call of the bot.
func deliveryResult(d store.Delivery, outcome bot.Outcome, err error) store.Result {
	acts := len(outcome.Started)+len(outcome.Finished) > 0 || outcome.Stopped || outcome.Request != nil && (outcome.Request.State.Live() || outcome.Request.State == request.RunningAll)
	result := store.Result{State: store.Skipped, Reason: outcome.Reason, Acted: d.Acted || acts}
	if err != nil {
		result.Reason, result.Failures = err.Error(), d.Failures+1
	}
	if errors.Is(err, errTimedOut) {
		result.Failures = d.Failures + timeoutFailures
	}
	switch wait, _ := github.Retryable(err); {
	case github.Suspended(err):
		result.State, result.Reason = store.Failed, store.SuspendedReason
	case wait > 0 && rateLimitWait(err) == 0:
		// What we hold back ourselves has not failed, and must not keep the next request from its dispatch.
		result.State, result.After, result.Failures = store.Waiting, min(wait, cmp.Or(outcome.RetryIn, wait)), d.Failures
	case errors.Is(err, errTimedOut) && result.Failures < maxFailures:
		result.State, result.After = store.Waiting, backoff(result.Failures) // the other events may well get through
	case err != nil && worthRetrying(err) && result.Failures < maxFailures:
		result.State, result.After = store.Retrying, wait+backoff(result.Failures)
	case outcome.RetryIn > 0:
		// Even after a permanent error, such as a label that is forbidden, a run may still have to be found.
		result.State, result.After = store.Waiting, outcome.RetryIn
	case err != nil:
		result.State = store.Failed
	case acts:
		result.State = store.Done
	case d.Acted:
		// To this last call the event was a repeat, which is not what became of it.
		result.State, result.Reason = store.Done, "done, in more than one attempt"
	}
	return result
}

// rateLimitWait returns how long GitHub said to wait. A write that we paced ourselves has no status.
func rateLimitWait(err error) time.Duration {
	if refusal, ok := errors.AsType[*github.Error](err); !ok || refusal.Status == 0 {
		return 0
	}
	wait, _ := github.Retryable(err)
	return wait
}

// postpone puts a delivery off without counting that against it.
func postpone(d store.Delivery, reason string, wait time.Duration) store.Result {
	return store.Result{State: store.Retrying, Reason: reason, After: wait, Failures: d.Failures, Acted: d.Acted}
}

// worthRetrying reports whether any of the failures in err is worth another try. What is neither a
// refusal by GitHub nor a panic comes from the database, which may recover.
func worthRetrying(err error) bool {
	switch cause := err.(type) { //nolint:errorlint // errors.As would stop at the first of several
	case *github.Error:
		_, retryable := github.Retryable(cause)
		return retryable || github.LockedOut(cause)
	case interface{ Unwrap() []error }:
		return slices.ContainsFunc(cause.Unwrap(), worthRetrying)
	case interface{ Unwrap() error }:
		return worthRetrying(cause.Unwrap())
	}
	return !errors.Is(err, errPanic) && !errors.Is(err, errNoAccess) && !errors.Is(err, github.ErrTooLarge)
}

// backoff is scattered, so that work that was held up together does not come back together.
func backoff(failures int) time.Duration {
	pause := min(firstBackoff<<min(failures-1, 20), maxBackoff)
	return pause - rand.N(pause/4)
}
