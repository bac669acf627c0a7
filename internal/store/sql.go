package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"time"
)

// update runs background writes in one transaction. On SQLite, work must use nothing but tx:
// there is no second connection to write with.
func (s *Store) update(ctx context.Context, work func(tx *sql.Tx) error) error {
	if !s.shared {
		select {
		case s.writeSlot <- struct{}{}:
			defer func() { <-s.writeSlot }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return s.transact(ctx, work)
}

// exec is update for a single statement. It reports whether any row changed.
func (s *Store) exec(ctx context.Context, statement string, args ...any) (did bool, err error) {
	if s.shared {
		return changed(s.writer.ExecContext(ctx, statement, args...))
	}
	err = s.update(ctx, func(tx *sql.Tx) error {
		did, err = changed(tx.ExecContext(ctx, statement, args...))
		return err
	})
	return did && err == nil, err
}

func (s *Store) transact(ctx context.Context, work func(tx *sql.Tx) error) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// collect runs a query and scans each row into the fields that columns picks from a new T.
func collect[T any](ctx context.Context, db querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	found := []T{}
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, err
		}
		found = append(found, row)
	}
	return found, rows.Err()
}

// queryOne is [collect] for a query with one row at most. Without a row, it returns the zero T.
func queryOne[T any](ctx context.Context, db querier, columns func(*T) []any, query string, args ...any) (row T, err error) {
	rows, err := collect(ctx, db, columns, query, args...)
	if len(rows) > 0 {
		row = rows[0]
	}
	return row, err
}

// single is the columns function of a query with one column.
func single[T any](value *T) []any { return []any{value} }

// document is the columns function of a query with one column of JSON.
func document[T any](value *T) []any {
	return []any{jsonColumn[T]{value}}
}

type jsonColumn[T any] struct{ into *T }

func (c jsonColumn[T]) Scan(value any) error {
	column, _ := value.(string)
	return json.Unmarshal([]byte(column), c.into)
}

// millis scans a time from a column of Unix milliseconds, which both databases compare alike.
type millis struct{ into *time.Time }

func (m millis) Scan(value any) error {
	if ms, ok := value.(int64); ok && ms > 0 {
		*m.into = time.UnixMilli(ms).UTC()
	}
	return nil
}

// storable makes outside text fit for a TEXT column: PostgreSQL refuses NUL and broken UTF-8,
// and one such value would fail every delivery in its batch.
func storable(s string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
}
