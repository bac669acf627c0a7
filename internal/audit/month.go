package audit

import (
	"cmp"
	"math"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
)

// A Month is the likely cost of the next thirty days, with a range meant to hold eight months in ten.
type Month struct {
	Low      float64 `json:"low"`
	Expected float64 `json:"expected"`
	High     float64 `json:"high"`

	spread float64 // the standard deviation
}

const (
	day       = 24 * time.Hour
	monthDays = 30
	leastDays = 7 // a shorter span may be all weekdays
	mostDays  = 90
)

func newMonth(expected, spread float64) *Month {
	const z80 = 1.28
	cents := func(dollars float64) float64 { return math.Round(100*max(dollars, 0)) / 100 }
	return &Month{cents(expected - z80*spread), cents(expected), cents(expected + z80*spread), spread}
}

// plus adds two forecasts that are independent of each other. Either may be nil.
func (m *Month) plus(other *Month) *Month {
	if m == nil || other == nil {
		return cmp.Or(m, other)
	}
	return newMonth(m.Expected+other.Expected, math.Hypot(m.spread, other.spread))
}

// project takes the days since a job's first run as a sample of the days to come.
// It goes by days because runs come in bunches. A run of unknown cost counts as
// an average one. The audit as a whole spans from to until.
func project(all []runs.Run, from, until time.Time) *Month {
	all = filter(all, func(r runs.Run) bool { return !r.At.IsZero() && until.Sub(r.At) < mostDays*day })
	known := filter(all, func(r runs.Run) bool { return r.CostUSD != nil })
	if len(known) == 0 || until.Sub(from) < (leastDays-1)*day {
		return nil
	}
	days, usual := make([]float64, max(int(until.Sub(all[0].At)/day)+1, leastDays)), cost(known)/float64(len(known))
	for _, run := range all {
		dollars := run.Cost()
		if run.CostUSD == nil {
			dollars = usual
		}
		days[until.Sub(run.At)/day] += dollars
	}
	n := float64(len(days))
	mean, variance := usual*float64(len(all))/n, 0.0
	for _, dollars := range days {
		variance += (dollars - mean) * (dollars - mean) / (n - 1)
	}
	// The month's own days vary, and so does the mean of the sample.
	return newMonth(monthDays*mean, math.Sqrt(variance*(monthDays+monthDays*monthDays/n)))
}
