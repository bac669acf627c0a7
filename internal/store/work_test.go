package store_test

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/store"
)

var done = store.Result{State: store.Done}

func testEachIssueIsWorkedInOrder(t *testing.T, r replicas) {
	const issues, each = 4, 25
	var busy [issues + 1]atomic.Bool
	var mu sync.Mutex
	seen := map[int][]int64{}
	r.work(t, func(_ context.Context, _ store.Delivery, e event.Event) store.Result {
		if busy[e.Issue.Number].Swap(true) {
			t.Errorf("two workers have issue %d", e.Issue.Number)
		}
		defer busy[e.Issue.Number].Store(false)
		time.Sleep(2 * time.Millisecond)
		mu.Lock()
		defer mu.Unlock()
		seen[e.Issue.Number] = append(seen[e.Issue.Number], e.Comment.ID)
		return done
	})
	var senders sync.WaitGroup
	for issue := 1; issue <= issues; issue++ {
		senders.Go(func() {
			for id := range int64(each) {
				if err := r[id%2].Accept(t.Context(), "guid", comment(issue, id)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	senders.Wait()

	awaitState(t, r[0], store.Done, issues*each)
	mu.Lock()
	defer mu.Unlock()
	for issue, ids := range seen {
		if ids = slices.Compact(ids); len(ids) != each || !slices.IsSorted(ids) {
			t.Errorf("issue %d was worked in the order %v", issue, ids)
		}
	}
}

func testRetryHoldsUpOnlyItsIssue(t *testing.T, r replicas) {
	var mended atomic.Bool
	r.work(t, func(_ context.Context, d store.Delivery, e event.Event) store.Result {
		switch {
		case e.Comment.ID == 1 && !mended.Load():
			return store.Result{State: store.Retrying, Reason: "502", After: 50 * time.Millisecond, Failures: d.Failures + 1}
		case e.Comment.ID == 1 && d.Failures == 0:
			t.Error("the count of failures was lost")
		case e.Comment.ID == 2 && !mended.Load():
			t.Error("an event passed one that is being retried")
		}
		return done
	})
	accept(t, r[0], comment(1, 1))
	accept(t, r[1], comment(1, 2))
	accept(t, r[0], comment(2, 3))

	awaitState(t, r[0], store.Retrying, 1)
	awaitState(t, r[0], store.Done, 1)
	if b := must(r[0].Backlog(t.Context()))(t); b.Unfinished != 2 || b.Oldest.IsZero() || b.Failed != 0 {
		t.Errorf("backlog = %+v", b)
	}
	mended.Store(true)
	awaitState(t, r[0], store.Done, 3)
}

func testWaitingHoldsUpNothing(t *testing.T, r replicas) {
	var passed atomic.Bool
	r.work(t, func(_ context.Context, _ store.Delivery, e event.Event) store.Result {
		if e.Comment.ID == 1 && !passed.Load() {
			return store.Result{State: store.Waiting, After: 50 * time.Millisecond}
		}
		passed.Store(true)
		return done
	})
	accept(t, r[0], comment(1, 1))
	accept(t, r[1], comment(1, 2))
	awaitState(t, r[0], store.Done, 2)
}

func testFailedWorkCanBeRetried(t *testing.T, r replicas) {
	var mended atomic.Bool
	r.work(t, func(_ context.Context, _ store.Delivery, e event.Event) store.Result {
		if !mended.Load() {
			return store.Result{State: store.Failed, Reason: "403"}
		}
		if diff := cmp.Diff(comment(1, e.Comment.ID), e); diff != "" {
			t.Errorf("the event changed in the store:\n%s", diff)
		}
		return done
	})
	for id := range int64(3) {
		accept(t, r[0], comment(1, id))
	}
	newest := awaitState(t, r[0], store.Failed, 3)[0]
	if newest.GUID != "guid-2" || newest.Event != "issue_comment.created" || newest.Reason != "403" || newest.URL != repo.URL+"/issues/1" {
		t.Errorf("newest failure = %+v", newest)
	}

	mended.Store(true)
	if n := must(r[1].Retry(t.Context(), newest.ID, 999))(t); n != 1 {
		t.Errorf("retried %d by id, want 1", n)
	}
	awaitState(t, r[0], store.Done, 1)
	if n := must(r[1].Retry(t.Context()))(t); n != 2 {
		t.Errorf("retried %d of the rest, want 2", n)
	}
	awaitState(t, r[0], store.Done, 3)
}

func testOddTextIsStored(t *testing.T, r replicas) {
	const odd = "nul \x00 quote ' $1 ? 日本語"
	sent := comment(1, 1)
	sent.Comment.Body, sent.Repo.Name = odd, odd
	r.work(t, func(_ context.Context, _ store.Delivery, e event.Event) store.Result {
		if e.Comment.Body != odd {
			t.Errorf("body = %q", e.Comment.Body)
		}
		return store.Result{State: store.Skipped, Reason: odd + "\xff"}
	})
	check(t, r[0].Accept(t.Context(), odd+"\xff", sent))
	awaitState(t, r[0], store.Skipped, 1)
	if found := must(r[0].Deliveries(t.Context(), store.Filter{Repository: "ACME/" + odd}))(t); len(found) != 1 {
		t.Errorf("the filter found %d deliveries, want 1", len(found))
	}
}

func testInstallations(t *testing.T, r replicas) {
	for id := range int64(3) {
		e := comment(int(id+1), id)
		e.Installation = id
		accept(t, r[0], e)
	}
	check(t, r[0].Suspend(t.Context(), 1))
	check(t, r[0].Uninstall(t.Context(), 2))
	r.work(t, func(_ context.Context, _ store.Delivery, e event.Event) store.Result {
		if e.Installation == 2 {
			t.Error("a removed installation was worked for")
		}
		return done
	})
	awaitState(t, r[0], store.Done, 1)
	awaitState(t, r[0], store.Skipped, 1)
	awaitState(t, r[0], store.Failed, 1)

	check(t, r[1].Resume(t.Context(), 1))
	awaitState(t, r[0], store.Done, 2)
}
