package store

import (
	"context"
	"database/sql"
	"strconv"
	"time"
)

// GitHub's secondary limits on creating content.
const (
	WritesPerMinute = 80
	writesPerHour   = 500
)

// A Pacer keeps each installation's writes to GitHub within a limit per minute and one per hour, across replicas.
type Pacer struct {
	store     *Store
	perMinute int
}

// Pacer returns a pacer for a positive limit. One above GitHub's own, as suits an Enterprise Server, raises the hourly limit in step.
func (s *Store) Pacer(perMinute int) Pacer { return Pacer{s, perMinute} }

// Take claims one write, or says how long it is until one is free.
func (p Pacer) Take(ctx context.Context, installation int64, dispatch bool) (wait time.Duration, err error) {
	err = p.store.update(ctx, func(tx *sql.Tx) error {
		if err := p.store.exclude(ctx, tx, lockPacing, strconv.FormatInt(installation, 10)); err != nil {
			return err
		}
		now := time.Now()
		for _, w := range windows(p.perMinute, dispatch) {
			// The window is full for as long as the write that many back is inside it.
			earliest, err := collect(ctx, tx, single[int64],
				`SELECT at FROM writes WHERE installation = $1 ORDER BY at DESC LIMIT 1 OFFSET $2`, installation, w.writes-1)
			if err != nil {
				return err
			}
			for _, at := range earliest {
				wait = max(wait, time.UnixMilli(at).Add(w.length).Sub(now))
			}
		}
		if wait > 0 {
			return nil
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO writes (installation, at) VALUES ($1, $2)`, installation, now.UnixMilli())
		return err
	})
	return wait, err
}

type window struct {
	length time.Duration
	writes int
}

// windows keeps the last fifth of each limit for dispatches: a late label matters less than a late run.
func windows(perMinute int, dispatch bool) []window {
	limits := []window{
		{time.Minute, perMinute},
		{time.Hour, max(writesPerHour, perMinute*writesPerHour/WritesPerMinute)},
	}
	if !dispatch {
		for i := range limits {
			limits[i].writes -= limits[i].writes / 5
		}
	}
	return limits
}
