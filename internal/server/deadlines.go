package server

import (
	"maps"
	"sync"
	"time"
)

// deadlines remembers, for each key, the time before which it is no use calling GitHub.
type deadlines[K comparable] struct {
	mu    sync.Mutex
	until map[K]time.Time
}

// set replaces a key's deadline. A wait of zero clears it.
func (d *deadlines[K]) set(key K, wait time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.until, key)
	if d.until == nil {
		d.until = map[K]time.Time{}
	}
	if wait > 0 {
		maps.DeleteFunc(d.until, func(_ K, until time.Time) bool { return time.Until(until) <= 0 })
		d.until[key] = time.Now().Add(wait)
	}
}

func (d *deadlines[K]) wait(key K) time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	return time.Until(d.until[key])
}
