package store

import (
	"database/sql"
	"log/slog"
	"path/filepath"
	"slices"
	"testing"
)

func TestAKeptStatementServesOneQueryAtATime(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s, err := Open(ctx, filepath.Join(t.TempDir(), "scopefit.db"), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()

	const query = `SELECT value FROM json_each($1)`
	var got []int
	err = s.update(ctx, func(tx *sql.Tx) error {
		if _, err := collect(ctx, tx, single[int], query, "not JSON"); err == nil {
			t.Error("a failing query gave no error")
		}
		outer, err := tx.QueryContext(ctx, query, "[1,2]")
		if err != nil {
			return err
		}
		defer outer.Close()
		for outer.Next() {
			var n int
			if err := outer.Scan(&n); err != nil {
				return err
			}
			inner, err := collect(ctx, tx, single[int], query, "[8,9]")
			if err != nil {
				return err
			}
			got = append(append(got, n), inner...)
		}
		return outer.Err()
	})
	if want := []int{1, 8, 9, 2, 8, 9}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
