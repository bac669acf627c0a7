package trial

import (
	"maps"
	"math"
	"slices"
)

const (
	// shown gives the intervals in a report 95% coverage.
	shown = 1.96
	// decisive is how many standard errors make a difference. Three measures are
	// tested at once, on skewed costs, and together they may mislead one time in twenty.
	decisive = 2.5
	// leastSubjects is the fewest on a side from which a standard error can be trusted.
	leastSubjects = 10
)

// An Estimate is a figure with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`

	// The figure on the scale on which it is about normal, and its standard error there.
	centre, spread float64
	subjects       int
}

// A ratio holds, for each subject, an amount and what it is counted against.
// Runs on one issue share a model and much else, so they are one observation.
type ratio map[int]struct{ amount, per float64 }

func (r ratio) add(subject int, amount, per float64) {
	sums := r[subject]
	sums.amount, sums.per = sums.amount+amount, sums.per+per
	r[subject] = sums
}

// linearised gives the ratio of the sums and its standard error, by the delta method.
func (r ratio) linearised() (value, spread float64) {
	var amount, per, squares float64
	subjects := slices.Sorted(maps.Keys(r)) // so that the last digits are the same every time
	for _, subject := range subjects {
		s := r[subject]
		amount, per = amount+s.amount, per+s.per
	}
	value = amount / per
	for _, subject := range subjects {
		s := r[subject]
		squares += (s.amount - value*s.per) * (s.amount - value*s.per)
	}
	n := float64(len(r))
	return value, math.Sqrt(squares*n/max(n-1, 1)) / per
}

// share estimates a proportion. As Agresti and Caffo do, it adds a success and a
// failure, so that ten out of ten does not look certain. It uses r up.
func (r ratio) share() *Estimate {
	if len(r) == 0 {
		return nil
	}
	e := Estimate{subjects: len(r)}
	e.Value, _ = r.linearised()
	r.add(math.MinInt, 1, 1)
	r.add(math.MinInt+1, 0, 1)
	e.centre, e.spread = r.linearised()
	e.Low, e.High = max(min(e.centre-shown*e.spread, e.Value), 0), min(max(e.centre+shown*e.spread, e.Value), 1)
	return &e
}

// price estimates dollars for each of something, on a logarithmic scale.
func (r ratio) price() *Estimate {
	var e Estimate
	for _, s := range r {
		if s.per > 0 {
			e.subjects++
		}
	}
	value, spread := r.linearised()
	if e.subjects < 2 || value <= 0 {
		return nil
	}
	e.Value, e.centre, e.spread = value, math.Log(value), spread/value
	e.Low, e.High = math.Exp(e.centre-shown*e.spread), math.Exp(e.centre+shown*e.spread)
	return &e
}

// A gap is the tried model's figure less the usual one's.
type gap struct {
	size, spread float64
	trusted      bool
}

func between(usual, tried *Estimate) gap {
	if usual == nil || tried == nil {
		return gap{}
	}
	// A standard error from few subjects is itself unsure. This widens it as Student's t would.
	subjects := min(usual.subjects, tried.subjects)
	widened := 1 + (decisive*decisive+1)/(4*max(float64(subjects-1), 1))
	return gap{tried.centre - usual.centre, widened * math.Hypot(usual.spread, tried.spread), subjects >= leastSubjects}
}

// sign is 1 or -1 for a clear gap, and otherwise 0.
func (g gap) sign() int {
	if !g.trusted || math.Abs(g.size) <= decisive*g.spread {
		return 0
	}
	return int(math.Copysign(1, g.size))
}

// within reports whether the gap is clearly smaller than margin.
func (g gap) within(margin float64) bool {
	return g.trusted && math.Abs(g.size)+shown*g.spread < margin
}

// growth is how many times the runs it takes to make clear a gap of this size,
// or one of least if this is smaller.
func (g gap) growth(least float64) float64 {
	if g.spread == 0 {
		return math.Inf(1)
	}
	times := decisive * g.spread / max(math.Abs(g.size), least)
	return times * times
}
