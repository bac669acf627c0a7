package audit

import (
	"math"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
)

// A Month is the likely cost of the next thirty days. The real cost falls in its range about 80% of the time.
type Month struct {
	Low      float64 `json:"low"`
	Expected float64 `json:"expected"`
	High     float64 `json:"high"`
}

const (
	day       = 24 * time.Hour
	monthDays = 30
	month     = monthDays * day
	leastDays = 7 // a shorter span may be all weekdays
	mostDays  = 90
)

// project forecasts the month after the report, from some of its runs. It is nil if they are too few to say.
//
// Regular runs are forecast from their present rate. Rare ones are no sign of a habit, so
// their cost is spread over the whole period, and never over less than a month.
func (r Report) project(all []runs.Run) *Month {
	end := r.end.Add(time.Second).Truncate(day) // a day that is not over would look like a quiet one
	days := min(int(end.Sub(r.start)/day), mostDays)
	start := end.AddDate(0, 0, -days)
	all = within(all, start, end)
	if !r.hasWeek() || runs.Sum(all).CostUSD == nil {
		return nil
	}
	var expected, variance float64
	daily := make([]float64, days)
	for _, ofJob := range runs.Group(all, jobKey) {
		if end.Sub(ofJob[len(ofJob)-1].At) > month { // it has stopped
			continue
		}
		usual := runs.Sum(ofJob).MeanCost()
		isRare := rareAmong(ofJob)
		for _, run := range ofJob {
			dollars := run.Cost()
			if run.CostUSD == nil {
				dollars = usual
			}
			if isRare(run) {
				share := monthDays / float64(max(days, monthDays))
				expected += share * dollars
				variance += share * dollars * dollars
			} else {
				daily[run.At.Sub(start)/day] += dollars
			}
		}
	}
	regular, regularVariance := nextMonth(daily, start.Weekday())
	expected += regular
	const z80 = 1.28
	margin := z80 * math.Sqrt(variance+regularVariance)
	return &Month{cents(max(expected-margin, 0)), cents(expected), cents(expected + margin)}
}

func cents(dollars float64) float64 { return math.Round(100*dollars) / 100 }

// rareAmong tells which of a job's runs are no habit: its runaways, or all if it ran on only a day or two.
func rareAmong(ofJob []runs.Run) func(runs.Run) bool {
	const habit = 3 // days
	dates := map[time.Time]bool{}
	for _, run := range ofJob {
		dates[run.At.Truncate(day)] = true
	}
	runaway := map[string]float64{}
	for _, ofModel := range runs.Group(ofJob, modelOf) {
		runaway[ofModel[0].Model] = runawayCost(ofModel)
	}
	isRunaway := func(run runs.Run) bool { return run.Cost() >= runaway[run.Model] }
	fewRunaways := len(filter(ofJob, isRunaway)) < habit
	return func(run runs.Run) bool { return len(dates) < habit || fewRunaways && isRunaway(run) }
}

// nextMonth gives the mean and the variance of the next thirty days' cost, from the cost of each day so far.
//
// Spending may be steady, may have stepped to a new level, or may be growing or shrinking. Each of
// those explanations gives its own forecast, and counts by how well it fits the past days. So
// the forecast follows a clear change, ignores a doubtful one, and is wider where it cannot tell.
func nextMonth(daily []float64, first time.Weekday) (mean, variance float64) {
	if sum(daily) == 0 {
		return 0, 0
	}
	h := newHistory(daily, first)
	all := slices.Concat(h.levels(), h.trends())
	best := math.Inf(-1)
	for _, e := range all {
		best = max(best, e.logWeight)
	}
	var total, square float64
	for _, e := range all {
		weight := math.Exp(e.logWeight - best)
		total += weight
		mean += weight * e.mean
		square += weight * (e.variance + e.mean*e.mean)
	}
	mean /= total
	return mean, max(square/total-mean*mean, 0)
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
