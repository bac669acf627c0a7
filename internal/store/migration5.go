package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// migrateStoredJSON is migration 5, which brings the JSON of schemas 1 and 2 into the present form. It is in Go
// because PostgreSQL's JSON functions refuse some text that a person can type. Like a script, it must
// never change, so it declares its own types.
func migrateStoredJSON(ctx context.Context, tx *sql.Tx) error {
	if err := copyStopsFromNotes(ctx, tx); err != nil {
		return err
	}
	type row struct {
		id      int64
		request []byte
	}
	for after := int64(0); ; {
		rows, err := collect(ctx, tx, func(r *row) []any { return []any{&r.id, &r.request} },
			`SELECT id, request FROM requests WHERE id > $1 ORDER BY id LIMIT 500`, after)
		if len(rows) == 0 {
			return err
		}
		for _, r := range rows {
			after = r.id
			request, err := withLimits(r.request)
			if request != nil {
				_, err = tx.ExecContext(ctx, `UPDATE requests SET request = $2 WHERE id = $1`, r.id, string(request))
			}
			if err != nil {
				return fmt.Errorf("request %d: %w", r.id, err)
			}
		}
	}
}

// withLimits gives a request that has only a size and a budget its limits. It returns nil for any other.
func withLimits(request []byte) ([]byte, error) {
	type limits struct {
		Mode      string  `json:"mode,omitempty"`
		MaxTurns  int     `json:"max_turns,omitempty"`
		BudgetUSD float64 `json:"budget_usd,omitempty"`
	}
	var old struct {
		limits
		ID   string `json:"id"`
		Size limits `json:"size"`
	}
	if err := json.Unmarshal(request, &old); err != nil || old.MaxTurns != 0 || old.Size.MaxTurns == 0 {
		return nil, err
	}
	given := limits{BudgetUSD: old.BudgetUSD} // it may have been a person's
	if strings.HasSuffix(old.ID, "-given") {
		given.MaxTurns = old.Size.MaxTurns
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(request, &fields); err != nil {
		return nil, err
	}
	// Strings and numbers that came from JSON always encode.
	fields["mode"], _ = json.Marshal(old.Size.Mode)
	fields["max_turns"], _ = json.Marshal(old.Size.MaxTurns)
	fields["given"], _ = json.Marshal(given)
	return json.Marshal(fields)
}

// copyStopsFromNotes gives each stop that is still in an issue's notes a row of its own. Its keys
// were the same there, so the notes read as the stop. A row that exists holds a later stop.
func copyStopsFromNotes(ctx context.Context, tx *sql.Tx) error {
	type row struct {
		repository, issue int64
		notes             string
	}
	rows, err := collect(ctx, tx, func(r *row) []any { return []any{&r.repository, &r.issue, &r.notes} },
		`SELECT repository_id, issue, notes FROM notes WHERE notes LIKE '%"stopped_by":%'`)
	if err != nil {
		return err
	}
	for _, r := range rows {
		var notes struct {
			Stop struct {
				At      time.Time
				Comment int64
			}
		}
		if err := json.Unmarshal([]byte(r.notes), &notes); err != nil {
			return fmt.Errorf("the notes of issue %d: %w", r.issue, err)
		}
		_, err := tx.ExecContext(ctx, `
			INSERT INTO stops (repository_id, issue, asked_at, comment, stop) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT DO NOTHING`, r.repository, r.issue, notes.Stop.At.UnixMilli(), notes.Stop.Comment, r.notes)
		if err != nil {
			return err
		}
	}
	return nil
}
