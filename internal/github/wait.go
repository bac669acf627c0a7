package github

import (
	"context"
	"time"
)

// Wait sits out a pause, such as the one that [Retryable] gives, unless ctx ends first.
func Wait(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
