// Package chart draws the plots of the dashboard and of an audit, as SVG that needs no script.
package chart

import (
	_ "embed"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/scopefit/scopefit/internal/text"
)

// Style is the style sheet of a page with plots: its colours, light and dark, its cards and its marks.
//
//go:embed style.css
var Style string

//go:embed plots.html
var plots string

var templates = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(plots)) })

// Places are percentages of the plot, so that it fits any screen while its labels keep their size.
const (
	left, right = 0.0, 100.0
	top, bottom = 0.0, 100.0
)

// A plot is a picture's geometry.
type plot struct {
	XTicks, YTicks []tick
	Marks          []mark
	Guide          mark // where the line from the origin ends, if there is one
}

// A mark is a point, or with a width and height a bar.
type mark struct {
	X, Y, Width, Height float64
	Class, Label, URL   string
	Omitted             string // why it is counted and listed, but not drawn
}

// Of lists the marks of one class.
func (p plot) Of(class string) []mark {
	return slices.DeleteFunc(slices.Clone(p.Marks), func(m mark) bool { return m.Class != class })
}

// Omissions counts the marks that are not drawn, by reason.
func (p plot) Omissions() (counts []string) {
	byReason := map[string]int{}
	for _, m := range p.Marks {
		if m.Omitted != "" {
			byReason[m.Omitted]++
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		counts = append(counts, text.Count(byReason[reason], "run")+" "+reason)
	}
	return counts
}

// draw gives "" for a plot with no marks.
func (p plot) draw(name string) template.HTML {
	if len(p.Marks) == 0 {
		return ""
	}
	var svg strings.Builder
	if err := templates().ExecuteTemplate(&svg, name, p); err != nil {
		panic(err) // only a mistake in plots.html can fail
	}
	return template.HTML(svg.String())
}

// A Run is a point of [Turns].
type Run struct {
	Cap, Turns int
	Class      string // within, extended, capped or other
	Label, URL string
	// Omitted says why the run is counted but not drawn, as in "with no cap".
	Omitted string
}

// Turns plots the turns that each run used against its cap, and lists the capped runs.
func Turns(runs []Run) template.HTML {
	mostAllocated, mostUsed := 10, 10
	for _, r := range runs {
		if r.Omitted == "" {
			mostAllocated = max(mostAllocated, r.Cap)
			mostUsed = max(mostUsed, r.Turns)
		}
	}
	x, y := newScale(float64(mostAllocated), left, right), newScale(float64(max(mostAllocated, mostUsed)), bottom, top)
	equal := min(x.most, y.most)
	p := plot{XTicks: x.ticks(""), YTicks: y.ticks(""), Guide: mark{X: x.at(equal), Y: y.at(equal)}}
	for _, r := range runs {
		p.Marks = append(p.Marks, mark{
			X: x.at(float64(r.Cap)), Y: y.at(float64(r.Turns)),
			Class: r.Class, Label: r.Label, URL: r.URL, Omitted: r.Omitted,
		})
	}
	return p.draw("turns")
}

// A Spend is what one run cost.
type Spend struct {
	At      time.Time
	Dollars float64
	Unknown bool // the run left no record of its cost
}

// A day adds up its spends.
type day struct {
	dollars       float64
	runs, unknown int
}

func (d day) String() string {
	runs := text.Count(d.runs, "run")
	switch d.unknown {
	case 0:
		return text.Dollars(d.dollars) + " for " + runs
	case d.runs:
		return "unknown for " + runs
	}
	return fmt.Sprintf("%s+ for %s, %d of unknown cost", text.Dollars(d.dollars), runs, d.unknown)
}

// CostByDay adds up the spends of each day from since on, and lists the days below the plot.
// A spend outside those days counts on the nearest.
func CostByDay(spends []Spend, since time.Time, days int) template.HTML {
	const (
		leastScale  = 0.05 // dollars, so that ticks are whole cents
		barShare    = 0.7
		leastHeight = 1.5 // so that a day of unknown cost does not look like a day off
		mostLabels  = 4   // as many as fit a phone
	)
	totals := make([]day, days)
	largest := leastScale
	for _, spend := range spends {
		i := min(max(int(spend.At.Sub(since)/(24*time.Hour)), 0), days-1)
		totals[i].dollars += spend.Dollars
		totals[i].runs++
		if spend.Unknown {
			totals[i].unknown++
		}
		largest = max(largest, totals[i].dollars)
	}
	y, slot, labelEvery := newScale(largest, bottom, top), (right-left)/float64(days), (days+mostLabels-1)/mostLabels
	p := plot{YTicks: y.ticks("$")}
	for i, total := range totals {
		date, middle := since.AddDate(0, 0, i).Format("Jan 2"), left+slot*(float64(i)+0.5)
		if i%labelEvery == labelEvery/2 {
			p.XTicks = append(p.XTicks, tick{hundredth(middle), date})
		}
		if total.runs == 0 {
			continue
		}
		bar := mark{
			X: hundredth(middle - slot*barShare/2), Y: y.at(total.dollars),
			Width: hundredth(slot * barShare), Height: hundredth(bottom - y.at(total.dollars)),
			Class: "bar", Label: date + ": " + total.String(),
		}
		if total.unknown > 0 {
			bar.Class = "partial"
			bar.Height = max(bar.Height, leastHeight)
			bar.Y = hundredth(bottom - bar.Height)
		}
		p.Marks = append(p.Marks, bar)
	}
	return p.draw("cost")
}
