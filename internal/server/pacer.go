package server

import (
	"context"
	"sync"
	"time"
)

const (
	// maxQueueTime is the longest that a queue of waiting writes gets.
	maxQueueTime = 5 * time.Minute
	// dispatchGrace is how long a dispatch has to come back before other writes may take its place.
	dispatchGrace = 5 * time.Second
)

// A pacer orders the writes that the store's pacer has no room for. Each is told a time of its own,
// so that hundreds do not come back for one free slot, and while a dispatch waits nothing else goes.
type pacer struct {
	server *Server // whose store is opened later
	mu     sync.Mutex
	queues map[writeQueue]queueEnd
}

// A writeQueue is one installation's dispatches, or its other writes.
type writeQueue struct {
	installation int64
	dispatch     bool
}

type queueEnd struct {
	last   time.Time // the slot of the newest write
	latest time.Time // the furthest slot of any write
}

func newPacer(s *Server) *pacer { return &pacer{server: s, queues: map[writeQueue]queueEnd{}} }

func (p *pacer) Take(ctx context.Context, installation int64, dispatch bool) (wait time.Duration, err error) {
	if !dispatch {
		p.mu.Lock()
		wait = time.Until(p.queues[writeQueue{installation, true}].latest.Add(dispatchGrace))
		p.mu.Unlock()
	}
	if wait <= 0 {
		wait, err = p.server.store.Pacer(p.server.options.WritesPerMinute).Take(ctx, installation, dispatch)
	}
	return p.enqueue(writeQueue{installation, dispatch}, wait, time.Now()), err
}

func (p *pacer) Wait(ctx context.Context, installation int64, share float64) (time.Duration, error) {
	wait, err := p.server.store.Pacer(p.server.options.WritesPerMinute).Wait(ctx, installation, share)
	return p.enqueue(writeQueue{installation, share == 1}, wait, time.Now()), err
}

// enqueue lengthens a wait to the next slot in the queue, which starts again from the front when it is full.
func (p *pacer) enqueue(queue writeQueue, wait time.Duration, now time.Time) time.Duration {
	if wait <= 0 {
		return 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	end, front := p.queues[queue], now.Add(wait)
	end.last = end.last.Add(time.Minute / time.Duration(p.server.options.WritesPerMinute))
	if end.last.Before(front) || end.last.After(front.Add(maxQueueTime)) {
		end.last = front
	}
	if end.last.After(end.latest) {
		end.latest = end.last
	}
	p.queues[queue] = end
	return end.last.Sub(now)
}
