// Package store is the server's database, an SQLite file or PostgreSQL, and the only user of SQL and River.
//
// [Store.Accept] commits an event together with a River job, and [Store.Work] hands each event to a
// handler until it is finished: at least once, one at a time per issue, in order of arrival. A handler
// may therefore see an event twice, and keeps what it must not repeat in the store's memory.
// A stop has a lane of its own, which waits for no other event, and [Store.Reconcile] comes back to
// each issue for as long as it has a request under way.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"golang.org/x/time/rate"

	"github.com/scopefit/scopefit/internal/text"
)

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	// WatchEvery is how long after a request is stored its issue is first looked at. Set it before any work.
	WatchEvery time.Duration
	// handlerTimeout bounds one call of a handler, GitHub's time-outs and a summary included.
	handlerTimeout time.Duration

	writer, reader *sql.DB
	driver         riverdriver.Driver[*sql.Tx]
	jobs           *river.Client[*sql.Tx] // only inserts; Work has a client of its own
	log            *slog.Logger
	closers        []func() error

	path       string // of the SQLite file
	shared     bool   // the database is PostgreSQL, so there may be other replicas
	replica    string
	held       localLocks
	intake     intake
	eventRates *lru.Cache[string, *rate.Limiter] // by tenant
	// writeSlot admits one background writer at a time to SQLite's one connection,
	// so that an acknowledgement never queues behind all the workers.
	writeSlot chan struct{}
}

// Open opens the database for a server, creating and migrating it as needed.
// The location is a file name or a postgres:// URL. A file can have only one server.
func Open(ctx context.Context, location string, log *slog.Logger) (*Store, error) {
	return open(ctx, location, log, (*Store).prepareForServer)
}

// Attach opens a database that a server has set up and may be using, to look at it and to retry work.
func Attach(ctx context.Context, location string, log *slog.Logger) (*Store, error) {
	if !looksRemote(location) {
		if _, err := os.Stat(location); err != nil {
			return nil, fmt.Errorf("there is no database at %s: set SCOPEFIT_DB or --db as for the server", location)
		}
	}
	return open(ctx, location, log, func(s *Store, ctx context.Context) error {
		_, behind, err := s.migrator(ctx)
		if behind {
			return errors.New("its schema is older than this scopefit: start 'scopefit serve' once to migrate it")
		}
		return err
	})
}

func open(ctx context.Context, location string, log *slog.Logger, prepare func(*Store, context.Context) error) (_ *Store, err error) {
	s := &Store{
		WatchEvery: DefaultWatchEvery, handlerTimeout: handlerTimeout,
		log: log, replica: rand.Text(), writeSlot: make(chan struct{}, 1),
		held: localLocks{issues: map[string]*issueLock{}, jobs: map[int64]bool{}},
	}
	s.eventRates, _ = lru.New[string, *rate.Limiter](maxTenants) // It refuses only a size below 1.
	defer func() {
		if err != nil {
			_ = s.Close() // The first error is the one that explains.
			err = fmt.Errorf("cannot open the database: %w", err)
		}
	}()
	switch {
	case text.HasAnyPrefix(location, "postgres://", "postgresql://"):
		err = s.openPostgres(ctx, location)
	case looksRemote(location):
		err = errors.New("its location must be a file name or a postgres:// URL")
	default:
		err = s.openSQLite(location)
	}
	if err != nil {
		return nil, err
	}
	if err := prepare(s, ctx); err != nil {
		return nil, err
	}
	if s.jobs, err = river.NewClient(s.driver, s.riverConfig()); err != nil {
		return nil, err
	}
	s.startIntake(ctx)
	return s, nil
}

// looksRemote reports whether a location is some URL or connection string. It may hold a password,
// so it must be neither shown nor made the name of a file.
func looksRemote(location string) bool {
	return strings.Contains(location, "://") || strings.Contains(location, "password=") || strings.Contains(location, "dbname=")
}

// prepareForServer readies the database for a server.
func (s *Store) prepareForServer(ctx context.Context) error {
	if s.shared {
		return s.migrate(ctx)
	}
	if err := s.lockFile(ctx); err != nil {
		return err
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	return s.releaseAbandoned(ctx)
}

// Close releases the database. Work must have returned.
func (s *Store) Close() error {
	var errs []error
	for _, closer := range slices.Backward(s.closers) {
		errs = append(errs, closer())
	}
	s.closers = nil
	return errors.Join(errs...)
}

// addPool sizes a pool and closes it with the store.
func (s *Store) addPool(pool *sql.DB, size int) {
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	s.closers = append(s.closers, pool.Close)
}
