package store

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Workers are shared in two steps. A flood goes to a queue of its own, so that nobody else's event
// stands in line behind it. And in each queue a repository or an installation gets only some
// of the workers, so that one that hangs leaves the rest; River has that only in its paid edition.
const (
	floodQueue   = "flood"
	floodWorkers = 12

	repositoryWorkers   = 4
	installationWorkers = 8

	// stuckAfter is how long a tenant's workers may all be busy with the same jobs before its other jobs stop waiting for one.
	stuckAfter = 2 * time.Second
)

// A tenant is a repository or an installation.
type tenant struct {
	name    string
	workers int
}

// tenants are those that a job counts against, the narrower first.
func (j deliveryJob) tenants() [2]tenant {
	repository, _, _ := strings.Cut(j.Subject, "#")
	return [2]tenant{{repository, repositoryWorkers}, {fmt.Sprint("of ", j.Installation), installationWorkers}}
}

// maxTenants bounds the tenants whose rate of events is remembered.
const maxTenants = 10_000

// isFlood counts an event, and reports whether it comes faster than its tenant's share. For each of its
// workers, a tenant may send two at once, and then one every four seconds. Each replica counts its own.
func (s *Store) isFlood(j deliveryJob) bool {
	for _, t := range j.tenants() {
		limiter, known := s.eventRates.Get(t.name)
		if !known {
			limiter = rate.NewLimiter(rate.Limit(t.workers)/4, 2*t.workers)
			s.eventRates.Add(t.name, limiter)
		}
		if !limiter.Allow() {
			return true
		}
	}
	return false
}

// A tenantLimiter holds each tenant to its number of a queue's workers.
type tenantLimiter struct {
	mu         sync.Mutex
	semaphores map[string]*semaphore // by queue and tenant
}

type semaphore struct {
	slots       chan struct{}
	users       int // jobs that hold a slot or wait for one
	lastRelease time.Time
}

// acquire takes a slot of each of a job's tenants, or says when to try again.
func (l *tenantLimiter) acquire(ctx context.Context, queue string, j deliveryJob) (release func(), retryAfter time.Duration) {
	tenants := j.tenants()
	releaseFirst, retryAfter := l.acquireOne(ctx, queue+" "+tenants[0].name, tenants[0].workers)
	if retryAfter > 0 {
		return nil, retryAfter
	}
	releaseSecond, retryAfter := l.acquireOne(ctx, queue+" "+tenants[1].name, tenants[1].workers)
	if retryAfter > 0 {
		releaseFirst()
		return nil, retryAfter
	}
	return func() { releaseSecond(); releaseFirst() }, 0
}

func (l *tenantLimiter) acquireOne(ctx context.Context, name string, slots int) (release func(), retryAfter time.Duration) {
	l.mu.Lock()
	s := l.semaphores[name]
	if s == nil {
		s = &semaphore{slots: make(chan struct{}, slots), lastRelease: time.Now()}
		l.semaphores[name] = s
	}
	s.users++
	stuck := len(s.slots) == slots && time.Since(s.lastRelease) > stuckAfter
	l.mu.Unlock()
	leave := func(holdsSlot bool) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if holdsSlot {
			<-s.slots
			s.lastRelease = time.Now()
		}
		if s.users--; s.users == 0 {
			delete(l.semaphores, name)
		}
	}

	if stuck {
		leave(false)
		return nil, 2*stuckAfter + shortPause()
	}
	select {
	case s.slots <- struct{}{}:
		return func() { leave(true) }, 0
	case <-time.After(lockTimeout):
	case <-ctx.Done():
	}
	leave(false)
	return nil, shortPause()
}
