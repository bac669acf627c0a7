package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
)

const (
	// DefaultWatchEvery is the pause between looks at an issue that has a live request.
	DefaultWatchEvery = time.Minute

	watchPoll = 250 * time.Millisecond
	// A repository gets only some of the watchers, so that one that hangs leaves the rest.
	watchers, watchersEach = 16, 4
)

// A Watch is an issue that has a request under way. It begins as the request is stored, in the
// same transaction, so no request depends on a later delivery.
type Watch struct {
	Ref          event.Ref
	Installation int64
	Failures     int  // of the latest looks, in a row
	Woken        bool // by [Store.Wake]
}

// A Watcher looks at one issue, which no [Handler] or other Watcher has meanwhile. Of its Result
// only State, After and Failures count: the watch goes on if it is Waiting or Retrying.
type Watcher func(ctx context.Context, w Watch) Result

func subjectOf(repository int64, issue int) string { return fmt.Sprintf("%d#%d", repository, issue) }

// watch has the request's issue watched if the request needs that.
func (s *Store) watch(ctx context.Context, tx *sql.Tx, r request.Request) error {
	if !r.State.Pending() {
		return nil
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO watches (repository_id, issue, due_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		r.Ref.Repo.ID, r.Ref.Number, time.Now().Add(s.WatchEvery).UnixMilli())
	return err
}

// Wake has an issue looked at as soon as it is free.
func (s *Store) Wake(ctx context.Context, ref event.Ref) error {
	_, err := s.exec(ctx, `
		INSERT INTO watches (repository_id, issue, wakes) VALUES ($1, $2, 1)
		ON CONFLICT (repository_id, issue) DO UPDATE SET due_at = 0, wakes = watches.wakes + 1`, ref.Repo.ID, ref.Number)
	return err
}

type watchKey struct {
	repository int64
	issue      int
}

// Reconcile hands each watched issue to look when it is due, until ctx ends. Every replica calls
// it. The leases that keep them apart are renewed by [Store.Work].
func (s *Store) Reconcile(ctx context.Context, look Watcher) {
	var looks errgroup.Group
	looks.SetLimit(watchers)
	var busy sync.Map
	for poll := time.Tick(watchPoll); ; {
		// What fails here is still due at the next poll, and Work reports a database that is down.
		due, _ := collect(ctx, s.reader, func(k *watchKey) []any { return []any{&k.repository, &k.issue} }, `
			SELECT repository_id, issue FROM (
				SELECT repository_id, issue, due_at, row_number() OVER (PARTITION BY repository_id ORDER BY due_at, issue) AS place
				FROM watches WHERE due_at <= $1) AS due
			WHERE place <= $2 ORDER BY due_at`, time.Now().UnixMilli(), watchersEach)
		for _, key := range due {
			if _, taken := busy.LoadOrStore(key, true); taken {
				continue
			}
			looks.Go(func() error {
				defer busy.Delete(key)
				if err := s.lookAt(ctx, key, look); err != nil && !errors.Is(err, errBusy) && ctx.Err() == nil {
					s.log.Warn("Issue not looked at", "repository_id", key.repository, "issue", key.issue, "error", err)
				}
				return nil
			})
		}
		select {
		case <-ctx.Done():
			_ = looks.Wait() // None returns an error.
			return
		case <-poll:
		}
	}
}

func (s *Store) lookAt(ctx context.Context, key watchKey, look Watcher) error {
	ctx, unlock, err := s.lock(ctx, subjectOf(key.repository, key.issue))
	if err != nil {
		return err
	}
	defer unlock()

	var w Watch
	var wakes int
	err = s.reader.QueryRowContext(ctx, `SELECT failures, wakes FROM watches WHERE repository_id = $1 AND issue = $2 AND due_at <= $3`,
		key.repository, key.issue, time.Now().UnixMilli()).Scan(&w.Failures, &wakes)
	if errors.Is(err, sql.ErrNoRows) {
		return nil // another replica was quicker
	} else if err != nil {
		return err
	}
	latest, err := collect(ctx, s.reader, document[request.Request],
		`SELECT request FROM requests WHERE repository_id = $1 AND issue = $2 ORDER BY id DESC LIMIT 1`, key.repository, key.issue)
	if err != nil {
		return err
	}
	var result Result
	for _, r := range latest {
		w.Ref, w.Installation, w.Woken = r.Ref, r.Installation, wakes > 0
		turn, cancel := context.WithTimeout(ctx, s.handlerTimeout)
		result = look(turn, w)
		cancel()
	}

	const unlessWoken = ` WHERE repository_id = $1 AND issue = $2 AND wakes = $3`
	if result.State == Waiting || result.State == Retrying {
		_, err = s.exec(ctx, `UPDATE watches SET due_at = $4, failures = $5, wakes = 0`+unlessWoken,
			key.repository, key.issue, wakes, time.Now().Add(result.After).UnixMilli(), result.Failures)
	} else {
		_, err = s.exec(ctx, `DELETE FROM watches`+unlessWoken, key.repository, key.issue, wakes)
	}
	return err
}
