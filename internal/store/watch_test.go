package store_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/store"
)

func testATimeOutIsRecorded(t *testing.T, r replicas) {
	r[0].SetHandlerTimeout(time.Millisecond)
	r[1].SetHandlerTimeout(time.Millisecond)
	r.work(t, func(ctx context.Context, _ store.Delivery, _ event.Event) store.Result {
		<-ctx.Done()
		return store.Result{State: store.Waiting, After: time.Hour, Failures: 1}
	})
	accept(t, r[0], comment(1, 1))
	accept(t, r[0], comment(1, 2))
	awaitState(t, r[0], store.Waiting, 2)
}

func testAWatchIsLookedAtOnceAndAWakeIsNotLost(t *testing.T, r replicas) {
	asked := newRequest(1, "opened", noon)
	r[0].WatchEvery = 0
	admit(t, r[0], asked, noon)

	ctx, stop := context.WithCancel(t.Context())
	var looks atomic.Int32
	var passes sync.WaitGroup
	for _, s := range r {
		passes.Go(func() {
			s.Reconcile(ctx, func(ctx context.Context, w store.Watch) store.Result {
				if w.Ref != asked.Ref {
					t.Errorf("looked at %v", w.Ref)
				}
				if looks.Add(1) == 1 {
					check(t, s.Wake(ctx, w.Ref))
				}
				return done
			})
		})
	}
	for looks.Load() < 2 || must(r[0].Backlog(ctx))(t).Unfinished > 0 {
		time.Sleep(10 * time.Millisecond)
	}
	stop()
	if passes.Wait(); looks.Load() != 2 {
		t.Errorf("%d looks, want one and one for the wake", looks.Load())
	}
}

func testTheLatestStopIsKept(t *testing.T, r replicas) {
	ref := event.Ref{Repo: repo, Number: 1}
	latest := request.Stop{At: request.Moment{At: noon, Comment: 2}, By: "alice"}
	for _, stop := range []request.Stop{{At: request.Moment{At: noon.Add(-time.Second), Comment: 3}}, latest, {At: request.Moment{At: noon, Comment: 1}}} {
		check(t, r[0].SaveStop(t.Context(), ref, stop))
	}
	check(t, r[1].SaveNotes(t.Context(), ref, request.Notes{})) // by a worker that read them before the stop
	if got := must(r[1].Thread(t.Context(), ref))(t).Stop; got != latest {
		t.Errorf("the stop is %+v", got)
	}
}
