package trial_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/runs"
)

// A model is a made-up one, whose costs are as skewed as real ones.
type model struct {
	name               string
	dollars, finishing float64
}

func simulate(seed uint64, issues, runsEach int, usual, tried model) (entries []runs.Run) {
	random := rand.New(rand.NewPCG(seed, 2))
	for issue := 1; issue <= issues; issue++ {
		arm, m := agent.Usual, usual
		if random.IntN(2) == 0 {
			arm, m = agent.Tried, tried
		}
		// Runs on one issue go alike.
		outcome, cost := agent.MaxTurns, m.dollars*math.Exp(0.7*random.NormFloat64())
		if random.Float64() < m.finishing {
			outcome = agent.Success
		}
		for range runsEach {
			entries = append(entries, runs.Run{
				At: time.Unix(int64(issue), 0), Issue: issue, Branch: fmt.Sprint("b", issue), Arm: arm, Model: m.name, Outcome: outcome, CostUSD: &cost,
			})
		}
	}
	return entries
}

var opus = model{"opus", 2, 0.9}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		tried  model
		issues int
		want   trial.Verdict
	}{
		"half the price":          {model{"sonnet", 1, 0.9}, 300, trial.TriedBetter},
		"twice the price":         {model{"fable", 4, 0.9}, 300, trial.UsualBetter},
		"cheap, and often fails":  {model{"haiku", 0.3, 0.5}, 300, trial.TradeOff},
		"cheaper only by failing": {model{"sonnet", 1, 0.45}, 300, trial.UsualBetter},
		"a tenth, on twelve runs": {model{"haiku", 0.2, 0.9}, 12, trial.TooEarly},
		"no different":            {model{"twin", 2, 0.9}, 4000, trial.Alike},
		"overridden":              {model{"opus", 1, 0.9}, 300, trial.SameModel},
	} {
		got := trial.Compare(simulate(1, c.issues, 1, opus, c.tried), nil)
		if len(got) != 1 || got[0].Verdict != c.want || (got[0].MoreRuns > 0) != (c.want == trial.TooEarly) {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestChanceIsSeldomCalledADifference(t *testing.T) {
	const trials = 400
	for _, runsEach := range []int{1, 4} {
		claims, covered := 0, 0
		for seed := range uint64(trials) {
			c := trial.Compare(simulate(seed, 60, runsEach, opus, model{"twin", 2, 0.9}), nil)[0]
			if c.Cheaper != "" || c.Abler != "" {
				claims++
			}
			if truth := 2 * math.Exp(0.7*0.7/2) / 0.9; c.Tried.CostPerFinished.Low < truth && truth < c.Tried.CostPerFinished.High {
				covered++
			}
		}
		if claims > trials/20 || covered < trials*0.9 {
			t.Errorf("with %d runs an issue, %d of %d trials claim a difference, and %d intervals hold the true cost", runsEach, claims, trials, covered)
		}
	}
}

func TestMergingOutweighsFinishing(t *testing.T) {
	entries := simulate(1, 200, 2, model{"opus", 2, 0.6}, model{"sonnet", 3.3, 1})
	merged := map[string]bool{}
	for _, run := range entries {
		merged[run.Branch] = run.Arm == agent.Usual || run.Issue%4 == 0
	}
	if before, after := trial.Compare(entries, nil)[0], trial.Compare(entries, func(string) map[string]bool { return merged })[0]; before.Abler != agent.Tried || after.Abler != agent.Usual {
		t.Errorf("the abler side is %q, and with merges %q", before.Abler, after.Abler)
	}
}

func TestSuccessiveTrialsStayApart(t *testing.T) {
	entries := append(simulate(1, 40, 1, opus, model{"sonnet", 1, 0.9}), runs.Run{Model: "outside any trial"})
	for _, run := range simulate(2, 60, 1, opus, model{"haiku", 1, 0.9}) {
		run.At = run.At.Add(time.Hour)
		entries = append(entries, run)
	}
	got := trial.Compare(entries, nil)
	if len(got) != 2 || got[0].Tried.Model != "haiku" || got[0].Usual.Runs+got[0].Tried.Runs+got[1].Usual.Runs+got[1].Tried.Runs != 100 || got[1].Usual.Runs > 30 {
		t.Errorf("got %+v", got)
	}
}
