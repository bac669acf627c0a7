package github

import (
	"context"
	"strings"
	"sync"
	"time"
)

// SafeReadsPerMinute is a little under GitHub's secondary limit, which is 900 reads a minute of each endpoint.
const SafeReadsPerMinute = 850

// A readPacer lets reads go at once until an endpoint has had its share of the last minute.
type readPacer struct {
	mu    sync.Mutex
	turns map[string][]time.Time // the latest of each endpoint, oldest first
}

// take gives a read the first time at which it may go.
func (p *readPacer) take(path string, perMinute int, now time.Time) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.turns == nil {
		p.turns = map[string][]time.Time{}
	}
	key := endpointOf(path)
	turns := p.turns[key]
	turn := now
	if len(turns) >= perMinute {
		if free := turns[0].Add(time.Minute); free.After(now) {
			turn = free
		}
		turns = turns[1:]
	}
	p.turns[key] = append(turns, turn)
	return turn
}

// endpointOf leaves out what a path says of a repository, a run or a file. It may take two endpoints for one.
func endpointOf(path string) string {
	parts := strings.Split(path, "/")
	switch {
	case parts[0] != "repos" || len(parts) < 4:
		return parts[0]
	case parts[3] == "actions":
		return "actions/" + parts[len(parts)-1]
	}
	return parts[3]
}

// paceRead holds a read back, if the client is to stay under the secondary limit.
func (c *Client) paceRead(ctx context.Context, k call) {
	if c.options.ReadsPerMinute == 0 || k.effect != reads {
		return
	}
	turn := c.reads.take(k.path, c.options.ReadsPerMinute, time.Now())
	_ = Wait(ctx, time.Until(turn)) // if ctx ends, the request itself fails
}
