package store

import (
	"context"
	"strings"
	"time"
)

// supersededReason is that of a push whose check is left to a newer one.
const supersededReason = "a newer push has its own check"

// supersede drops every unfinished event of a pull request's code but the newest, and reports whether q was one.
func (s *Store) supersede(ctx context.Context, q *queued) (bool, error) {
	if !strings.HasPrefix(q.Event, "pull_request.") {
		return false, nil
	}
	const pushes = `finished_at IS NULL AND subject = $1 AND event LIKE 'pull_request.%'`
	waiting, err := collect(ctx, s.reader, single[int64],
		`SELECT id FROM deliveries WHERE `+pushes+` ORDER BY id DESC LIMIT 2`, q.subject)
	if len(waiting) < 2 {
		return false, err
	}
	_, err = s.exec(ctx, `UPDATE deliveries SET state = 'skipped', reason = $3, finished_at = $4, slim = '' WHERE `+pushes+` AND id < $2`,
		q.subject, waiting[0], supersededReason, time.Now().UnixMilli())
	return q.ID < waiting[0], err
}
