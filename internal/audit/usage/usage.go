// Package usage reports the runs, tokens and cost in a ledger.
package usage

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/runs"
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

func (by Dimension) key(e runs.Run) string {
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

// A Report adds up a ledger.
type Report struct {
	By             Dimension          `json:"by"`
	Groups         []runs.Totals      `json:"groups"`
	Total          runs.Totals        `json:"total"`
	CoverageTarget float64            `json:"coverage_target"`
	Histogram      []Bucket           `json:"histogram"`
	Trials         []trial.Comparison `json:"trials,omitempty"`
	Overruled      Overruled          `json:"overruled,omitzero"`
}

// Overruled counts the runs on which a person set the oversize label against our verdict.
type Overruled struct {
	ToOversized int `json:"to_oversized"`
	ToFits      int `json:"to_fits"`
}

func countOverruled(all []runs.Run) (count Overruled) {
	for _, run := range all {
		switch {
		case !run.Predicted.Overruled:
		case run.Predicted.Oversize:
			count.ToOversized++
		default:
			count.ToFits++
		}
	}
	return count
}

// A Bucket counts the runs that took From to To turns, inclusive.
type Bucket struct {
	From    int `json:"from"`
	To      int `json:"to"`
	Runs    int `json:"runs"`
	CapHits int `json:"cap_hits"`
}

// Summarize adds up the lines of a ledger from since on; a zero since takes them all.
// Days come in order, and other groups with the most expensive first.
func Summarize(lines []runs.Run, by Dimension, since time.Time, target float64, merged trial.Merged) Report {
	all := slices.DeleteFunc(runs.Latest(lines), func(r runs.Run) bool { return r.At.Before(since) })
	r := Report{
		By: by, Groups: runs.Total(all, by.key), Total: runs.Sum(all),
		CoverageTarget: target, Histogram: histogram(all), Trials: trial.Compare(all, merged),
		Overruled: countOverruled(all),
	}
	r.Total.Key = "total"
	if by == ByDay {
		slices.SortFunc(r.Groups, func(a, b runs.Totals) int { return cmp.Compare(a.Key, b.Key) })
	}
	return r
}

// histogram uses the narrowest round width that needs at most a dozen buckets.
func histogram(all []runs.Run) []Bucket {
	const mostBuckets = 12
	if len(all) == 0 {
		return []Bucket{}
	}
	longest := slices.MaxFunc(all, func(a, b runs.Run) int { return a.Turns - b.Turns }).Turns
	width := 1
	for i := 0; longest/width >= mostBuckets; i++ {
		width = []int{2, 5, 10}[i%3] * int(math.Pow10(i/3))
	}
	buckets := make([]Bucket, longest/width+1)
	for i := range buckets {
		buckets[i].From, buckets[i].To = i*width, (i+1)*width-1
	}
	for _, run := range all {
		buckets[run.Turns/width].Runs++
		if run.HitCap() {
			buckets[run.Turns/width].CapHits++
		}
	}
	return buckets[slices.IndexFunc(buckets, func(b Bucket) bool { return b.Runs > 0 }):]
}
