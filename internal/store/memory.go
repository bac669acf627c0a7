package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/request"
)

// Thread returns what is remembered of an issue, which is nothing for one not seen before.
func (s *Store) Thread(ctx context.Context, ref event.Ref) (thread request.Thread, err error) {
	notes, err := collect(ctx, s.reader, document[request.Notes],
		`SELECT notes FROM notes WHERE repository_id = $1 AND issue = $2`, ref.Repo.ID, ref.Number)
	if err != nil {
		return request.Thread{}, err
	}
	if len(notes) > 0 {
		thread.Notes = notes[0]
	}
	thread.Requests, err = collect(ctx, s.reader, storedRequest,
		`SELECT request FROM requests WHERE repository_id = $1 AND issue = $2 ORDER BY id`, ref.Repo.ID, ref.Number)
	return thread, err
}

// storedRequest scans a request in any form that a release has stored.
func storedRequest(r *request.Request) []any {
	return []any{textScanner(func(column string) error {
		err := json.Unmarshal([]byte(column), r)
		*r = r.Upgraded()
		return err
	})}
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

// Admit stores the request that judge makes of the repository's charges from since on, unless the key
// is taken. A repository admits one request at a time, so that no two slip under the same limit.
func (s *Store) Admit(ctx context.Context, ref event.Ref, key string, since time.Time, judge func([]request.Charge) request.Request) (admitted bool, err error) {
	err = s.update(ctx, func(tx *sql.Tx) error {
		if err := s.exclude(ctx, tx, lockAdmission, strconv.FormatInt(ref.Repo.ID, 10)); err != nil {
			return err
		}
		columns := func(c *request.Charge) []any {
			return []any{&c.ID, &c.Issue, &c.Requester, millis{&c.At}, &c.BudgetUSD}
		}
		charges, err := collect(ctx, tx, columns, `
			SELECT request_id, issue, requester, admitted_at, budget_usd FROM requests
			WHERE repository_id = $1 AND admitted_at >= $2 AND counted ORDER BY admitted_at`, ref.Repo.ID, since.UnixMilli())
		if err != nil {
			return err
		}
		values, err := requestValues(ref, key, judge(charges))
		if err != nil {
			return err
		}
		admitted, err = changed(tx.ExecContext(ctx, `
			INSERT INTO requests (repository_id, issue, key, repository, request_id, counted, admitted_at, budget_usd, run_id, request, requester)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT DO NOTHING`, values...))
		return err
	})
	return admitted && err == nil, err
}

// Save replaces a request that was admitted.
func (s *Store) Save(ctx context.Context, r request.Request) error {
	values, err := requestValues(r.Ref, r.Key, r)
	if err != nil {
		return err
	}
	found, err := s.exec(ctx, `
		UPDATE requests SET repository = $4, request_id = $5, counted = $6, admitted_at = $7, budget_usd = $8, run_id = $9, request = $10, requester = $11
		WHERE repository_id = $1 AND issue = $2 AND key = $3`, values...)
	if err == nil && !found {
		return fmt.Errorf("request %s of %s was never admitted", r.Key, r.Ref)
	}
	return err
}

func requestValues(ref event.Ref, key string, r request.Request) ([]any, error) {
	encoded, err := json.Marshal(r)
	return []any{
		ref.Repo.ID, ref.Number, key, storable(ref.Repo.FullName()),
		r.ID, r.State.Counted(), r.AdmittedAt.UnixMilli(), r.BudgetUSD, r.Run.ID, string(encoded), storable(r.Requester),
	}, err
}

// IssueOfRun returns the issue for which a run was started, or 0 if it is none of ours.
func (s *Store) IssueOfRun(ctx context.Context, repo event.Repo, run int64) (int, error) {
	issues, err := collect(ctx, s.reader, single[int],
		`SELECT issue FROM requests WHERE run_id <> 0 AND run_id = $1 AND repository_id = $2`, run, repo.ID)
	if len(issues) == 0 {
		return 0, err
	}
	return issues[0], err
}
