package store

import (
	"context"
	"fmt"
	"time"
)

const (
	// deliveryRetention is the longest that a delivery that ended well is listed. There are far more of them than of requests.
	deliveryRetention = 7 * 24 * time.Hour
	// redeliveryRetention outlasts GitHub's own list of deliveries, which goes back seven days at most.
	redeliveryRetention = 8 * 24 * time.Hour
	// maxRedeliveries ends the asking for a delivery that fails every time.
	maxRedeliveries = 10
	// pruneBatch bounds the rows of one delete, so that acknowledgements get their turn in between.
	pruneBatch = 1000
)

// Prune deletes the requests and finished deliveries that are older than retention. Unfinished work
// stays, and so do notes: they are small, and say whose the label is for as long as the issue lives.
func (s *Store) Prune(ctx context.Context, now time.Time, retention time.Duration) error {
	for _, rule := range []struct {
		table, key, expired string
		age                 time.Duration
	}{
		{"deliveries", "id", "state <> 'failed' AND finished_at", min(retention, deliveryRetention)},
		{"deliveries", "id", "state = 'failed' AND finished_at", retention},
		{"requests", "id", "admitted_at", retention},
		{"redeliveries", "attempt", "asked_at", redeliveryRetention},
		{"writes", "at", "at", time.Hour},
	} {
		statement := fmt.Sprintf(`DELETE FROM %[1]s WHERE %[2]s IN (SELECT %[2]s FROM %[1]s WHERE %[3]s < $1 LIMIT %[4]d)`,
			rule.table, rule.key, rule.expired, pruneBatch)
		for more := true; more; {
			var err error
			if more, err = s.exec(ctx, statement, now.Add(-rule.age).UnixMilli()); err != nil {
				return fmt.Errorf("pruning %s: %w", rule.table, err)
			}
		}
	}
	return nil
}

// ClaimRedelivery reports whether the caller should ask GitHub to repeat a failed attempt at a
// delivery. One replica gets to ask for each attempt.
func (s *Store) ClaimRedelivery(ctx context.Context, attempt int64, guid string) (bool, error) {
	return s.exec(ctx, `
		INSERT INTO redeliveries (attempt, guid, asked_at) SELECT $1, $2, $3
		WHERE (SELECT count(*) FROM redeliveries WHERE guid = $2) < $4 ON CONFLICT DO NOTHING`,
		attempt, storable(guid), time.Now().UnixMilli(), maxRedeliveries)
}

// ReleaseRedelivery gives a claim back when the asking failed.
func (s *Store) ReleaseRedelivery(ctx context.Context, attempt int64) error {
	_, err := s.exec(ctx, `DELETE FROM redeliveries WHERE attempt = $1`, attempt)
	return err
}
