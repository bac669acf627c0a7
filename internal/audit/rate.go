package audit

import (
	"math"
	"time"
)

// A history is the cost of each past day, read as a Poisson count of lumps of one size. A lump
// stands for the runs that come together, so its size is what makes the days differ by chance.
type history struct {
	lumps []float64
	// busy is how much work a day brings compared with the average day. It goes on into the next month.
	busy []float64
	// lumpUSD is measured over all days. recentLumpUSD covers the last month, since runs may have become dearer.
	lumpUSD, recentLumpUSD float64
	// priorDays is the time that one lump takes on average. Each rate starts from that one observation.
	priorDays float64
}

// An explanation is one account of the past days, with the next month's cost that follows from it.
type explanation struct{ logWeight, mean, variance float64 }

func newHistory(daily []float64, first time.Weekday) history {
	isWeekend := func(i int) bool { return (int(first)+i+1)%7 < 2 }
	byKind := map[bool][]float64{}
	for i, dollars := range daily {
		byKind[isWeekend(i)] = append(byKind[isWeekend(i)], dollars)
	}
	average := sum(daily) / float64(len(daily))
	var h history
	for i := range len(daily) + monthDays {
		like := byKind[isWeekend(i)]
		h.busy = append(h.busy, max(sum(like)/float64(max(len(like), 1))/average, 0.001))
	}

	// Neighbouring days of one kind have about the same rate, so they differ only by chance.
	lumpSince := func(from int) float64 {
		var squares, dollars float64
		previous := map[bool]float64{}
		for i := from; i < len(daily); i++ {
			if last, seen := previous[isWeekend(i)]; seen {
				squares += (daily[i] - last) * (daily[i] - last)
				dollars += daily[i] + last
			}
			previous[isWeekend(i)] = daily[i]
		}
		return max(squares/max(dollars, average), average/1e6)
	}
	h.lumpUSD = lumpSince(0)
	h.recentLumpUSD = lumpSince(max(len(daily)-monthDays, 0))
	for _, dollars := range daily {
		h.lumps = append(h.lumps, dollars/h.lumpUSD)
	}
	h.priorDays = h.lumpUSD / average
	return h
}

// explain takes the lumps of some days to come at one rate, and carries that on for the days ahead.
// Its weight is the gamma-Poisson likelihood, less the terms that all explanations share.
func (h history) explain(lumps, days, daysAhead float64) explanation {
	logGamma, _ := math.Lgamma(lumps + 1)
	mean := h.lumpUSD * (lumps + 1) / (days + h.priorDays) * daysAhead
	return explanation{
		logWeight: math.Log(h.priorDays) + logGamma - (lumps+1)*math.Log(days+h.priorDays),
		mean:      mean,
		// The month's own days vary, and so does the estimate of the rate.
		variance: h.recentLumpUSD * mean * (1 + daysAhead/(days+h.priorDays)),
	}
}

// levels has an explanation for each day on which the present level may have begun, the first day included.
// Before that day there may have been any number of other levels.
func (h history) levels() (all []explanation) {
	const (
		stepsPerDay = 1.0 / 200
		shortest    = 5 // days; anything briefer is a burst
	)
	n := len(h.lumps)
	ahead := sum(h.busy[n:])
	before := make([]float64, n+1) // the log weight of all accounts of the days before, and of a step there
	for end := 1; end <= n; end++ {
		before[end] = math.Inf(-1)
		var lumps, days float64
		for start := end - 1; start >= 0; start-- {
			lumps += h.lumps[start]
			days += h.busy[start]
			if end-start < shortest && start > 0 {
				continue
			}
			e := h.explain(lumps, days, ahead)
			e.logWeight += before[start]
			before[end] = logOfSum(before[end], e.logWeight+math.Log(stepsPerDay))
			if end == n {
				all = append(all, e)
			}
		}
	}
	return all
}

func logOfSum(a, b float64) float64 { return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b))) }

// trends has explanations in which the rate changes by the same share every day, or by the same
// amount, up to about a doubling a month. Together they start with four times the weight of steady
// spending, because slow growth is common and hard to tell from it.
func (h history) trends() (all []explanation) {
	const steps, steepest, priorWeight = 50, 0.025, 4
	n := len(h.lumps)
	shapes := []func(float64) float64{math.Exp, func(x float64) float64 { return max(1+x, 0.01) }}
	for _, shape := range shapes {
		for step := -steps; step <= steps; step++ {
			rate := func(i int) float64 { return shape(steepest * float64(step) / steps * float64(i-n/2)) }
			var days, ahead, fit float64
			for i, busy := range h.busy {
				if i < n {
					days += busy * rate(i)
					fit += h.lumps[i] * math.Log(rate(i))
				} else {
					ahead += busy * rate(i)
				}
			}
			e := h.explain(sum(h.lumps), days, ahead)
			e.logWeight += fit + math.Log(priorWeight/float64(len(shapes)*(2*steps+1)))
			all = append(all, e)
		}
	}
	return all
}
