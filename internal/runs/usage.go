package runs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
)

// A Dimension is what runs are grouped by.
type Dimension string

// The dimensions.
const (
	ByDay       Dimension = "day"
	ByMode      Dimension = "mode"
	ByModel     Dimension = "model"
	ByRequester Dimension = "requester"
	ByIssue     Dimension = "issue"
)

// ParseDimension reads a dimension in any letter case.
func ParseDimension(s string) (Dimension, error) {
	by := Dimension(strings.ToLower(strings.TrimSpace(s)))
	if !slices.Contains([]Dimension{ByDay, ByMode, ByModel, ByRequester, ByIssue}, by) {
		return "", fmt.Errorf("cannot group by %q; use day, mode, model, requester or issue", text.Truncate(s, 40))
	}
	return by, nil
}

// unknown is the key of runs that lack what is grouped by.
const unknown = "unknown"

func (by Dimension) key(e Run) string {
	switch {
	case by == ByDay && !e.At.IsZero():
		return e.At.UTC().Format(time.DateOnly)
	case by == ByMode:
		return string(e.Mode)
	case by == ByModel:
		return cmp.Or(e.Model, unknown)
	case by == ByRequester:
		return cmp.Or(e.Requester, unknown)
	case by == ByIssue && e.Issue != 0:
		return fmt.Sprintf("%s#%d", e.Repository, e.Issue)
	}
	return unknown
}

// Usage is a ledger, added up.
type Usage struct {
	By             Dimension `json:"by"`
	Groups         []Group   `json:"groups"`
	Total          Group     `json:"total"`
	CoverageTarget float64   `json:"coverage_target"`
	Histogram      []Bucket  `json:"histogram"`
}

// A Group is the sums over some runs.
type Group struct {
	Key       string `json:"key"`
	Runs      int    `json:"runs"`
	Succeeded int    `json:"succeeded"`
	CapHits   int    `json:"cap_hits"` // runs that reached their first cap, extended or not
	Loops     int    `json:"loops"`
	Turns     int    `json:"turns"`
	Tokens    Tokens `json:"tokens"`
	// CostUSD leaves out the Unpriced runs, and is nil if all are.
	CostUSD  *float64 `json:"cost_usd"`
	Unpriced int      `json:"unpriced_runs"`
	// Coverage is the share of the runs that teach which finished within their
	// first cap. It is nil if none teaches.
	Coverage *float64 `json:"coverage"`

	teaching, covered int
}

// A Bucket counts the runs that took From to To turns, inclusive.
type Bucket struct {
	From    int `json:"from"`
	To      int `json:"to"`
	Runs    int `json:"runs"`
	CapHits int `json:"cap_hits"`
}

func (e Run) hitCap() bool { return e.Outcome == agent.MaxTurns || e.Extended }

// Summarize adds up the runs from since on; a zero since takes them all. Days
// come in order, and other groups with the most expensive first.
func Summarize(entries []Run, by Dimension, since time.Time, target float64) Usage {
	runs := slices.DeleteFunc(Latest(entries), func(e Run) bool { return e.At.Before(since) })
	usage := Usage{By: by, Groups: []Group{}, Total: Group{Key: "total"}, CoverageTarget: target, Histogram: histogram(runs)}
	place := map[string]int{}
	for _, run := range runs {
		key := by.key(run)
		if _, known := place[key]; !known {
			place[key] = len(usage.Groups)
			usage.Groups = append(usage.Groups, Group{Key: key})
		}
		usage.Groups[place[key]].add(run)
		usage.Total.add(run)
	}
	slices.SortFunc(usage.Groups, func(a, b Group) int {
		if by == ByDay {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(b.dollars(), a.dollars()), cmp.Compare(b.Runs, a.Runs), cmp.Compare(a.Key, b.Key))
	})
	return usage
}

func (g *Group) add(run Run) {
	g.Runs++
	g.Turns += run.Turns
	g.Tokens = g.Tokens.Plus(SumTokens(run.Tokens))
	g.Succeeded += count(run.Outcome == agent.Success)
	g.CapHits += count(run.hitCap())
	g.Loops += count(run.Loop)
	if run.CostUSD == nil {
		g.Unpriced++
	} else {
		g.CostUSD = new(RoundDollars(g.dollars() + *run.CostUSD))
	}
	if run.Teaches() {
		g.teaching++
		g.covered += count(!run.hitCap())
		g.Coverage = new(float64(g.covered) / float64(g.teaching))
	}
}

// RoundDollars removes the noise of binary fractions from a sum.
func RoundDollars(dollars float64) float64 { return math.Round(dollars*1e8) / 1e8 }

func (g *Group) dollars() float64 {
	if g.CostUSD == nil {
		return 0
	}
	return *g.CostUSD
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// histogram uses the narrowest round width that needs at most a dozen buckets.
func histogram(runs []Run) []Bucket {
	const mostBuckets = 12
	if len(runs) == 0 {
		return []Bucket{}
	}
	longest := slices.MaxFunc(runs, func(a, b Run) int { return a.Turns - b.Turns }).Turns
	width := 1
	for i := 0; longest/width >= mostBuckets; i++ {
		width = []int{2, 5, 10}[i%3] * int(math.Pow10(i/3))
	}
	buckets := make([]Bucket, longest/width+1)
	for i := range buckets {
		buckets[i].From, buckets[i].To = i*width, (i+1)*width-1
	}
	for _, run := range runs {
		buckets[run.Turns/width].Runs++
		buckets[run.Turns/width].CapHits += count(run.hitCap())
	}
	return buckets[slices.IndexFunc(buckets, func(b Bucket) bool { return b.Runs > 0 }):]
}
