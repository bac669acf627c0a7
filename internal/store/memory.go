package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/runs"
)

// Durable reports that a database outlasts the process.
func (*Store) Durable() bool { return true }

// Thread returns what is remembered of an issue, which is nothing for one not seen before.
func (s *Store) Thread(ctx context.Context, ref event.Ref) (thread request.Thread, err error) {
	const ofIssue = ` WHERE repository_id = $1 AND issue = $2`
	thread.Notes, err = queryOne(ctx, s.reader, document[request.Notes], `SELECT notes FROM notes`+ofIssue, ref.Repo.ID, ref.Number)
	if err != nil {
		return thread, err
	}
	thread.Stop, err = queryOne(ctx, s.reader, document[request.Stop], `SELECT stop FROM stops`+ofIssue, ref.Repo.ID, ref.Number)
	if err != nil {
		return thread, err
	}
	thread.Requests, err = collect(ctx, s.reader, document[request.Request],
		`SELECT request FROM requests`+ofIssue+` ORDER BY id`, ref.Repo.ID, ref.Number)
	return thread, err
}

// SaveNotes replaces an issue's notes.
func (s *Store) SaveNotes(ctx context.Context, ref event.Ref, notes request.Notes) error {
	encoded, err := json.Marshal(notes)
	if err != nil {
		return err
	}
	_, err = s.exec(ctx, `
		INSERT INTO notes (repository_id, issue, notes) VALUES ($1, $2, $3)
		ON CONFLICT (repository_id, issue) DO UPDATE SET notes = excluded.notes`, ref.Repo.ID, ref.Number, string(encoded))
	return err
}

// SaveStop replaces an issue's stop, unless that is a later one. The caller need not have the issue to itself.
func (s *Store) SaveStop(ctx context.Context, ref event.Ref, stop request.Stop) error {
	encoded, err := json.Marshal(stop)
	if err != nil {
		return err
	}
	_, err = s.exec(ctx, `
		INSERT INTO stops (repository_id, issue, asked_at, comment, stop) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (repository_id, issue) DO UPDATE SET asked_at = $3, comment = $4, stop = $5
		WHERE (stops.asked_at, stops.comment) <= (excluded.asked_at, excluded.comment)`,
		ref.Repo.ID, ref.Number, stop.At.At.UnixMilli(), stop.At.Comment, string(encoded))
	return err
}

// Admit stores the request that judge makes of the repository's reservations from since on, unless the key
// is taken. A repository admits one request at a time, so that no two slip under the same limit.
func (s *Store) Admit(ctx context.Context, ref event.Ref, key string, since time.Time, judge func([]runs.Run) request.Request) (admitted bool, err error) {
	err = s.update(ctx, func(tx *sql.Tx) error {
		if err := s.advisoryLock(ctx, tx, lockAdmission, strconv.FormatInt(ref.Repo.ID, 10)); err != nil {
			return err
		}
		reservations, err := reservations(ctx, tx, ref.Repo, since)
		if err != nil {
			return err
		}
		r := judge(reservations)
		admitted, err = s.write(ctx, tx, ref, key, r, `
			INSERT INTO requests (repository_id, issue, key, repository, request_id, counted, admitted_at, budget_usd, run_id, request, requester,
				installation, run_attempt, live, failed)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) ON CONFLICT DO NOTHING`)
		return err
	})
	return admitted && err == nil, err
}

// Reservations lists a repository's counted requests that are live or were admitted from since on.
func (s *Store) Reservations(ctx context.Context, repo event.Repo, since time.Time) ([]runs.Run, error) {
	return reservations(ctx, s.reader, repo, since)
}

func reservations(ctx context.Context, db querier, repo event.Repo, since time.Time) ([]runs.Run, error) {
	columns := func(c *runs.Run) []any {
		c.Reserved = true
		return []any{&c.RequestID, &c.Issue, &c.Requester, millis{&c.At}, &c.BudgetUSD, &c.Live, &c.RunAttempt}
	}
	const ofRepository = `SELECT request_id, issue, requester, admitted_at, budget_usd, live, run_attempt FROM requests WHERE repository_id = $1`
	return collect(ctx, db, columns, ofRepository+` AND admitted_at >= $2 AND counted UNION ALL `+ofRepository+` AND admitted_at < $2 AND live
		ORDER BY admitted_at`, repo.ID, since.UnixMilli())
}

// Save replaces a request that was admitted.
func (s *Store) Save(ctx context.Context, r request.Request) error {
	return s.update(ctx, func(tx *sql.Tx) error {
		found, err := s.write(ctx, tx, r.Ref, r.Key, r, `
			UPDATE requests SET repository = $4, request_id = $5, counted = $6, admitted_at = $7, budget_usd = $8, run_id = $9, request = $10, requester = $11,
				installation = $12, run_attempt = $13, live = $14, failed = $15
			WHERE repository_id = $1 AND issue = $2 AND key = $3`)
		if err == nil && !found {
			return fmt.Errorf("request %s of %s was never admitted", r.Key, r.Ref)
		}
		return err
	})
}

// write runs a statement on a request's columns, and reports whether it changed a row.
func (s *Store) write(ctx context.Context, tx *sql.Tx, ref event.Ref, key string, r request.Request, statement string) (bool, error) {
	encoded, err := json.Marshal(r)
	if err != nil {
		return false, err
	}
	written, err := changed(tx.ExecContext(ctx, statement,
		ref.Repo.ID, ref.Number, key, storable(ref.Repo.FullName()),
		r.ID, r.State.Counted(), r.AdmittedAt.UnixMilli(), r.BudgetUSD, r.Run.ID, string(encoded), storable(r.Requester),
		r.Installation, r.Run.Attempt, r.State.Live(), r.FailedToStart()))
	if !written {
		return false, err
	}
	return true, s.watch(ctx, tx, r)
}

// IssueOfRun returns the issue for which a run was started, or 0 if it is none of ours.
func (s *Store) IssueOfRun(ctx context.Context, repo event.Repo, run int64) (int, error) {
	return queryOne(ctx, s.reader, single[int],
		`SELECT issue FROM requests WHERE run_id <> 0 AND run_id = $1 AND repository_id = $2`, run, repo.ID)
}
