package backlog

import (
	"context"
	"time"

	"github.com/scopefit/scopefit/internal/github"
)

// WritesPerMinute is GitHub's own limit.
const WritesPerMinute = 80

// maxWaits bounds the rate limits that one call sits out.
const maxWaits = 5

// A Pace keeps a long series of calls within GitHub's limits.
type Pace struct {
	PerMinute int                 // writes; 0 for no limit
	Patience  time.Duration       // the longest rate limit to sit out
	Waiting   func(time.Duration) // optional; told of each wait for a rate limit

	writes []time.Time // the last PerMinute of them
}

// BeforeWrite waits until one more write is within the limit.
func (p *Pace) BeforeWrite(ctx context.Context) error {
	if p.PerMinute == 0 {
		return nil
	}
	if len(p.writes) == p.PerMinute {
		if err := github.Wait(ctx, time.Minute-time.Since(p.writes[0])); err != nil {
			return err
		}
		p.writes = p.writes[1:]
	}
	p.writes = append(p.writes, time.Now())
	return nil
}

// Retry makes a call, and makes it again once a rate limit that refused it is over.
func (p *Pace) Retry(ctx context.Context, call func() error) error {
	for waits := 0; ; waits++ {
		err := call()
		wait, _ := github.Retryable(err)
		if wait <= 0 || wait > p.Patience || waits == maxWaits {
			return err
		}
		if p.Waiting != nil {
			p.Waiting(wait)
		}
		if err := github.Wait(ctx, wait); err != nil {
			return err
		}
	}
}
