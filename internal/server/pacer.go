package server

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

const (
	// spread is the longest that a line of waiting writes gets.
	spread = 5 * time.Minute
	// dispatchGrace is how long a dispatch has to come back before other writes may take its place.
	dispatchGrace = 5 * time.Second
)

// A pacer orders the writes that the store's pacer has no room for. Each is told a time of its own,
// so that hundreds do not come back for one free place, and while a dispatch waits nothing else goes.
type pacer struct {
	server *Server // whose store is opened later
	mu     sync.Mutex
	lines  map[line]place
}

type line struct {
	installation int64
	dispatch     bool
}

// A place is the end of a line.
type place struct{ last, latest time.Time }

func newPacer(s *Server) *pacer { return &pacer{server: s, lines: map[line]place{}} }

func (p *pacer) Take(ctx context.Context, installation int64, dispatch bool) (wait time.Duration, err error) {
	if !dispatch {
		p.mu.Lock()
		wait = time.Until(p.lines[line{installation, true}].latest.Add(dispatchGrace))
		p.mu.Unlock()
	}
	if wait <= 0 {
		wait, err = p.server.store.Pacer(p.server.options.WritesPerMinute).Take(ctx, installation, dispatch)
	}
	return p.queueUp(line{installation, dispatch}, wait, time.Now()), err
}

func (p *pacer) Wait(ctx context.Context, installation int64, share float64) (time.Duration, error) {
	wait, err := p.server.store.Pacer(p.server.options.WritesPerMinute).Wait(ctx, installation, share)
	return p.queueUp(line{installation, share == 1}, wait, time.Now()), err
}

// queueUp lengthens a wait to the next place in the line, which starts again from the front when it is full.
func (p *pacer) queueUp(l line, wait time.Duration, now time.Time) time.Duration {
	if wait <= 0 {
		return 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	end, front := p.lines[l], now.Add(wait)
	end.last = end.last.Add(time.Minute / time.Duration(p.server.options.WritesPerMinute))
	if end.last.Before(front) || end.last.After(front.Add(spread)) {
		end.last = front
	}
	if end.last.After(end.latest) {
		end.latest = end.last
	}
	p.lines[l] = end
	return end.last.Sub(now)
}

// turns remembers when each issue's waiting dispatch is due. Both its delivery and its watch
// would else come back for it, at three calls a visit.
type turns struct {
	mu  sync.Mutex
	due map[[2]int64]time.Time // by repository and issue
}

func issueOf(e event.Event) [2]int64 { return [2]int64{e.Repo.ID, int64(e.Issue.Number)} }

// note takes the end of a visit to the event's issue.
func (t *turns) note(e event.Event, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.due, issueOf(e))
	if wait, _ := github.Retryable(err); errors.Is(err, github.ErrDispatchWaits) {
		maps.DeleteFunc(t.due, func(_ [2]int64, due time.Time) bool { return time.Until(due) <= 0 })
		t.due[issueOf(e)] = time.Now().Add(wait)
	}
}

func (t *turns) wait(e event.Event) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Until(t.due[issueOf(e)])
}
