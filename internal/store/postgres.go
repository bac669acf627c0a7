package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

const (
	postgresConnections    = 12
	postgresConnectTimeout = 5 * time.Second
)

// Classes of PostgreSQL advisory locks, far from the small numbers that other programs pick.
const (
	lockMigration = 0x73636f00 + iota
	lockAdmission
	lockPacing
)

func (s *Store) openPostgres(ctx context.Context, url string) error {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx quotes the URL, and cannot always find the password in a malformed one.
		return errors.New("the PostgreSQL URL is not valid: " +
			"write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = postgresConnectTimeout
	}
	config.MaxConns = 1
	listener, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { listener.Close(); return nil })

	s.shared = true
	s.writer = stdlib.OpenDB(*config.ConnConfig)
	s.reader = s.writer
	s.addPool(s.writer, postgresConnections)
	s.driver = riverdatabasesql.NewWithPgxListener(s.writer, listener)
	return nil
}

// advisoryLock makes transactions that name the same class and key take turns.
// SQLite has one writer, so there they do already.
func (s *Store) advisoryLock(ctx context.Context, tx *sql.Tx, class int32, key string) error {
	if !s.shared {
		return nil
	}
	_, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1, hashtext($2))`, class, key)
	return err
}
