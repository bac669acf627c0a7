package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
)

// A list has defaultLimit rows at most, unless its filter asks for more.
const defaultLimit = 100

// A Filter narrows a list. Its zero value asks for the newest hundred of everything.
type Filter struct {
	Repository string // "owner/name", in any letter case
	Issue      int
	Since      time.Time
	States     []State  // of deliveries
	Reasons    []string // likewise
	NotReasons []string // those to leave out
	Limit      int
}

// Matches reports whether the filter lets a delivery through.
func (f Filter) Matches(d Delivery) bool {
	return (f.Repository == "" || strings.EqualFold(f.Repository, d.Repository)) && (f.Issue == 0 || f.Issue == d.Issue) &&
		!d.ReceivedAt.Before(f.Since) && (len(f.States) == 0 || slices.Contains(f.States, d.State)) &&
		(len(f.Reasons) == 0 || slices.Contains(f.Reasons, d.Reason)) && !slices.Contains(f.NotReasons, d.Reason)
}

// Rows is the most rows that the filter asks for.
func (f Filter) Rows() int { return cmp.Or(f.Limit, defaultLimit) }

func (f Filter) args() []any {
	return []any{storable(f.Repository), f.Issue, f.Since.UnixMilli(), f.Rows()}
}

const repoAndIssueMatch = `($1 = '' OR lower(repository) = lower($1)) AND (issue = $2 OR $2 = 0)`

// oneOf adds values to args, and returns the condition that a column has one of them, if there are any.
func oneOf[T ~string](args *[]any, column string, values []T) string {
	var tests []string
	for _, value := range values {
		*args = append(*args, string(value))
		tests = append(tests, fmt.Sprint(column, " = $", len(*args)))
	}
	return "(" + cmp.Or(strings.Join(tests, " OR "), "TRUE") + ")"
}

// Deliveries lists deliveries, newest first.
func (s *Store) Deliveries(ctx context.Context, f Filter) ([]Delivery, error) {
	args := f.args()
	condition := oneOf(&args, "state", f.States) + ` AND ` + oneOf(&args, "reason", f.Reasons)
	if len(f.NotReasons) > 0 {
		condition += ` AND NOT ` + oneOf(&args, "reason", f.NotReasons)
	}
	return collect(ctx, s.reader, deliveryColumns, `
		SELECT `+deliveryFields+` FROM deliveries WHERE `+repoAndIssueMatch+` AND received_at >= $3 AND `+condition+`
		ORDER BY id DESC LIMIT $4`, args...)
}

// Requests lists requests, newest first, without the text of the ask and the issue.
func (s *Store) Requests(ctx context.Context, f Filter) ([]request.Request, error) {
	return s.requests(ctx, f, `TRUE`)
}

// FailedStarts is [Store.Requests] for those that [request.Request.FailedToStart], on issues where
// nobody has asked since. No delivery stands for them: a run may be due when no event is being handled.
func (s *Store) FailedStarts(ctx context.Context, f Filter) ([]request.Request, error) {
	return s.requests(ctx, f, `failed AND NOT EXISTS (
		SELECT 1 FROM requests AS later
		WHERE later.repository_id = requests.repository_id AND later.issue = requests.issue AND later.id > requests.id)`)
}

func (s *Store) requests(ctx context.Context, f Filter, condition string) ([]request.Request, error) {
	requests, err := collect(ctx, s.reader, document[request.Request], `
		SELECT request FROM requests WHERE `+repoAndIssueMatch+` AND admitted_at >= $3 AND `+condition+`
		ORDER BY id DESC LIMIT $4`, f.args()...)
	for i := range requests {
		requests[i].Ask = ""
		requests[i].Issue = nil
	}
	return requests, err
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
