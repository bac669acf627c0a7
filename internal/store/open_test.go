package store_test

import (
	"compress/gzip"
	"context"
	"database/sql"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/store"
)

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("error = %v, want one that says %q", err, words)
	}
}

// The fixture was written when there was one migration, and copied while its server was at work:
// delivery 1 is done, 2 has failed, 3 is running and 4 is queued.
func TestOlderDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	packed := must(os.Open("testdata/schema1.db.gz"))(t)
	defer packed.Close()
	path := filepath.Join(t.TempDir(), "scopefit.db")
	check(t, os.WriteFile(path, must(io.ReadAll(must(gzip.NewReader(packed))(t)))(t), 0o600))
	_, err := store.Attach(t.Context(), path, quiet)
	wantError(t, err, "start 'scopefit serve' once")

	s := open(t, path)
	thread := must(s.Thread(t.Context(), event.Ref{Repo: repo, Number: 1}))(t)
	if len(thread.Requests) != 1 || thread.Requests[0].State != request.Started || thread.Requests[0].Run.ID != 42 || !thread.Notes.Labelled {
		t.Errorf("thread = %+v", thread)
	}
	if known := must(s.Repositories(t.Context()))(t); len(known) != 1 || known[0].Name != "acme/app" {
		t.Errorf("repositories = %+v", known)
	}
	replicas{s, s}.work(t, func(_ context.Context, _ store.Delivery, e event.Event) store.Result {
		if e.Comment.ID == 1 || e.Comment.Body != "@claude fix this" {
			t.Errorf("worked on %+v", e.Comment)
		}
		return done
	})
	awaitState(t, s, store.Done, 3)
	must(s.Retry(t.Context()))(t)
	awaitState(t, s, store.Done, 4)
}

func testNewerDatabaseIsRefused(t *testing.T, driver, location string) {
	check(t, open(t, location).Close())
	db := must(sql.Open(driver, location))(t)
	must(db.ExecContext(t.Context(), `INSERT INTO scopefit_migrations (version_id, is_applied) VALUES (999, TRUE)`))(t)
	check(t, db.Close())
	_, err := store.Open(t.Context(), location, quiet)
	wantError(t, err, "written by a newer scopefit")
}

func TestNewerFileIsRefused(t *testing.T) {
	t.Parallel()
	testNewerDatabaseIsRefused(t, "sqlite", filepath.Join(t.TempDir(), "scopefit.db"))
}

func TestFileHasOneServer(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "a name with #, % and é.db")
	first := open(t, path)
	_, err := store.Open(t.Context(), filepath.Dir(path)+"/./"+filepath.Base(path), quiet)
	wantError(t, err, "another scopefit server")

	check(t, must(store.Attach(t.Context(), path, quiet))(t).Close())
	check(t, first.Close())
	wantError(t, first.Accept(t.Context(), "guid", comment(1, 1)), "closed")
	wantError(t, first.Ready(t.Context()), "closed")
	open(t, path)
}

func TestBadLocationsAreExplained(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	notes := filepath.Join(dir, "notes.txt")
	check(t, os.WriteFile(notes, []byte(strings.Repeat("not a database\n", 100)), 0o600))
	for location, words := range map[string]string{
		filepath.Join(dir, "missing", "a.db"):    "a folder that exists",
		notes:                                    "not a database",
		"mysql://user:hunter2@127.0.0.1:1/db":    "a file name or a postgres:// URL",
		"postgres://user:hunter2%@127.0.0.1:1/x": "percent-encoded",
		"postgres://user:hunter2@127.0.0.1:1/x":  "cannot open the database",
	} {
		_, err := store.Open(t.Context(), location, quiet)
		wantError(t, err, words)
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error shows the password: %v", err)
		}
	}
}

func BenchmarkAccept(b *testing.B) {
	s := open(b, filepath.Join(b.TempDir(), "scopefit.db"))
	b.SetParallelism(16)
	b.RunParallel(func(pb *testing.PB) {
		for issue := 1; pb.Next(); issue++ {
			if err := s.Accept(b.Context(), "guid", comment(issue, 1)); err != nil {
				b.Error(err)
			}
		}
	})
}
