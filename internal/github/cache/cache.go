// Package cache keeps what has been read from GitHub, and what has been parsed
// from it, within one bound on memory. Nothing in it expires: a value is found
// only by a version that the caller has just had from GitHub.
package cache

import (
	"context"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// A Cache is one scope of a shared store. The zero value keeps nothing. Values are shared, so nobody may change one.
type Cache struct {
	*store
	scope string
}

type store struct {
	mu         sync.Mutex
	entries    *simplelru.LRU[key, entry]
	size, room int
	loading    map[key]chan struct{}
}

type key struct{ scope, name string }

type entry struct {
	version string
	value   any
	size    int
}

// overhead is about what an entry takes besides its value and strings.
const overhead = 256

// New returns a cache of about so many bytes, which drops what was used least recently.
func New(bytes int) Cache {
	s := &store{room: bytes, loading: map[key]chan struct{}{}}
	s.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ key, e entry) { s.size -= e.size }) // It refuses only a count below 1.
	return Cache{store: s}
}

// In returns a scope within this one, which shares its bound and none of its entries.
func (c Cache) In(scope string) Cache { return Cache{c.store, c.scope + "\x00" + scope} }

// Find returns the value kept under a name, and its version.
func Find[V any](c Cache, name string) (value V, version string, found bool) {
	if c.store == nil {
		return value, "", false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	e, _ := c.entries.Get(key{c.scope, name})
	value, found = e.value.(V)
	return value, e.version, found
}

// Keep replaces what a name holds. A value that would take over half the room is not kept.
func Keep[V any](c Cache, name, version string, value V, size int) {
	if c.store == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	k := key{c.scope, name}
	c.entries.Remove(k)
	if size += overhead + len(c.scope) + len(name) + len(version); size > c.room/2 {
		return
	}
	c.entries.Add(k, entry{version, value, size})
	for c.size += size; c.size > c.room; {
		c.entries.RemoveOldest()
	}
}

// Forget drops what a name holds.
func (c Cache) Forget(name string) {
	if c.store != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.entries.Remove(key{c.scope, name})
	}
}

// Unkept is the size that a loader gives for a value that turned out not to be the version asked for.
const Unkept = -1

// Load returns a version of a name, calling load unless it is kept. Callers of one name take turns,
// so that sixteen requests parse a ledger once. They share no error, which may be one caller's alone.
func Load[V any](ctx context.Context, c Cache, name, version string, load func() (value V, size int, err error)) (value V, err error) {
	if c.store != nil {
		done, err := c.takeTurn(ctx, key{c.scope, name})
		if err != nil {
			return value, err
		}
		defer done()
	}
	if value, kept, found := Find[V](c, name); found && kept == version {
		return value, nil
	}
	value, size, err := load()
	if err == nil && size != Unkept {
		Keep(c, name, version, value, size)
	}
	return value, err
}

func (s *store) takeTurn(ctx context.Context, k key) (done func(), err error) {
	mine := make(chan struct{})
	for {
		s.mu.Lock()
		theirs, busy := s.loading[k]
		if !busy {
			s.loading[k] = mine
		}
		s.mu.Unlock()
		if !busy {
			return func() {
				s.mu.Lock()
				defer s.mu.Unlock()
				delete(s.loading, k)
				close(mine)
			}, nil
		}
		select {
		case <-theirs:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
