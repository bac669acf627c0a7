package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/request"
)

// A list has defaultLimit rows at most, unless its filter asks for more.
const defaultLimit = 100

// A Filter narrows a list. Its zero value asks for the newest hundred of everything.
type Filter struct {
	Repository string // "owner/name", in any letter case
	Since      time.Time
	States     []State // of deliveries
	Limit      int
}

// Matches reports whether the filter lets a delivery through.
func (f Filter) Matches(d Delivery) bool {
	return (f.Repository == "" || strings.EqualFold(f.Repository, d.Repository)) &&
		!d.ReceivedAt.Before(f.Since) && (len(f.States) == 0 || slices.Contains(f.States, d.State))
}

// Rows is the most rows that the filter asks for.
func (f Filter) Rows() int { return cmp.Or(f.Limit, defaultLimit) }

func (f Filter) args() []any { return []any{storable(f.Repository), f.Since.UnixMilli(), f.Rows()} }

const inRepository = `($1 = '' OR lower(repository) = lower($1))`

// Deliveries lists deliveries, newest first.
func (s *Store) Deliveries(ctx context.Context, f Filter) ([]Delivery, error) {
	args, states := f.args(), []string{}
	for _, state := range f.States {
		args = append(args, string(state))
		states = append(states, fmt.Sprint("state = $", len(args)))
	}
	return collect(ctx, s.reader, deliveryColumns, `
		SELECT `+deliveryFields+` FROM deliveries
		WHERE `+inRepository+` AND received_at >= $2 AND (`+cmp.Or(strings.Join(states, " OR "), "TRUE")+`)
		ORDER BY id DESC LIMIT $3`, args...)
}

// Requests lists requests, newest first, without the text of the ask and the issue.
func (s *Store) Requests(ctx context.Context, f Filter) ([]request.Request, error) {
	withoutText := func(r *request.Request) []any {
		return []any{textScanner(func(column string) error {
			err := json.Unmarshal([]byte(column), r)
			*r = r.Upgraded()
			r.Ask, r.Issue = "", nil
			return err
		})}
	}
	return collect(ctx, s.reader, withoutText,
		`SELECT request FROM requests WHERE `+inRepository+` AND admitted_at >= $2 ORDER BY id DESC LIMIT $3`, f.args()...)
}

// A Repository is one whose events the server has worked on.
type Repository struct {
	Name     string  // "owner/name"
	Coverage float64 // the share of runs that its caps aim to cover; 0 if unknown
}

// Repositories lists the repositories by name.
func (s *Store) Repositories(ctx context.Context) ([]Repository, error) {
	columns := func(r *Repository) []any { return []any{&r.Name, &r.Coverage} }
	return collect(ctx, s.reader, columns, `SELECT name, coverage FROM repositories ORDER BY lower(name)`)
}

// SaveRepository adds a repository to that list, or updates it.
func (s *Store) SaveRepository(ctx context.Context, r Repository) error {
	_, err := s.exec(ctx, `
		INSERT INTO repositories (name, coverage) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET coverage = excluded.coverage`, r.Name, r.Coverage)
	return err
}

// A Backlog measures the work that is not done.
type Backlog struct {
	Unfinished int       // deliveries, and the issues that one has woken
	Oldest     time.Time // when the oldest unfinished delivery came; zero without one
	Failed     int
}

// Backlog counts across all replicas.
func (s *Store) Backlog(ctx context.Context) (b Backlog, err error) {
	err = s.reader.QueryRowContext(ctx, `
		SELECT total + (SELECT count(*) FROM watches WHERE wakes > 0),
			(SELECT received_at FROM deliveries WHERE id = oldest), (SELECT count(*) FROM deliveries WHERE state = 'failed')
		FROM (SELECT count(*) AS total, min(id) AS oldest FROM deliveries WHERE finished_at IS NULL) AS unfinished`,
	).Scan(&b.Unfinished, millis{&b.Oldest}, &b.Failed)
	return b, err
}
