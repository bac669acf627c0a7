package server

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
)

const (
	upkeepInterval = 5 * time.Minute
	// sweepOverlap allows for GitHub listing an attempt late, and for its clock differing from ours.
	sweepOverlap = 15 * time.Minute
	// maxRedeliveries bounds one sweep, to stay under GitHub's 180 writes a minute.
	maxRedeliveries = 150
)

// maintain recovers missed deliveries and prunes the store, at once and then at intervals.
// Every replica does so; the store keeps them from asking for the same delivery twice.
func (s *Server) maintain(ctx context.Context) {
	since := time.Now().Add(-config.LongestRequestAge)
	for {
		began, pause := time.Now(), upkeepInterval
		if s.github.IsApp() { // A repository webhook's deliveries can be listed only with admin rights.
			switch complete, err := s.redeliverMissed(ctx, since); {
			case errors.Is(err, github.ErrForbidden):
				s.log.Error("GitHub refuses the App's credentials: check SCOPEFIT_APP_ID, the private key and this machine's clock", "error", err)
			case err != nil && ctx.Err() == nil:
				s.log.Warn("Missed deliveries not recovered", "error", err)
				wait, _ := github.Retryable(err)
				pause = max(wait, time.Minute)
			case complete:
				since = began.Add(-sweepOverlap)
			default:
				pause = time.Minute
			}
		}
		if err := s.store.Prune(ctx, began, s.options.Retention); err != nil && ctx.Err() == nil {
			s.log.Warn("Store not pruned", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// redeliverMissed asks GitHub to send again what it could not deliver since a time, and reports whether it got through all of that.
func (s *Server) redeliverMissed(ctx context.Context, since time.Time) (complete bool, err error) {
	attempts, err := s.github.Deliveries(ctx, since)
	if errors.Is(err, github.ErrTooLarge) {
		s.log.Warn("Only the newest deliveries were searched for missed ones", "searched", len(attempts))
	} else if err != nil {
		return false, err
	}
	asked := 0
	for _, attempt := range missed(attempts) {
		if asked == maxRedeliveries {
			return false, nil
		}
		claimed, err := s.store.ClaimRedelivery(ctx, attempt.ID, attempt.GUID)
		if err != nil {
			return false, err
		}
		if !claimed {
			continue
		}
		asked++
		switch err := s.github.Redeliver(ctx, attempt.ID); {
		case err == nil:
			s.metrics.redeliveries.Inc()
			s.log.Info("Redelivery asked for", "delivery", attempt.GUID)
		case errors.Is(err, github.ErrNotFound), errors.Is(err, github.ErrInvalid):
			s.log.Warn("Redelivery refused", "delivery", attempt.GUID, "error", err)
		default:
			release, cancel := context.WithTimeout(context.WithoutCancel(ctx), readyTimeout)
			defer cancel()
			return false, errors.Join(err, s.store.ReleaseRedelivery(release, attempt.ID))
		}
	}
	return true, nil
}

// missed picks, from attempts listed newest first, the latest one of each delivery that never got through, oldest first.
func missed(attempts []github.Delivery) (failed []github.Delivery) {
	settled := map[string]bool{}
	for _, attempt := range attempts {
		settled[attempt.GUID] = settled[attempt.GUID] || attempt.Succeeded()
	}
	for _, attempt := range attempts {
		if !settled[attempt.GUID] {
			settled[attempt.GUID] = true
			failed = append(failed, attempt)
		}
	}
	slices.Reverse(failed)
	return failed
}
