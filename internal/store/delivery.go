package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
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
	Done     State = "done"     // it took a request or a stop, started a run, or recorded the end of one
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
	Sender       string    `json:"sender"` // a login; empty if an earlier release stored the delivery
	State        State     `json:"state"`
	Reason       string    `json:"reason"`
	Failures     int       `json:"failures"`
	Acted        bool      `json:"-"` // some attempt started a run or recorded the end of one
	ReceivedAt   time.Time `json:"received_at"`

	subject string
}

// stopLane names the queue of stops, and begins the subject of each.
const stopLane = "stop"

func inStopLane(subject string) bool { return strings.HasPrefix(subject, stopLane) }

// IsStop reports whether the delivery is in the lane of stops, where its handler does not have the issue to itself.
func (d Delivery) IsStop() bool { return inStopLane(d.subject) }

const deliveryFields = `id, guid, event, installation, repository, issue, url, sender, state, reason, failures, acted, received_at`

func deliveryColumns(d *Delivery) []any {
	return []any{
		&d.ID, &d.GUID, &d.Event, &d.Installation, &d.Repository, &d.Issue, &d.URL, &d.Sender,
		&d.State, &d.Reason, &d.Failures, &d.Acted, millis{&d.ReceivedAt},
	}
}

// maxField bounds the characters of a name in a delivery. Headers are not signed, so they can hold anything.
const maxField = 300

// Describe returns the record of an event that has just arrived.
func Describe(guid string, e event.Event) Delivery {
	field := func(s string) string { return storable(text.Truncate(s, maxField)) }
	d := Delivery{
		GUID: field(guid), Event: field(strings.TrimSuffix(e.Name+"."+e.Action, ".")),
		Installation: e.Installation, Issue: e.Issue.Number, Sender: field(e.Sender.Login), State: Queued, ReceivedAt: time.Now(),
		subject: fmt.Sprint("installation ", e.Installation),
	}
	if e.Repo.Name != "" {
		d.Repository = field(e.Repo.FullName())
	}
	if d.Issue != 0 {
		d.URL, d.subject = field(e.Ref().URL()), subjectOf(e.Repo.ID, d.Issue)
	}
	if _, isStop := request.FindStop(e); isStop {
		// A line for each sender, so that an outsider's stop holds up nobody's.
		d.subject = fmt.Sprint(stopLane, " ", d.subject, " ", d.Sender)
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
			WHERE state = 'failed' AND `+condition+` RETURNING id, subject, installation`, args...)
		if err != nil {
			return err
		}
		count = len(jobs)
		return s.enqueue(ctx, tx, jobs)
	})
	return count, err
}
