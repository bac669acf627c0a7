package store

import (
	"context"
	"database/sql"
	"math"
	"strconv"
	"time"
)

// GitHub's secondary limits on creating content.
const (
	WritesPerMinute = 80
	writesPerHour   = 500
)

// othersShare keeps the last fifth of each limit for dispatches: a late label matters less than a late run.
const othersShare = 0.8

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
		if err := p.store.advisoryLock(ctx, tx, lockPacing, strconv.FormatInt(installation, 10)); err != nil {
			return err
		}
		share := othersShare
		if dispatch {
			share = 1
		}
		if wait, err = p.wait(ctx, tx, installation, share); wait > 0 || err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO writes (installation, at) VALUES ($1, $2)`, installation, time.Now().UnixMilli())
		return err
	})
	return wait, err
}

// Wait says how long it is until less than a share of each limit is in use. It claims nothing.
func (p Pacer) Wait(ctx context.Context, installation int64, share float64) (time.Duration, error) {
	return p.wait(ctx, p.store.reader, installation, share)
}

func (p Pacer) wait(ctx context.Context, db querier, installation int64, share float64) (wait time.Duration, err error) {
	for window, limit := range map[time.Duration]int{
		time.Minute: p.perMinute,
		time.Hour:   max(writesPerHour, p.perMinute*writesPerHour/WritesPerMinute),
	} {
		// The window is full for as long as the write that many back is inside it.
		at, err := queryOne(ctx, db, single[int64],
			`SELECT at FROM writes WHERE installation = $1 ORDER BY at DESC LIMIT 1 OFFSET $2`,
			installation, int(math.Ceil(share*float64(limit)))-1)
		if err != nil {
			return 0, err
		}
		wait = max(wait, time.Until(time.UnixMilli(at).Add(window)))
	}
	return wait, nil
}
