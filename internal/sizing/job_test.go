package sizing_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/test/property"
)

func TestMoreFilesNeverLowerAReviewsCap(t *testing.T) {
	cfg := config.Default()
	run := rapid.Custom(func(t *rapid.T) sizing.Observation {
		return sizing.Observation{
			Mode: agent.Review, Turns: rapid.IntRange(1, 99999).Draw(t, "turns"),
			Files: rapid.IntRange(-1, 3000).Draw(t, "files"), Capped: rapid.Bool().Draw(t, "capped"),
		}
	})
	property.Check(t, func(t *rapid.T) {
		req := sizing.Request{History: rapid.SliceOfN(run, 0, 20).Draw(t, "history")}
		turns := func(files int) int {
			return sizing.SizeReview(sizing.Result{Mode: agent.Review}, files, req, cfg.Turns).MaxTurns
		}
		files := rapid.IntRange(0, 3000).Draw(t, "files")
		if fewer, more := turns(files), turns(files+rapid.IntRange(1, 50).Draw(t, "more")); fewer < cfg.Turns.Min || more < fewer || more > cfg.Turns.Max {
			t.Fatalf("the cap went from %d to %d", fewer, more)
		}
	})
}
