package sizing

import (
	"math"
	"slices"
)

const (
	// outlier is how far, as a factor, one run may lie above the median of all.
	// An absurd line in the ledger then widens the fit no more than a rare run.
	outlier = 5
	// leastSpread leaves some room above runs that all took the same turns.
	leastSpread = 0.1
)

// A sample is the logarithm of a run's turns.
type sample struct {
	value, weight float64
	bound         bound
}

// A bound says on which side of a sample's value the truth lies.
type bound int

const (
	exactly bound = iota
	atLeast
	atMost
)

// samples keeps of each short run only that it was under the median. The cap
// lies in the upper tail, and quick fixes would otherwise widen the fit.
func samples(runs []Observation, priorMean float64, halfLife int) []sample {
	all := make([]sample, len(runs))
	sorted := []float64{priorMean}
	for i, run := range runs {
		all[i] = sample{value: math.Log(float64(run.Turns)), weight: fade(len(runs)-1-i, halfLife)}
		sorted = append(sorted, all[i].value)
	}
	slices.Sort(sorted)
	median := sorted[len(sorted)/2]
	for i, run := range runs {
		s := &all[i]
		s.value = min(s.value, median+math.Log(outlier))
		if run.Capped {
			s.bound = atLeast
		} else if s.value < median {
			s.value, s.bound = median, atMost
		}
	}
	return all
}

// fade is the weight of a run that so many others have followed.
func fade(later, halfLife int) float64 { return math.Exp2(-float64(later) / float64(halfLife)) }

type normal struct{ mean, spread float64 }

// fitCensored fits a normal distribution by expectation-maximisation. The
// prior counts as so many samples drawn from it.
func fitCensored(samples []sample, prior normal, priorWeight float64) normal {
	const mostRounds, tolerance = 200, 1e-4
	fit := prior
	for range mostRounds {
		weight := priorWeight
		sum := priorWeight * prior.mean
		squares := priorWeight * (prior.mean*prior.mean + prior.spread*prior.spread)
		for _, s := range samples {
			mean, square := fit.moments(s)
			weight += s.weight
			sum += s.weight * mean
			squares += s.weight * square
		}
		mean, last := sum/weight, fit
		fit = normal{mean, math.Sqrt(max(squares/weight-mean*mean, leastSpread*leastSpread))}
		if math.Abs(fit.mean-last.mean)+math.Abs(fit.spread-last.spread) < tolerance {
			break
		}
	}
	return fit
}

// moments returns the mean and mean square to expect of a sample's true value.
func (n normal) moments(s sample) (mean, square float64) {
	switch s.bound {
	case atLeast:
		return n.momentsAbove(s.value)
	case atMost:
		mean, square = normal{-n.mean, n.spread}.momentsAbove(-s.value)
		return -mean, square
	default:
		return s.value, s.value * s.value
	}
}

func (n normal) tail(floor float64) float64 { return math.Erfc((floor-n.mean)/n.spread/math.Sqrt2) / 2 }

// chanceBelow is the chance that a value known to be above a floor is below a ceiling.
func (n normal) chanceBelow(ceiling, floor float64) float64 {
	if ceiling <= floor || n.tail(floor) == 0 {
		return 0
	}
	return 1 - n.tail(ceiling)/n.tail(floor)
}

// momentsAbove returns the mean and mean square of the part above a floor.
func (n normal) momentsAbove(floor float64) (mean, square float64) {
	a := (floor - n.mean) / n.spread
	hazard := a // its limit far out, where the ratio below is 0/0
	if tail := n.tail(floor); tail > 1e-300 {
		hazard = math.Exp(-a*a/2) / math.Sqrt(2*math.Pi) / tail
	}
	mean = n.mean + n.spread*hazard
	return mean, n.mean*n.mean + n.spread*n.spread + n.spread*hazard*(floor+n.mean)
}
