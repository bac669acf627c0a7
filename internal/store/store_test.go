package store_test

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/store"
)

var (
	_ bot.Memory   = (*store.Store)(nil)
	_ github.Pacer = store.Pacer{}
)

// replicas are stores on one new database: two on PostgreSQL, and on SQLite the same one twice.
type replicas [2]*store.Store

// testSuite is what both databases must pass.
func testSuite(t *testing.T, start func(*testing.T) replicas) {
	for name, test := range map[string]func(*testing.T, replicas){
		"EachIssueIsWorkedInOrder":       testEachIssueIsWorkedInOrder,
		"RetryHoldsUpOnlyItsIssue":       testRetryHoldsUpOnlyItsIssue,
		"WaitingHoldsUpNothing":          testWaitingHoldsUpNothing,
		"AHangingFloodStopsNobody":       testAHangingFloodStopsNobody,
		"ANewerPushReplacesAWaitingOne":  testANewerPushReplacesAWaitingOne,
		"FailedWorkCanBeRetried":         testFailedWorkCanBeRetried,
		"OddTextIsStored":                testOddTextIsStored,
		"Installations":                  testInstallations,
		"ATimeOutIsRecorded":             testATimeOutIsRecorded,
		"AWatchIsLookedAtOnce":           testAWatchIsLookedAtOnceAndAWakeIsNotLost,
		"TheLatestStopIsKept":            testTheLatestStopIsKept,
		"MemoryRoundTrip":                testMemoryRoundTrip,
		"AFailedStartIsListed":           testAFailedStartIsListedUntilSomeoneAsksAgain,
		"AdmissionIsOneTransaction":      testAdmissionIsOneTransaction,
		"PacingPutsDispatchesFirst":      testPacingPutsDispatchesFirst,
		"PruneKeepsWhatIsNeeded":         testPruneKeepsWhatIsNeeded,
		"RedeliveryIsClaimedOnceAndEnds": testRedeliveryIsClaimedOnceAndEnds,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t))
		})
	}
}

func TestSQLite(t *testing.T) {
	t.Parallel()
	testSuite(t, func(t *testing.T) replicas {
		s := open(t, filepath.Join(t.TempDir(), "scopefit.db"))
		return replicas{s, s}
	})
}

var quiet = slog.New(slog.DiscardHandler)

func open(t testing.TB, location string) *store.Store {
	t.Helper()
	s := must(store.Open(t.Context(), location, quiet))(t)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

// work runs workers on each replica until the test ends.
func (r replicas) work(t *testing.T, handle store.Handler) { r.workOn(t, 4, handle) }

func (r replicas) workOn(t *testing.T, workers int, handle store.Handler) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, s := range slices.Compact(slices.Clone(r[:])) {
		running.Go(func() {
			if err := s.Work(ctx, workers, handle); err != nil {
				t.Error(err)
			}
		})
	}
	t.Cleanup(func() { stop(); running.Wait() })
}

var repo = event.Repo{ID: 7, Owner: "acme", Name: "app", URL: "https://github.example/acme/app"}

func comment(issue int, id int64) event.Event {
	return event.Event{
		Name: event.IssueCommented, Action: "created", Installation: 1, Repo: repo,
		Issue: event.Issue{Number: issue}, Comment: &event.Comment{ID: id, Body: "@claude fix this"},
	}
}

func accept(t testing.TB, s *store.Store, e event.Event) {
	t.Helper()
	check(t, s.Accept(t.Context(), fmt.Sprint("guid-", e.Comment.ID), e))
}

// awaitState waits until n deliveries are in the state, and returns them.
func awaitState(t *testing.T, s *store.Store, state store.State, n int) []store.Delivery {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		found, err := s.Deliveries(t.Context(), store.Filter{States: []store.State{state}, Limit: n + 1})
		if err == nil && len(found) == n {
			return found
		}
		if time.Now().After(deadline) {
			t.Fatalf("%d deliveries are %s, want %d (error: %v)", len(found), state, n, err)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}
