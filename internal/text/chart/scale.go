package chart

import (
	"math"
	"strconv"
)

type tick struct {
	At    float64
	Label string
}

// A scale maps values from 0 to a round number on to a range of the picture.
type scale struct{ step, most, from, to float64 }

func newScale(largest, from, to float64) scale {
	const ticks = 5
	magnitude := math.Pow(10, math.Floor(math.Log10(largest/ticks)))
	step := 10 * magnitude
	for _, round := range []float64{5, 2, 1} {
		if round*magnitude*ticks >= largest {
			step = round * magnitude
		}
	}
	return scale{step, math.Ceil(largest/step) * step, from, to}
}

func (s scale) at(value float64) float64 {
	return hundredth(s.from + (s.to-s.from)*max(value, 0)/s.most)
}

func (s scale) ticks(prefix string) (ticks []tick) {
	decimals := 0
	if s.step < 1 {
		decimals = 2
	}
	for i := range int(math.Round(s.most/s.step)) + 1 {
		value := float64(i) * s.step
		ticks = append(ticks, tick{s.at(value), prefix + strconv.FormatFloat(value, 'f', decimals, 64)})
	}
	return ticks
}

func hundredth(x float64) float64 { return math.Round(100*x) / 100 }
