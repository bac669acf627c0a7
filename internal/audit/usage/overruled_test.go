package usage

import (
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
)

func TestOverruledRunsAreCountedEachWay(t *testing.T) {
	lines := []runs.Run{
		{Predicted: runs.Prediction{Oversize: true}},
		{Predicted: runs.Prediction{Oversize: true, Overruled: true}},
		{ID: "extended", Attempt: 1, Predicted: runs.Prediction{Overruled: true}},
		{ID: "extended", Attempt: 2, Predicted: runs.Prediction{Overruled: true}},
		{Predicted: runs.Prediction{Overruled: true}},
	}
	got := strings.Join(strings.Fields(Summarize(lines, ByDay, time.Time{}, 0.9, nil).Terminal()), " ")
	if want := "overruled the size of 3 runs: 1 by adding the label, and 2 by removing it"; !strings.Contains(got, want) {
		t.Errorf("the report lacks %q:\n%s", want, got)
	}
}
