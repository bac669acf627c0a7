//go:build integration

package store_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/store"
	"github.com/scopefit/scopefit/internal/test/pgtest"
)

// startReplicas opens both at once, so that every test also has them migrate side by side.
func startReplicas(t *testing.T, url string) (r replicas) {
	t.Helper()
	var errs [len(r)]error
	var starting sync.WaitGroup
	for i := range r {
		starting.Go(func() { r[i], errs[i] = store.Open(t.Context(), url, quiet) })
	}
	starting.Wait()
	for i, s := range r {
		check(t, errs[i])
		t.Cleanup(func() { check(t, s.Close()) })
	}
	return r
}

func TestIntegrationPostgres(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	testNewerDatabaseIsRefused(t, "pgx", cluster.NewDatabase(t))
	testSuite(t, func(t *testing.T) replicas { return startReplicas(t, cluster.NewDatabase(t)) })
}

func TestIntegrationLeaseThroughAnOutage(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	r := startReplicas(t, cluster.NewDatabase(t))
	began, gaveUp := make(chan struct{}), make(chan struct{})
	var called atomic.Bool
	r.work(t, func(ctx context.Context, _ store.Delivery, _ event.Event) store.Result {
		if !called.Swap(true) {
			close(began)
			<-ctx.Done()
			close(gaveUp)
		}
		return done
	})
	accept(t, r[0], comment(1, 1))
	<-began

	cluster.Crash(t)
	if r[0].Accept(t.Context(), "guid", comment(2, 2)) == nil || r[0].Ready(t.Context()) == nil || r[1].Ready(t.Context()) == nil {
		t.Error("a store without its database took an event or said it was ready")
	}
	select {
	case <-gaveUp:
	case <-time.After(2 * time.Minute):
		t.Fatal("work went on without a lease")
	}

	cluster.Resume(t)
	awaitState(t, r[1], store.Done, 1)
}

func TestIntegrationOldJSONIsMigrated(t *testing.T) {
	t.Parallel()
	testOldJSONIsMigrated(t, "pgx", pgtest.Start(t).NewDatabase(t))
}
