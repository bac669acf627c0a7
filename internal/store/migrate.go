package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"
)

// The scripts are applied in the order of their numbers; number 5 is [migrateStoredJSON]. Each is written once,
// for SQLite, in SQL that PostgreSQL shares but for the key that migrator translates. Never edit a released one.
//
//go:embed migrations/*.sql
var scripts embed.FS

// migrate brings River's tables and ours up to date. Replicas that start together take turns.
func (s *Store) migrate(ctx context.Context) error {
	if s.shared {
		turn, err := s.writer.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = turn.Rollback() }()
		if err := s.advisoryLock(ctx, turn, lockMigration, ""); err != nil {
			return err
		}
	}
	ours, _, err := s.migrator(ctx)
	if err != nil {
		return err
	}
	rivers, err := rivermigrate.New(s.driver, &rivermigrate.Config{Logger: s.riverLog()})
	if err != nil {
		return err
	}
	if _, err := rivers.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	_, err = ours.Up(ctx)
	return err
}

// migrator returns our migrations and whether any is still to be applied.
// It refuses a database that has had one that this program does not know.
func (s *Store) migrator(ctx context.Context) (provider *goose.Provider, behind bool, err error) {
	dialect, translate := goose.DialectSQLite3, strings.NewReplacer()
	if s.shared {
		dialect = goose.DialectPostgres
		translate = strings.NewReplacer("INTEGER PRIMARY KEY AUTOINCREMENT", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY")
	}
	names, err := fs.Glob(scripts, "migrations/*.sql")
	if err != nil {
		return nil, false, err
	}
	steps := []*goose.Migration{goose.NewGoMigration(5, &goose.GoFunc{RunTx: migrateStoredJSON}, nil)}
	for _, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return nil, false, err
		}
		script, err := scripts.ReadFile(name)
		if err != nil {
			return nil, false, err
		}
		up := func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, translate.Replace(string(script)))
			return err
		}
		steps = append(steps, goose.NewGoMigration(version, &goose.GoFunc{RunTx: up}, nil))
	}
	provider, err = goose.NewProvider(dialect, s.writer, nil,
		goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true), goose.WithTableName("scopefit_migrations"))
	if err != nil {
		return nil, false, err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return nil, false, err
	}
	if current > known {
		return nil, false, fmt.Errorf("it was written by a newer scopefit (schema %d, and this one knows up to %d): "+
			"upgrade scopefit, or restore a backup", current, known)
	}
	return provider, current < known, nil
}
