package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

// On PostgreSQL a replica holds its issues and its running jobs on a lease, which it renews at
// each heartbeat. Unlike an advisory lock, a lease outlives a restart of the database, so two
// replicas never both believe that an issue is theirs. Only the database's clock is compared.
const (
	heartbeat = 2 * time.Second
	leaseLife = 12 * time.Second
	// leaseDeadline is how long work goes on without a renewal. It is given up well before another
	// replica may take over, so that calls to GitHub that are under way have time to land.
	leaseDeadline = 8 * time.Second
	// lockTimeout is how long a worker waits for an issue before it turns to other work.
	lockTimeout = 250 * time.Millisecond
)

var errBusy = errors.New("another worker has the issue")

// localLocks are the issues and jobs that this process is working on.
type localLocks struct {
	mu     sync.Mutex
	issues map[string]*issueLock
	jobs   map[int64]bool
}

type issueLock struct {
	released chan struct{}
	giveUp   *time.Timer // cancels the work; nil until there is a lease
}

// lock makes the caller the only worker on an issue, in any replica, or returns errBusy.
// The context that it returns ends if that can no longer be guaranteed.
func (s *Store) lock(ctx context.Context, issue string) (_ context.Context, unlock func(), err error) {
	held, err := s.held.take(issue)
	if err != nil {
		return nil, nil, err
	}
	if !s.shared {
		return ctx, func() { s.held.release(issue) }, nil
	}

	ctx, cancel := context.WithCancel(ctx)
	giveUp := time.AfterFunc(leaseDeadline, cancel)
	taken, err := changed(s.writer.ExecContext(ctx, `
		INSERT INTO leases (issue, replica, expires_at) VALUES ($1, $2, now() + $3)
		ON CONFLICT (issue) DO UPDATE SET replica = $2, expires_at = excluded.expires_at
		WHERE leases.expires_at < now() OR leases.replica = $2`, issue, s.replica, leaseLife))
	unlock = func() {
		giveUp.Stop()
		cancel()
		if taken {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), heartbeat)
			defer cancel()
			// A lease that cannot be deleted runs out by itself.
			_, _ = s.writer.ExecContext(ctx, `DELETE FROM leases WHERE issue = $1 AND replica = $2`, issue, s.replica)
		}
		s.held.release(issue)
	}
	if !taken {
		unlock()
		return nil, nil, cmp.Or(err, errBusy)
	}
	s.held.mu.Lock()
	defer s.held.mu.Unlock()
	held.giveUp = giveUp
	return ctx, unlock, nil
}

// renew extends what this replica holds, and puts back in the queue the jobs that nobody has
// renewed lately: those of a dead replica, and those whose end could not be recorded.
func (s *Store) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, heartbeat)
	defer cancel()
	began := time.Now()
	timers, jobs := s.held.snapshot()
	renewed, err := collect(ctx, s.writer, single[string], `
		UPDATE leases SET expires_at = now() + $3 WHERE issue = ANY($1) AND replica = $2 RETURNING issue`,
		slices.Collect(maps.Keys(timers)), s.replica, leaseLife)
	if err != nil {
		return err
	}
	for _, issue := range renewed {
		timers[issue].Reset(leaseDeadline - time.Since(began))
	}
	if _, err := s.writer.ExecContext(ctx, `
		UPDATE river_job SET attempted_at = now() WHERE id IN (
			SELECT id FROM river_job WHERE id = ANY($1) AND state = 'running' FOR UPDATE SKIP LOCKED)`, jobs); err != nil {
		return err
	}
	_, err = s.writer.ExecContext(ctx, `
		UPDATE river_job SET state = 'available' WHERE id IN (
			SELECT id FROM river_job WHERE state = 'running' AND attempted_at < now() - $1::interval FOR UPDATE SKIP LOCKED)`, leaseLife)
	return err
}

// releaseAbandoned frees what a killed server held. It is for SQLite, where the owner of the file
// knows that nobody else is running; River by itself would wait for its time-outs.
func (s *Store) releaseAbandoned(ctx context.Context) error {
	_, err := s.writer.ExecContext(ctx, `
		UPDATE river_job SET state = 'available' WHERE state = 'running';
		DELETE FROM river_leader`)
	return err
}

func (h *localLocks) take(issue string) (*issueLock, error) {
	timeout := time.After(lockTimeout)
	for {
		h.mu.Lock()
		held, busy := h.issues[issue]
		if !busy {
			held = &issueLock{released: make(chan struct{})}
			h.issues[issue] = held
		}
		h.mu.Unlock()
		if !busy {
			return held, nil
		}
		select {
		case <-held.released:
		case <-timeout:
			return nil, errBusy
		}
	}
}

func (h *localLocks) release(issue string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	close(h.issues[issue].released)
	delete(h.issues, issue)
}

// track counts a job as running here until done is called.
func (h *localLocks) track(job int64) (done func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.jobs[job] = true
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.jobs, job)
	}
}

func (h *localLocks) snapshot() (leases map[string]*time.Timer, jobs []int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	leases = make(map[string]*time.Timer, len(h.issues))
	for issue, held := range h.issues {
		if held.giveUp != nil {
			leases[issue] = held.giveUp
		}
	}
	return leases, slices.Collect(maps.Keys(h.jobs))
}
