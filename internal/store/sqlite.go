package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// sqliteReaders is the number of read-only connections, which WAL mode lets run beside the writer.
const sqliteReaders = 4

// openSQLite opens the file at path, creating it if need be.
func (s *Store) openSQLite(path string) error {
	// The file holds issue text while it is queued. SQLite gives its side files the same mode.
	file, err := os.OpenFile(filepath.Clean(path), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("%w: name a file in a folder that exists and can be written", err)
	}
	if err := file.Close(); err != nil {
		return err
	}
	if s.path, err = filepath.Abs(path); err != nil {
		return err
	}
	if s.path, err = filepath.EvalSymlinks(s.path); err != nil {
		return err
	}

	// As durable as fsync, and spares the file's timestamps. Where it is not offered, fsync stays.
	_, _ = sqlite.Fdatasync(true)
	// synchronous(FULL) makes a commit survive a power cut, which is what a 2xx promises GitHub.
	s.writer, err = s.sqlitePool(s.path, 1, "busy_timeout(5000)", "journal_mode(WAL)", "synchronous(FULL)",
		"temp_store(MEMORY)", "journal_size_limit(16777216)")
	if err != nil {
		return err
	}
	s.reader, err = s.sqlitePool(s.path, sqliteReaders,
		"busy_timeout(5000)", "query_only(true)", "temp_store(MEMORY)", "cache_size(-512)")
	s.driver = riversqlite.New(s.writer)
	return err
}

// lockFile makes this process the file's only server until the store is closed or the process dies.
// The lock is an open transaction on an empty database beside the real one, because SQLite
// already knows how to lock a file on every platform.
func (s *Store) lockFile(ctx context.Context) error {
	lock, err := s.sqlitePool(s.path+".lock", 1, "journal_mode(MEMORY)")
	if err != nil {
		return err
	}
	held, err := lock.BeginTx(context.WithoutCancel(ctx), nil)
	if busy, ok := errors.AsType[*sqlite.Error](err); ok && busy.Code() == sqlite3.SQLITE_BUSY {
		return fmt.Errorf("another scopefit server is using %s: stop it, or use PostgreSQL to run several replicas", s.path)
	}
	if err != nil {
		return err
	}
	s.closers = append(s.closers, held.Rollback)
	return nil
}

func (s *Store) sqlitePool(path string, size int, pragmas ...string) (*sql.DB, error) {
	name := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: url.Values{"_pragma": pragmas, "_txlock": {"immediate"}}.Encode(),
	}
	connector, err := sqlite.NewConnector(name.String())
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(reusingConnector{connector})
	s.addPool(pool, size)
	return pool, nil
}
