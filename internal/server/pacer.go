package server

import (
	"context"
	"sync"
	"time"
)

const (
	// The writes that wait are spread over at most this long. Dispatches come back soon, since a person is waiting.
	dispatchSpread = time.Minute
	otherSpread    = 5 * time.Minute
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
	spread := otherSpread
	if l.dispatch {
		spread = dispatchSpread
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
