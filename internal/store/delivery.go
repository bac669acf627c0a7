package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

// A State is where a delivery stands.
type State string

// The first three are unfinished. A delivery that is Queued or Retrying holds up the later ones of
// its issue; one that is Waiting has had its turn, and lets them pass.
const (
	Queued   State = "queued"
	Retrying State = "retrying" // after a failure that may pass
	Waiting  State = "waiting"  // for something on GitHub, such as a run to be listed
	Done     State = "done"     // it started a run or recorded the end of one
	Skipped  State = "skipped"  // it started nothing, and Reason says why
	Failed   State = "failed"   // given up, until someone retries it
)

// A Delivery is the record of one webhook. It holds no issue text.
type Delivery struct {
	ID           int64     `json:"id"`
	GUID         string    `json:"delivery"` // GitHub's, which a redelivery keeps
	Event        string    `json:"event"`    // with its action, such as "issues.opened"
	Installation int64     `json:"installation"`
	Repository   string    `json:"repository"`
	Issue        int       `json:"issue"`
	URL          string    `json:"url"`
	State        State     `json:"state"`
	Reason       string    `json:"reason"`
	Failures     int       `json:"failures"`
	Acted        bool      `json:"-"` // some attempt started a run or recorded the end of one
	ReceivedAt   time.Time `json:"received_at"`

	subject string
}

const deliveryFields = `id, guid, event, installation, repository, issue, url, state, reason, failures, acted, received_at`

func deliveryColumns(d *Delivery) []any {
	return []any{&d.ID, &d.GUID, &d.Event, &d.Installation, &d.Repository, &d.Issue, &d.URL, &d.State, &d.Reason, &d.Failures, &d.Acted, millis{&d.ReceivedAt}}
}

// maxField bounds the characters of a name in a delivery. Headers are not signed, so they can hold anything.
const maxField = 300

// Describe returns the record of an event that has just arrived.
func Describe(guid string, e event.Event) Delivery {
	field := func(s string) string { return storable(text.Truncate(s, maxField)) }
	d := Delivery{
		GUID: field(guid), Event: field(strings.TrimSuffix(e.Name+"."+e.Action, ".")),
		Installation: e.Installation, Issue: e.Issue.Number, State: Queued, ReceivedAt: time.Now(),
		subject: fmt.Sprint("installation ", e.Installation),
	}
	if e.Repo.Name != "" {
		d.Repository = field(e.Repo.FullName())
	}
	if d.Issue != 0 {
		d.URL, d.subject = field(e.Ref().URL()), fmt.Sprintf("%d#%d", e.Repo.ID, d.Issue)
	}
	return d
}

// Retry queues the failed deliveries with the given ids again, or all when there are none, and returns their number.
func (s *Store) Retry(ctx context.Context, ids ...int64) (int, error) {
	if len(ids) == 0 {
		return s.requeue(ctx, `TRUE`)
	}
	args := make([]any, len(ids))
	for i, id := range ids {
		args[i] = id
	}
	return s.requeue(ctx, `id IN `+s.placeholders(0, len(ids)), args...)
}

func (s *Store) requeue(ctx context.Context, condition string, args ...any) (count int, err error) {
	err = s.update(ctx, func(tx *sql.Tx) error {
		jobs, err := collect(ctx, tx, jobColumns, `
			UPDATE deliveries SET state = 'queued', reason = '', failures = 0, due_at = 0, finished_at = NULL
			WHERE state = 'failed' AND `+condition+` RETURNING id, subject`, args...)
		if err != nil {
			return err
		}
		count = len(jobs)
		return s.enqueue(ctx, tx, jobs)
	})
	return count, err
}

// The next three follow an installation's events. They keep no state of their own to go stale when
// one is missed: GitHub sends nothing for a suspended or removed installation, so only what is
// already queued needs attention.

const (
	suspendedReason = "the App's installation is suspended; this is retried when it is unsuspended"
	// installationsWork spares the installation's own events, one of which is being handled.
	installationsWork = `installation = $1 AND issue <> 0`
)

// Suspend sets an installation's unfinished deliveries aside as failed.
func (s *Store) Suspend(ctx context.Context, installation int64) error {
	_, err := s.exec(ctx, `UPDATE deliveries SET state = 'failed', reason = $2, finished_at = $3 WHERE finished_at IS NULL AND `+installationsWork,
		installation, suspendedReason, time.Now().UnixMilli())
	return err
}

// Resume queues an installation's failed deliveries again.
func (s *Store) Resume(ctx context.Context, installation int64) error {
	_, err := s.requeue(ctx, installationsWork, installation)
	return err
}

// Uninstall drops an installation's unfinished and failed deliveries, and their text.
func (s *Store) Uninstall(ctx context.Context, installation int64) error {
	_, err := s.exec(ctx, `
		UPDATE deliveries SET state = 'skipped', reason = 'the App was uninstalled', finished_at = $2, slim = ''
		WHERE (finished_at IS NULL OR state = 'failed') AND `+installationsWork, installation, time.Now().UnixMilli())
	return err
}
