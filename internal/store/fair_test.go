package store_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/store"
)

func testAHangingFloodStopsNobody(t *testing.T, r replicas) {
	const flood = 60
	ctx, mend := context.WithCancel(t.Context())
	var hanging atomic.Int64
	r.workOn(t, 16, func(_ context.Context, _ store.Delivery, e event.Event) store.Result {
		if e.Repo.ID == comment(1, 1).Repo.ID {
			hanging.Add(1)
			<-ctx.Done()
		}
		return done
	})
	defer mend()
	for issue := range flood {
		accept(t, r[0], comment(issue+1, 1))
	}
	sibling, stranger := comment(1, 1), comment(1, 1)
	sibling.Repo.ID++
	stranger.Repo.ID, stranger.Installation = sibling.Repo.ID+1, stranger.Installation+1
	accept(t, r[0], sibling)
	accept(t, r[1], stranger)

	awaitState(t, r[0], store.Done, 2)
	const inBothQueuesOfBothReplicas = 4 * 2 * 2
	if hanging.Load() > inBothQueuesOfBothReplicas {
		t.Errorf("one repository has %d workers", hanging.Load())
	}
	mend()
	awaitState(t, r[0], store.Done, flood+2)
}

func testANewerPushReplacesAWaitingOne(t *testing.T, r replicas) {
	push := func(sha string) event.Event {
		e := comment(1, 1)
		e.Name, e.Action, e.Pull = event.PullRequest, "synchronize", &event.Pull{Number: 1, HeadSHA: sha}
		return e
	}
	review := comment(1, 1)
	review.Name, review.Action = event.ReviewSubmitted, "submitted"
	for _, e := range []event.Event{push("a"), review, push("b"), push("put off")} {
		accept(t, r[0], e)
	}
	r.work(t, func(_ context.Context, _ store.Delivery, e event.Event) store.Result {
		switch {
		case e.Pull == nil, e.Pull.HeadSHA == "last":
		case e.Pull.HeadSHA == "put off":
			return store.Result{State: store.Waiting, After: time.Hour}
		default:
			t.Errorf("push %s was checked", e.Pull.HeadSHA)
		}
		return done
	})
	awaitState(t, r[0], store.Waiting, 1)
	accept(t, r[1], push("last"))
	awaitState(t, r[0], store.Done, 2)
	awaitState(t, r[0], store.Skipped, 3)
}
