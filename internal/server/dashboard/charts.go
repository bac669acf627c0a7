package dashboard

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/scopefit/scopefit/internal/request"
	"github.com/scopefit/scopefit/internal/text"
)

// The plotting area within each chart's 440 by 250 view box; page.html draws the axes to match.
const (
	left, right = 40.0, 428.0
	top, bottom = 10.0, 218.0
)

// A chart is a picture's geometry, ready for SVG.
type chart struct {
	XTicks, YTicks []tick
	Marks          []mark
	Guide          mark // where the line from the origin ends, if there is one
}

type tick struct {
	At    float64
	Label string
}

// A mark is a point, or with a width and height a bar.
type mark struct {
	X, Y, Width, Height float64
	Fit                 fit
	Label, URL          string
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
	return tenth(s.from + (s.to-s.from)*max(value, 0)/s.most)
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

func tenth(x float64) float64 { return math.Round(10*x) / 10 }

// turnsChart plots the turns that each run used against the cap it was given.
func turnsChart(requests []request.Request) chart {
	var runs []request.Request
	mostAllocated, mostUsed := 10, 10
	for _, r := range requests {
		if r.Result != nil && len(runs) < maxPoints {
			runs = append(runs, r)
			mostAllocated, mostUsed = max(mostAllocated, r.MaxTurns), max(mostUsed, r.Result.Turns)
		}
	}
	x, y := newScale(float64(mostAllocated), left, right), newScale(float64(max(mostAllocated, mostUsed)), bottom, top)
	equal := min(x.most, y.most)
	c := chart{XTicks: x.ticks(""), YTicks: y.ticks(""), Guide: mark{X: x.at(equal), Y: y.at(equal)}}
	for _, r := range runs {
		c.Marks = append(c.Marks, mark{
			X: x.at(float64(r.MaxTurns)), Y: y.at(float64(r.Result.Turns)), Fit: fitOf(r), URL: r.Run.URL,
			Label: fmt.Sprintf("%s, %s: used %d, allocated %d", r.Ref, r.Mode, r.Result.Turns, r.MaxTurns),
		})
	}
	return c
}

// costChart adds up the known cost of the requests admitted on each day, in UTC.
func costChart(requests []request.Request, since time.Time, days int) chart {
	const (
		leastScale = 0.05 // dollars, so that ticks are whole cents
		barShare   = 0.7
		mostLabels = 7
	)
	costs, runs, largest := make([]float64, days), make([]int, days), leastScale
	for _, r := range requests {
		if r.Result != nil && r.Result.CostUSD != nil {
			i := min(max(int(r.AdmittedAt.Sub(since)/day), 0), days-1) // another replica's clock may be ahead
			costs[i] += *r.Result.CostUSD
			runs[i]++
			largest = max(largest, costs[i])
		}
	}
	y, slot, labelEvery := newScale(largest, bottom, top), (right-left)/float64(days), (days+mostLabels-1)/mostLabels
	c := chart{YTicks: y.ticks("$")}
	for i, cost := range costs {
		date, middle := since.AddDate(0, 0, i).Format("Jan 2"), left+slot*(float64(i)+0.5)
		if i%labelEvery == labelEvery/2 {
			c.XTicks = append(c.XTicks, tick{tenth(middle), date})
		}
		if runs[i] > 0 {
			c.Marks = append(c.Marks, mark{
				X: tenth(middle - slot*barShare/2), Y: y.at(cost), Width: tenth(slot * barShare), Height: tenth(bottom - y.at(cost)),
				Label: fmt.Sprintf("%s: %s for %s", date, dollars(cost), text.Count(runs[i], "run")),
			})
		}
	}
	return c
}
