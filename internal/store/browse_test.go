package store_test

import (
	"slices"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/store"
	"github.com/scopefit/scopefit/internal/text"
)

func testAFailedStartIsListedUntilSomeoneAsksAgain(t *testing.T, r replicas) {
	now, refused := time.Now(), text.Problem{Cause: "GitHub answered 403.", Remedy: "Ask again."}
	for _, each := range []request.Request{
		newRequest(1, "opened", now).With(request.Failed, refused),
		newRequest(2, "opened", now).With(request.Unsure, refused),
		newRequest(3, "opened", now).With(request.Failed, request.ClosedSince),
		newRequest(4, "opened", now).With(request.Failed, refused),
		newRequest(4, "again", now),
	} {
		admit(t, r[0], each, now)
	}
	for issue, want := range map[int][]int{0: {2, 1}, 1: {1}, 1 << 40: nil} {
		var got []int
		for _, each := range must(r[1].FailedStarts(t.Context(), store.Filter{Issue: issue}))(t) {
			got = append(got, each.Ref.Number)
		}
		if !slices.Equal(got, want) {
			t.Errorf("with issue %d it lists %v, want %v", issue, got, want)
		}
	}
}
