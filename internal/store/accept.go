package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"github.com/scopefit/scopefit/internal/event"
)

const (
	// A batch ends at either bound, to keep one commit short.
	maxBatch      = 128
	maxBatchBytes = 1 << 20
	// commitTimeout leaves time to answer GitHub, which waits ten seconds.
	commitTimeout = 8 * time.Second
)

var errClosed = errors.New("the store is closed")

// intake is the group commit: events that arrive during one commit share the next one and its fsync.
type intake struct {
	arrivals chan *arrival
	closed   chan struct{}
	failing  atomic.Bool // the last commit failed
}

type arrival struct {
	Delivery
	slim      string
	committed chan error
}

// Accept queues an event. Once it returns nil the event survives a crash or a power cut.
// After an error it may have been queued all the same.
func (s *Store) Accept(ctx context.Context, guid string, e event.Event) error {
	slim, err := json.Marshal(e)
	if err != nil {
		return err
	}
	a := &arrival{Delivery: Describe(guid, e), slim: string(slim), committed: make(chan error, 1)}
	select {
	case s.intake.arrivals <- a:
	case <-s.intake.closed:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-a.committed:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Store) startIntake(ctx context.Context) {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.intake.arrivals, s.intake.closed = make(chan *arrival), make(chan struct{})
	s.closers = append(s.closers, func() error {
		stop()
		<-s.intake.closed
		return nil
	})
	go func() {
		defer close(s.intake.closed)
		for {
			select {
			case first := <-s.intake.arrivals:
				s.commit(ctx, first)
			case <-ctx.Done():
				return
			}
		}
	}()
}

// commit stores the first arrival and all that have come by the time it has a connection.
func (s *Store) commit(ctx context.Context, first *arrival) {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	var batch []*arrival
	err := s.transact(ctx, func(tx *sql.Tx) error {
		batch = s.gather(first)
		return s.insert(ctx, tx, batch)
	})
	if batch == nil {
		batch = s.gather(first)
	}
	s.intake.failing.Store(err != nil)
	for _, a := range batch {
		a.committed <- err
	}
}

func (s *Store) gather(first *arrival) []*arrival {
	batch, size := []*arrival{first}, len(first.slim)
	for len(batch) < maxBatch && size < maxBatchBytes {
		select {
		case a := <-s.intake.arrivals:
			batch, size = append(batch, a), size+len(a.slim)
		default:
			return batch
		}
	}
	return batch
}

func (s *Store) insert(ctx context.Context, tx *sql.Tx, batch []*arrival) error {
	var rows []string
	var args []any
	for _, a := range batch {
		values := []any{a.GUID, a.Event, a.Installation, a.Repository, a.Issue, a.URL, a.Sender, a.subject, a.ReceivedAt.UnixMilli(), a.slim}
		rows = append(rows, s.placeholders(len(args), len(values)))
		args = append(args, values...)
	}
	jobs, err := collect(ctx, tx, jobColumns, `
		INSERT INTO deliveries (guid, event, installation, repository, issue, url, sender, subject, received_at, slim)
		VALUES `+strings.Join(rows, ",")+` RETURNING id, subject, installation`, args...)
	if err != nil {
		return err
	}
	return s.enqueue(ctx, tx, jobs)
}

// placeholders writes one row of a VALUES list. SQLite binds numbered ones in quadratic time.
func (s *Store) placeholders(before, count int) string {
	marks := make([]string, count)
	for i := range marks {
		marks[i] = "?"
		if s.shared {
			marks[i] = fmt.Sprint("$", before+i+1)
		}
	}
	return "(" + strings.Join(marks, ",") + ")"
}

func (s *Store) enqueue(ctx context.Context, tx *sql.Tx, jobs []deliveryJob) error {
	if len(jobs) == 0 {
		return nil
	}
	params := make([]river.InsertManyParams, len(jobs))
	for i, job := range jobs {
		params[i].Args = job
		if !inStopLane(job.Subject) && s.isFlood(job) {
			params[i].InsertOpts = &river.InsertOpts{Queue: floodQueue}
		}
	}
	_, err := s.jobs.InsertManyFastTx(ctx, tx, params)
	return err
}

// Ready returns an error unless the store can take events. A full disk still serves reads, so after
// a failed commit it tries a write of its own: no delivery will come to try one while it is not ready.
func (s *Store) Ready(ctx context.Context) error {
	if !s.intake.failing.Load() {
		_, err := collect(ctx, s.reader, single[int64], `SELECT id FROM deliveries LIMIT 1`)
		return err
	}
	_, err := s.exec(ctx, `INSERT INTO probes (padding) VALUES ($1)`, strings.Repeat(".", probeBytes))
	if err != nil {
		return err
	}
	s.intake.failing.Store(false)
	_, err = s.exec(ctx, `DELETE FROM probes`)
	return err
}

// probeBytes is more than the commit of an ordinary event writes.
const probeBytes = 128 << 10
