package cache_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/scopefit/scopefit/internal/github/cache"
)

func TestEachVersionIsLoadedOnceInEachScope(t *testing.T) {
	c := cache.New(1 << 20)
	var loads atomic.Int64
	for _, version := range []string{"1", "2"} {
		var callers sync.WaitGroup
		for i := range 16 {
			callers.Go(func() {
				scope := fmt.Sprint(i % 2)
				got, err := cache.Load(t.Context(), c.In(scope), "ledger", version, func() (string, int, error) {
					loads.Add(1)
					return scope + version, 1, nil
				})
				if got != scope+version || err != nil {
					t.Errorf("scope %s, version %s: got %q, %v", scope, version, got, err)
				}
			})
		}
		callers.Wait()
	}
	if loads.Load() != 4 {
		t.Errorf("%d loads, want 4", loads.Load())
	}
}

func TestFailuresAndOtherVersionsAreNotKept(t *testing.T) {
	c := cache.New(1 << 20)
	_, _ = cache.Load(t.Context(), c, "a", "1", func() (int, int, error) { return 1, 1, errors.New("502") })
	_, _ = cache.Load(t.Context(), c, "a", "1", func() (int, int, error) { return 2, cache.Unkept, nil })
	if got, _, found := cache.Find[int](c, "a"); found {
		t.Errorf("kept %d", got)
	}
}

func TestTheLeastRecentlyUsedGoFirst(t *testing.T) {
	c := cache.New(100_000)
	for _, name := range []string{"a", "b", "c", "a", "d"} {
		cache.Keep(c.In(name), name, "", name, 30_000)
	}
	cache.Keep(c.In("e"), "e", "", "e", 60_000)
	var kept []string
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		if value, _, found := cache.Find[string](c.In(name), name); found {
			kept = append(kept, value)
		}
	}
	if fmt.Sprint(kept) != "[a c d]" {
		t.Errorf("kept %q, want a, c and d", kept)
	}
}
