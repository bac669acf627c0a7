package sizing

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/property"
)

func runsOf(n, turns int, change func(*Observation)) []Observation {
	run := Observation{Mode: agent.Implement, Turns: turns}
	if change != nil {
		change(&run)
	}
	return slices.Repeat([]Observation{run}, n)
}

func capAfter(history []Observation, model string) int {
	return Size(Request{Title: "Add a flag", History: history, Model: model}, config.Default()).MaxTurns
}

// The learner sees only what its own caps let it see.
func TestLearnerMeetsItsTarget(t *testing.T) {
	for _, median := range []float64{30, 50, 90} {
		random := rand.New(rand.NewPCG(1, 2))
		var history []Observation
		const warmUp, total = 30, 600
		finished := 0
		for i := range total {
			needed, turns := int(math.Ceil(median*math.Exp(0.4*random.NormFloat64()))), capAfter(history, "")
			history = append(history, Observation{Mode: agent.Implement, Turns: min(needed, turns), Capped: needed > turns})
			if i >= warmUp && needed <= turns {
				finished++
			}
		}
		if share := float64(finished) / (total - warmUp); share < 0.86 || share > 0.94 {
			t.Errorf("with a median of %v, %.0f%% of runs finish", median, 100*share)
		}
	}
}

func TestLearning(t *testing.T) {
	at := func(year int) func(*Observation) {
		return func(o *Observation) { o.At = time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC) }
	}
	capped := func(o *Observation) { o.Capped = true }
	mixed := slices.Concat(
		runsOf(40, 20, func(o *Observation) { o.Model = "claude-opus-4-5" }),
		runsOf(40, 100, func(o *Observation) { o.Model = "claude-haiku-4-5" }))

	for name, c := range map[string]struct{ lower, higher int }{
		"short runs lower the cap":     {capAfter(runsOf(30, 20, nil), ""), capAfter(nil, "")},
		"a capped run needed more":     {capAfter(runsOf(10, 60, nil), ""), capAfter(runsOf(10, 60, capped), "")},
		"a model learns from its own":  {capAfter(mixed, "Opus"), capAfter(mixed, "haiku")},
		"one absurd line moves little": {capAfter(append(runsOf(50, 30, nil), runsOf(1, 1e9, nil)...), ""), 55},
		"quick fixes do not raise it":  {capAfter(slices.Concat(runsOf(20, 3, nil), runsOf(30, 50, nil)), ""), 70},
		"recent runs count for more": {
			capAfter(slices.Concat(runsOf(80, 30, at(2026)), runsOf(80, 60, at(2025))), ""),
			capAfter(slices.Concat(runsOf(80, 30, at(2025)), runsOf(80, 60, at(2026))), ""),
		},
	} {
		if c.lower >= c.higher {
			t.Errorf("%s: %d is not below %d", name, c.lower, c.higher)
		}
	}
	if got := capAfter(runsOf(30, 5, func(o *Observation) { o.Mode = agent.Ask }), ""); got != capAfter(nil, "") {
		t.Errorf("questions moved the cap for implementing to %d", got)
	}
	if got := Size(Request{Title: "Add a flag", History: runsOf(30, 100, nil)}, classic()); got.MaxTurns != 15 || got.Cost != nil {
		t.Errorf("the ledger moved the classic result: %+v", got)
	}
}

func TestShortRunsLeaveRoomForLongOnes(t *testing.T) {
	if got := capAfter(runsOf(200, 5, nil), ""); got < 45 {
		t.Errorf("after short runs the cap is %d, below half of the starting cap", got)
	}
	if got := capAfter(slices.Concat(runsOf(3, 120, nil), runsOf(150, 8, nil)), ""); got < 120 {
		t.Errorf("after three runs of 120 turns among short ones the cap is %d", got)
	}
}

func TestShortRunsNeverRaiseTheCap(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var history []Observation
		for _, turns := range rapid.SliceOfN(rapid.IntRange(1, 60), 1, 20).Draw(t, "turns") {
			history = append(history, runsOf(1, turns, nil)...)
		}
		if got, start := capAfter(history, ""), capAfter(nil, ""); got > start {
			t.Fatalf("the cap rose from %d to %d", start, got)
		}
	})
}

func TestTrivialEditsKeepTheirCap(t *testing.T) {
	if got := Size(Request{Title: "Fix the typo", History: runsOf(50, 35, nil)}, config.Default()).MaxTurns; got != 30 {
		t.Errorf("the cap is %d", got)
	}
}

func TestLearnedReasons(t *testing.T) {
	var history []Observation
	for i := range 11 {
		history = append(history, Observation{Mode: agent.Review, Turns: 10 + i, CostUSD: float64(i+1) / 10})
	}
	got := Size(Request{Title: "Review this", History: history}, config.Default())
	if reasons := strings.Join(got.Reasons, "\n"); !strings.Contains(reasons, "covers 100% of this repository's last 11 review runs") {
		t.Errorf("reasons: %s", reasons)
	}
	if want := (CostRange{0.2, 0.6, 1}); got.Cost == nil || *got.Cost != want {
		t.Errorf("cost %v, want %v", got.Cost, want)
	}
}

func TestCoverageEstimatesCappedRuns(t *testing.T) {
	history := append(runsOf(8, 35, nil), runsOf(4, 40, func(o *Observation) { o.Capped = true })...)
	got := Size(Request{Title: "Add a flag", History: history}, config.Default())
	if covered := got.Working.Cap.Learned.Covered; covered < 0.8 || covered > 0.99 || !strings.Contains(got.Reasons[1], "the 4 that hit a cap") {
		t.Errorf("covered %.2f: %s", covered, got.Reasons[1])
	}
}

func TestReasonSaysWhyACapFallsShort(t *testing.T) {
	for want, history := range map[bool][]Observation{true: runsOf(40, 90, func(o *Observation) { o.Capped = true }), false: runsOf(40, 20, nil)} {
		reason := Size(Request{Title: "Add a flag", History: history}, config.Default()).Reasons[1]
		if strings.Contains(reason, "turns.start.implement") != want {
			t.Errorf("reason: %s", reason)
		}
	}
}

func TestNoLedgerLiftsTheCapPastItsLimits(t *testing.T) {
	run := rapid.Custom(func(t *rapid.T) Observation {
		return Observation{Mode: agent.Implement, Turns: rapid.Int().Draw(t, "turns"), Capped: rapid.Bool().Draw(t, "capped")}
	})
	property.Check(t, func(t *rapid.T) {
		req := Request{Title: "Rewrite the backend in Go", Thread: 20, History: rapid.SliceOf(run).Draw(t, "history")}
		if got := Size(req, config.Default()).MaxTurns; got < 15 || got > 180 {
			t.Fatalf("the cap is %d", got)
		}
	})
}
