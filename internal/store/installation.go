package store

import (
	"context"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
)

// These follow an installation's events. They keep no state of their own to go stale when one is
// missed: GitHub sends nothing for a suspended or removed installation, so only what is already
// stored needs attention.

const (
	// SuspendedReason marks a failed delivery that [Store.Suspended] is to report.
	SuspendedReason = "the App's installation is suspended; this is retried when it is unsuspended"
	// installationsWork spares the installation's own events, one of which is being handled.
	installationsWork = `installation = $1 AND issue <> 0`
)

// Suspend sets an installation's unfinished deliveries aside as failed.
func (s *Store) Suspend(ctx context.Context, installation int64) error {
	_, err := s.exec(ctx, `
		UPDATE deliveries SET state = 'failed', reason = $2, finished_at = $3
		WHERE finished_at IS NULL AND `+installationsWork,
		installation, SuspendedReason, time.Now().UnixMilli())
	return err
}

// Suspended lists the installations whose deliveries are set aside until a suspension ends.
func (s *Store) Suspended(ctx context.Context) ([]int64, error) {
	return collect(ctx, s.reader, single[int64],
		`SELECT DISTINCT installation FROM deliveries WHERE state = 'failed' AND reason = $1`, SuspendedReason)
}

// Resume queues an installation's failed deliveries again, and ends the back-off of its watches.
func (s *Store) Resume(ctx context.Context, installation int64) error {
	if _, err := s.requeue(ctx, installationsWork, installation); err != nil {
		return err
	}
	_, err := s.exec(ctx, `
		UPDATE watches SET due_at = 0 WHERE failures > 0
		AND repository_id IN (SELECT repository_id FROM requests WHERE installation = $1)`, installation)
	return err
}

// Uninstall drops an installation's unfinished and failed deliveries, its waiting requests, and all their text.
func (s *Store) Uninstall(ctx context.Context, installation int64) error {
	if _, err := s.exec(ctx, `
		UPDATE deliveries SET state = 'skipped', reason = 'the App was uninstalled', finished_at = $2, slim = ''
		WHERE (finished_at IS NULL OR state = 'failed') AND `+installationsWork, installation, time.Now().UnixMilli()); err != nil {
		return err
	}
	return s.abandon(ctx, `installation = $1`, installation)
}

// Abandon drops the waiting requests of an issue whose repository is out of the App's reach, and their text.
func (s *Store) Abandon(ctx context.Context, ref event.Ref) error {
	return s.abandon(ctx, `repository_id = $1 AND issue = $2`, ref.Repo.ID, ref.Number)
}

func (s *Store) abandon(ctx context.Context, condition string, args ...any) error {
	requests, err := collect(ctx, s.reader, document[request.Request], `SELECT request FROM requests WHERE `+condition, args...)
	for i := 0; err == nil && i < len(requests); i++ {
		if r := requests[i]; r.State.Pending() || r.Ask != "" || r.Issue != nil || r.Plan != nil || r.Part.Earlier != nil {
			err = s.Save(ctx, r.Abandoned())
		}
	}
	return err
}
