package request

import (
	"testing"

	"github.com/scopefit/scopefit/internal/event"
)

func TestAnIDIsFoundInARunsName(t *testing.T) {
	ref := event.Ref{Repo: event.Repo{ID: 5}, Number: 12}
	for _, given := range []bool{false, true} {
		want := NewID(ref, "comment-7", given)
		if id, issue := FindID("scopefit #12 " + want + " (nightly)"); id != want || issue != 12 || CapGiven(id) != given {
			t.Errorf("found %q on issue %d, want %q on 12", id, issue, want)
		}
	}
}
