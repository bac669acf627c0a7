package store_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/store"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func newRequest(issue int, key string, at time.Time) request.Request {
	ref := event.Ref{Repo: repo, Number: issue}
	return request.Request{
		Ref: ref, Key: key, ID: request.NewID(ref, key, false), State: request.Waiting, AdmittedAt: at, Limits: agent.Limits{BudgetUSD: 2.5}, Ask: "fix this",
	}
}

// admit stores r, and returns the reservations that it was judged by.
func admit(t *testing.T, s *store.Store, r request.Request, since time.Time) (seen []runs.Run) {
	t.Helper()
	judge := func(reservations []runs.Run) request.Request { seen = reservations; return r }
	if !must(s.Admit(t.Context(), r.Ref, r.Key, since, judge))(t) {
		t.Fatalf("%s was not admitted", r.Key)
	}
	return seen
}

func testMemoryRoundTrip(t *testing.T, r replicas) {
	old, refused, live := newRequest(1, "opened", noon.Add(-time.Hour)), newRequest(1, "comment-1", noon), newRequest(1, "comment-2", noon)
	for _, each := range []request.Request{old, refused, live} {
		admit(t, r[0], each, noon)
	}
	refused.State, live.State, live.Run.ID = request.Refused, request.Started, 1<<40
	old.State = request.Finished
	check(t, r[0].Save(t.Context(), old))
	check(t, r[0].Save(t.Context(), refused))
	check(t, r[0].Save(t.Context(), live))
	check(t, r[0].SaveNotes(t.Context(), live.Ref, request.Notes{Rival: "replaced"}))
	check(t, r[0].SaveNotes(t.Context(), live.Ref, request.Notes{Labelled: true}))

	renamed := live.Ref
	renamed.Repo.Name = "renamed"
	want := request.Thread{Notes: request.Notes{Labelled: true}, Requests: []request.Request{old, refused, live}}
	if diff := cmp.Diff(want, must(r[1].Thread(t.Context(), renamed))(t)); diff != "" {
		t.Errorf("thread:\n%s", diff)
	}
	reservations := admit(t, r[1], newRequest(2, "opened", noon), noon)
	if diff := cmp.Diff([]runs.Run{{Reserved: true, RequestID: live.ID, Issue: 1, At: noon, BudgetUSD: 2.5, Live: true}}, reservations); diff != "" {
		t.Errorf("reservations:\n%s", diff)
	}
	if issue := must(r[1].IssueOfRun(t.Context(), repo, live.Run.ID))(t); issue != 1 {
		t.Errorf("the run belongs to issue %d, want 1", issue)
	}
	if issue := must(r[1].IssueOfRun(t.Context(), repo, 0))(t); issue != 0 {
		t.Errorf("no run belongs to issue %d", issue)
	}
	listed := must(r[1].Requests(t.Context(), store.Filter{Repository: "acme/app", Since: noon}))(t)
	if len(listed) != 3 || listed[0].Ref.Number != 2 || listed[0].Ask != "" {
		t.Errorf("listed %+v, want the three newest without their text", listed)
	}
	if r[0].Save(t.Context(), newRequest(3, "opened", noon)) == nil {
		t.Error("saved a request that was never admitted")
	}
}

func testAdmissionIsOneTransaction(t *testing.T, r replicas) {
	const asks, limit = 20, 7
	var admitted atomic.Int64
	var racers sync.WaitGroup
	for i := range 3 * asks {
		racers.Go(func() {
			ask := newRequest(i%asks+1, "opened", noon)
			ok, err := r[i/asks%2].Admit(t.Context(), ask.Ref, ask.Key, noon, func(reservations []runs.Run) request.Request {
				if len(reservations) >= limit {
					ask.State = request.Refused
				}
				return ask
			})
			if err != nil {
				t.Error(err)
			}
			if ok {
				admitted.Add(1)
			}
		})
	}
	racers.Wait()
	if counted := len(admit(t, r[0], newRequest(99, "opened", noon), noon)); admitted.Load() != asks || counted != limit {
		t.Errorf("%d admitted and %d counted, want %d and %d", admitted.Load(), counted, asks, limit)
	}
}

func testPacingPutsDispatchesFirst(t *testing.T, r replicas) {
	granted := func(installation int64, dispatch bool) int64 {
		var count atomic.Int64
		var racers sync.WaitGroup
		for i := range 15 {
			racers.Go(func() {
				wait, err := r[i%2].Pacer(10).Take(t.Context(), installation, dispatch)
				if err != nil || wait > time.Minute {
					t.Errorf("Take = %v, %v", wait, err)
				}
				if wait == 0 {
					count.Add(1)
				}
			})
		}
		racers.Wait()
		return count.Load()
	}
	if got := fmt.Sprint(granted(1, false), granted(1, true), granted(2, true)); got != "8 2 10" {
		t.Errorf("other writes, then dispatches, then another installation's got %s, want 8 2 10", got)
	}
}

func testPruneKeepsWhatIsNeeded(t *testing.T, r replicas) {
	const day = 24 * time.Hour
	states := []store.State{store.Done, store.Failed, store.Waiting}
	r.work(t, func(_ context.Context, _ store.Delivery, e event.Event) store.Result {
		return store.Result{State: states[e.Comment.ID], After: time.Hour}
	})
	for id, state := range states {
		accept(t, r[0], comment(1, int64(id)))
		awaitState(t, r[0], state, 1)
	}
	admit(t, r[0], newRequest(1, "opened", time.Now()), noon)

	for _, step := range []struct {
		after                time.Duration
		deliveries, requests int
	}{{day, 3, 1}, {8 * day, 2, 1}, {91 * day, 1, 0}} {
		check(t, r[1].Prune(t.Context(), time.Now().Add(step.after), 90*day))
		deliveries := must(r[0].Deliveries(t.Context(), store.Filter{}))(t)
		requests := must(r[0].Requests(t.Context(), store.Filter{}))(t)
		if len(deliveries) != step.deliveries || len(requests) != step.requests {
			t.Errorf("after %v: %d deliveries and %d requests, want %+v", step.after, len(deliveries), len(requests), step)
		}
	}
}

func testRedeliveryIsClaimedOnceAndEnds(t *testing.T, r replicas) {
	claim := func(s *store.Store, attempt int64) bool {
		return must(s.ClaimRedelivery(t.Context(), 1<<40+attempt, "guid"))(t)
	}
	if !claim(r[0], 0) || claim(r[1], 0) {
		t.Error("want the first replica to have the claim, and not the second")
	}
	check(t, r[0].ReleaseRedelivery(t.Context(), 1<<40))
	claims := 0
	for attempt := range int64(20) {
		if claim(r[1], attempt) {
			claims++
		}
	}
	if claims != 10 {
		t.Errorf("a delivery that always fails was claimed %d times, want 10", claims)
	}
}
