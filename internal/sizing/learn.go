package sizing

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// An Observation is one recorded run that says how many turns its work took.
type Observation struct {
	At      time.Time // zero if unknown, which counts as oldest
	Mode    agent.Mode
	Model   string
	Turns   int
	Capped  bool    // a limit ended the run, so the work needed more than Turns
	CostUSD float64 // 0 if unknown
	Files   int     // that a review had to read; 0 if unknown
}

// Learned is what a repository's runs say about a mode.
type Learned struct {
	Runs, Capped int
	// Turns is the cap that should meet the coverage target. With no runs it
	// is the starting cap.
	Turns   float64
	Median  float64 // of the fitted distribution
	Covered float64 // the share of the runs that finish within Turns; by the fit, for capped ones
	// Held says that the limits on a cap's growth keep Turns short of the target.
	Held bool
	Cost *CostRange
}

// A CostRange holds the 10th, 50th and 90th percentile of recent runs' cost.
type CostRange struct {
	Low      float64 `json:"low"`
	Expected float64 `json:"expected"`
	High     float64 `json:"high"`
}

func (c CostRange) reason() string {
	return fmt.Sprintf("Expect about %s: eight in ten of those runs cost from %s to %s.",
		text.Dollars(c.Expected), text.Dollars(c.Low), text.Dollars(c.High))
}

const (
	leastModelRuns = 5 // below this, other models' runs say more than none
	leastCosts     = 3
	// headroom is how far past the longest run a cap may be raised. A few runs
	// far below the prior widen the fit, and that is no reason to raise it.
	headroom = 1.5
)

func learn(history []Observation, mode agent.Mode, model string, cfg config.Turns) Learned {
	start := float64(cfg.Start.For(mode))
	runs := relevant(history, mode, model, cfg.Learning.Window)
	if len(runs) == 0 {
		return Learned{Turns: start}
	}

	z := math.Sqrt2 * math.Erfinv(2*cfg.Coverage-1)
	prior := normal{math.Log(start) - z*cfg.Learning.PriorSpread, cfg.Learning.PriorSpread}
	priorWeight := cfg.Learning.PriorRuns * fade(len(runs), cfg.Learning.HalfLife) // it ages as the oldest run
	fit := fitCensored(samples(runs, prior.mean, cfg.Learning.HalfLife), prior, priorWeight)
	z = predictive(z, cfg.Learning.PriorRuns+float64(min(len(runs), 2*cfg.Learning.HalfLife)))

	l := Learned{Runs: len(runs), Median: math.Exp(fit.mean), Cost: costRange(runs)}
	longest := slices.MaxFunc(runs, func(a, b Observation) int { return cmp.Compare(a.Turns, b.Turns) }).Turns
	most := min(max(start, headroom*float64(longest)), cfg.Learning.MaxGrowth*start, float64(cfg.Max))
	l.Turns = math.Round(min(max(math.Exp(fit.mean+z*fit.spread), forLongRuns(runs), math.Ceil(start/2)), most))
	l.Turns = max(l.Turns, float64(cfg.Min))
	finished := 0.0
	for _, run := range runs {
		switch turns := float64(run.Turns); {
		case run.Capped:
			l.Capped++
			finished += fit.chanceBelow(math.Log(l.Turns), math.Log(turns))
		case turns <= l.Turns:
			finished++
		}
	}
	l.Covered = finished / float64(len(runs))
	l.Held = l.Covered < cfg.Coverage && l.Turns == math.Round(most) && most < float64(cfg.Max)
	return l
}

// forLongRuns is the least cap with which a few long runs among many short ones still finish,
// which a fit of one distribution would leave out. A single long run may be an accident, so this goes
// by the second longest. One that is close to the others can count on its extension.
func forLongRuns(runs []Observation) float64 {
	const farAboveMedian, withExtension = 3, 1.5
	if len(runs) < 2 {
		return 0
	}
	turns := make([]float64, len(runs))
	for i, run := range runs {
		turns[i] = float64(run.Turns)
	}
	slices.Sort(turns)
	long := turns[len(turns)-2]
	if long > farAboveMedian*turns[len(turns)/2] {
		return long
	}
	return math.Ceil(long / withExtension)
}

// predictive widens a normal quantile for a mean and a spread that were
// themselves estimated from n runs: Student's t, to the first order.
func predictive(z, n float64) float64 {
	return (z + (z*z*z+z)/(4*n)) * math.Sqrt(1+2/n)
}

// relevant returns the latest runs in a mode, oldest first: the model's own, if it has enough.
func relevant(history []Observation, mode agent.Mode, model string, window int) []Observation {
	var runs, own []Observation
	recordedAs := agent.PublicModel(model)
	for _, run := range history {
		if run.Mode != mode || run.Turns <= 0 {
			continue
		}
		runs = append(runs, run)
		// An alias such as "opus" is a part of the full name.
		if model != "" && (run.Model == recordedAs || strings.Contains(strings.ToLower(run.Model), strings.ToLower(model))) {
			own = append(own, run)
		}
	}
	if len(own) >= leastModelRuns {
		runs = own
	}
	slices.SortStableFunc(runs, func(a, b Observation) int { return a.At.Compare(b.At) })
	return runs[max(0, len(runs)-window):]
}

func costRange(runs []Observation) *CostRange {
	var costs []float64
	for _, run := range runs {
		if run.CostUSD > 0 && !math.IsInf(run.CostUSD, 0) {
			costs = append(costs, run.CostUSD)
		}
	}
	if len(costs) < leastCosts {
		return nil
	}
	slices.Sort(costs)
	at := func(share float64) float64 { return costs[int(math.Round(share*float64(len(costs)-1)))] }
	return &CostRange{at(0.1), at(0.5), at(0.9)}
}
