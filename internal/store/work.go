package store

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/riverqueue/river"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

const (
	handlerTimeout = 3 * time.Minute
	// jobTimeout outlasts any job, which calls no further handler once it has run for handlerTimeout.
	jobTimeout = 2*handlerTimeout + 10*time.Second
	// stopWorkers serve the lane of stops alone.
	stopWorkers = 8
	// stopGrace is how long workers get to finish at shutdown. What is cut off is done again later.
	stopGrace = 8 * time.Second
	// maxReason bounds the characters kept of a reason, which may quote GitHub.
	maxReason = 500
)

// A Handler works on one event. No other handler, in any replica, has an event of the same issue
// meanwhile, unless one of them [Delivery.IsStop].
type Handler func(ctx context.Context, d Delivery, e event.Event) Result

// A Result is what became of an event.
type Result struct {
	State  State
	Reason string        // without issue text
	After  time.Duration // when Retrying or Waiting, the pause before the next call

	// These two are handed back in the next call's Delivery.
	Failures int
	Acted    bool
}

// deliveryJob is River's side of a delivery. The event stays in our own table, which spares River
// from copying it at every change of state.
type deliveryJob struct {
	ID           int64  `json:"id"`
	Subject      string `json:"subject"`
	Installation int64  `json:"installation,omitempty"`
}

func (deliveryJob) Kind() string { return "delivery" }

func (j deliveryJob) InsertOpts() (opts river.InsertOpts) {
	if inStopLane(j.Subject) {
		opts.Queue = stopLane
	}
	return opts
}

func jobColumns(j *deliveryJob) []any { return []any{&j.ID, &j.Subject, &j.Installation} }

func (s *Store) riverConfig() *river.Config {
	return &river.Config{
		Logger:                      s.riverLog(),
		FetchCooldown:               20 * time.Millisecond, // on SQLite each fetch is a commit
		FetchPollInterval:           200 * time.Millisecond,
		JobTimeout:                  jobTimeout,
		RescueStuckJobsAfter:        jobTimeout + time.Minute,
		SoftStopTimeout:             stopGrace,
		CompletedJobRetentionPeriod: time.Minute, // the deliveries table is the history
		// A job fails only when the database does; a handler's failures are counted in the delivery.
		MaxAttempts: 30_000,
	}
}

// riverLog passes on River's warnings and errors, and nothing less.
func (s *Store) riverLog() *slog.Logger { return slog.New(warningsOnly{s.log.Handler()}) }

type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

// Work hands queued events to handle, on the given number of workers, until ctx ends and the workers have stopped.
func (s *Store) Work(ctx context.Context, workers int, handle Handler) error {
	config := s.riverConfig()
	config.Queues = map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}, stopLane: {MaxWorkers: stopWorkers}}
	config.Queues[floodQueue] = river.QueueConfig{MaxWorkers: floodWorkers}
	config.Workers = river.NewWorkers()
	river.AddWorker(config.Workers, &worker{store: s, handle: handle, limiter: tenantLimiter{semaphores: map[string]*semaphore{}}})
	client, err := river.NewClient(s.driver, config)
	if err != nil {
		return err
	}
	for client.Start(ctx) != nil { // Only a database that has just gone away can refuse.
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Second):
		}
	}

	var beats <-chan time.Time
	if s.shared {
		beats = time.Tick(heartbeat)
	}
	for {
		select {
		case <-client.Stopped():
			return nil
		case <-beats:
			// Leases are kept up through a shutdown, for as long as workers are finishing.
			if err := s.renew(context.WithoutCancel(ctx)); err != nil {
				s.log.Warn("Leases not renewed", "error", err)
			}
		}
	}
}

type worker struct {
	river.WorkerDefaults[deliveryJob]
	store   *Store
	handle  Handler
	limiter tenantLimiter
}

func (*worker) NextRetry(*river.Job[deliveryJob]) time.Time { return time.Now().Add(shortPause()) }

// shortPause is scattered so that jobs that met once do not meet again.
func shortPause() time.Duration {
	return 250*time.Millisecond + rand.N(time.Second) // jitter needs no secrecy
}

// Work sees the job's delivery through, after every earlier one of its issue. River starts jobs in no
// strict order, so whichever gets the issue first takes those too, and their own jobs find them done.
func (w *worker) Work(ctx context.Context, job *river.Job[deliveryJob]) error {
	defer w.store.held.track(job.ID)()
	release, retryAfter := w.limiter.acquire(ctx, job.Queue, job.Args)
	if retryAfter > 0 {
		return river.JobSnooze(retryAfter)
	}
	defer release()
	ctx, unlock, err := w.store.lock(ctx, job.Args.Subject)
	if errors.Is(err, errBusy) {
		return river.JobSnooze(shortPause())
	}
	if err != nil {
		return err
	}
	defer unlock()

	for began := time.Now(); ; {
		next, err := w.store.nextInLine(ctx, job.Args)
		if err != nil || next == nil {
			return err
		}
		if wait := time.Until(next.dueAt); wait > 0 || time.Since(began) > w.store.handlerTimeout {
			return river.JobSnooze(max(wait, 0))
		}
		finished, err := w.deliver(ctx, next)
		if err != nil || finished && next.ID == job.Args.ID {
			return err
		}
	}
}

type queued struct {
	Delivery
	slim  []byte
	dueAt time.Time
}

// nextInLine returns the job's own delivery or the earliest that must come before it, or nil when there is none left.
func (s *Store) nextInLine(ctx context.Context, job deliveryJob) (*queued, error) {
	columns := func(q *queued) []any { return append(deliveryColumns(&q.Delivery), &q.slim, millis{&q.dueAt}) }
	found, err := collect(ctx, s.reader, columns, `
		SELECT `+deliveryFields+`, slim, due_at FROM deliveries
		WHERE finished_at IS NULL AND subject = $1 AND id <= $2 AND (state <> 'waiting' OR id = $2)
		ORDER BY id LIMIT 1`, job.Subject, job.ID)
	if len(found) == 0 {
		return nil, err
	}
	found[0].subject = job.Subject
	return &found[0], err
}

func (w *worker) deliver(ctx context.Context, q *queued) (finished bool, err error) {
	if superseded, err := w.store.supersede(ctx, q); superseded || err != nil {
		return superseded, err
	}
	var e event.Event
	result := Result{State: Failed, Reason: "the stored event cannot be read"}
	if json.Unmarshal(q.slim, &e) == nil {
		// The handler's time runs out before the job's, so that its failure can be recorded.
		turn, cancel := context.WithTimeout(ctx, w.store.handlerTimeout)
		defer cancel()
		result = w.handle(turn, q.Delivery, e)
	}
	now := time.Now()
	var finishedAt *int64
	if finished = result.State != Retrying && result.State != Waiting; finished {
		finishedAt = new(now.UnixMilli())
	}
	// Issue text is kept only while it may be needed again.
	_, err = w.store.exec(ctx, `
		UPDATE deliveries SET state = $2, reason = $3, failures = $4, due_at = $5, finished_at = $6, acted = $7,
			slim = CASE WHEN $2 IN ('done', 'skipped') THEN '' ELSE slim END
		WHERE id = $1 AND finished_at IS NULL`,
		q.ID, string(result.State), storable(text.Truncate(result.Reason, maxReason)), result.Failures,
		now.Add(result.After).UnixMilli(), finishedAt, result.Acted)
	return finished, err
}
