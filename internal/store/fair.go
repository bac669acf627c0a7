package store

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"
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

// floods tells which events come faster than their tenant's share. Each replica counts its own.
type floods struct {
	mu   sync.Mutex
	paid map[string]time.Time // until when each tenant's recent events have used its rate
}

// includes counts an event. A tenant may send two for each of its workers at once, and then one every four seconds for each.
func (f *floods) includes(j deliveryJob, now time.Time) bool {
	const perWorker, burst, maxIdle = 4 * time.Second, 8 * time.Second, 10_000
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.paid == nil {
		f.paid = map[string]time.Time{}
	} else if len(f.paid) > maxIdle {
		maps.DeleteFunc(f.paid, func(_ string, until time.Time) bool { return until.Before(now) })
	}
	for _, t := range j.tenants() {
		owed := max(f.paid[t.name].Sub(now), 0) + perWorker/time.Duration(t.workers)
		if owed > burst {
			return true
		}
		f.paid[t.name] = now.Add(owed)
	}
	return false
}

// seats holds each tenant to its number of a queue's workers.
type seats struct {
	mu    sync.Mutex
	taken map[string]*bench
}

// A bench is one tenant's seats in one queue.
type bench struct {
	seats    chan struct{}
	users    int       // seated or waiting
	lastFree time.Time // when a seat was last given up
}

// take seats a job, or says how long it should stay away.
func (s *seats) take(ctx context.Context, queue string, j deliveryJob) (leave func(), stayAway time.Duration) {
	tenants := j.tenants()
	leaveFirst, stayAway := s.takeOne(ctx, queue, tenants[0])
	if stayAway > 0 {
		return nil, stayAway
	}
	leaveSecond, stayAway := s.takeOne(ctx, queue, tenants[1])
	if stayAway > 0 {
		leaveFirst()
		return nil, stayAway
	}
	return func() { leaveSecond(); leaveFirst() }, 0
}

func (s *seats) takeOne(ctx context.Context, queue string, t tenant) (leave func(), stayAway time.Duration) {
	name := queue + " " + t.name
	s.mu.Lock()
	if s.taken == nil {
		s.taken = map[string]*bench{}
	}
	b := s.taken[name]
	if b == nil {
		b = &bench{seats: make(chan struct{}, t.workers), lastFree: time.Now()}
		s.taken[name] = b
	}
	b.users++
	stuck := len(b.seats) == t.workers && time.Since(b.lastFree) > stuckAfter
	s.mu.Unlock()
	depart := func(seated bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if seated {
			<-b.seats
			b.lastFree = time.Now()
		}
		if b.users--; b.users == 0 {
			delete(s.taken, name)
		}
	}

	if stuck {
		depart(false)
		return nil, 2*stuckAfter + shortPause()
	}
	select {
	case b.seats <- struct{}{}:
		return func() { depart(true) }, 0
	case <-time.After(lockPatience):
	case <-ctx.Done():
	}
	depart(false)
	return nil, shortPause()
}
