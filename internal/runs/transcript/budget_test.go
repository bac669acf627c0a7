package transcript_test

import (
	"testing"

	"github.com/scopefit/scopefit/internal/runs/transcript"
)

func TestARunWithAHugeBudgetCanBeRecorded(t *testing.T) {
	v := judge(t, stream(work(2), capped()), transcript.Attempt{BudgetUSD: 9_999_999})
	if err := v.Run.Validate(); err != nil {
		t.Error(err)
	}
}
