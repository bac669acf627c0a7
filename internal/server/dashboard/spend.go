package dashboard

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/runs"
)

// attempts gives each recorded attempt at the requests' runs, so that a re-run adds to what they cost.
func attempts(requests ...request.Request) []runs.Run {
	all := make([]runs.Run, 0, len(requests))
	for _, r := range requests {
		for _, result := range r.Results() {
			all = append(all, runs.Run{
				At: r.AdmittedAt, Repository: r.Ref.Repo.FullName(), Workflow: r.Dispatch.Workflow, Issue: r.Ref.Number,
				Mode: r.Mode, Model: cmp.Or(result.Model, r.Model), Arm: r.Arm, Outcome: result.Outcome, CostUSD: result.CostUSD,
			})
		}
	}
	return all
}

// A spend is the known cost of some runs.
type spend struct {
	Name    string
	Runs    int
	Dollars float64
	Share   float64 // of all the spending
}

func (s spend) with(run runs.Run) spend {
	if run.CostUSD != nil {
		s.Runs++
		s.Dollars += *run.CostUSD
	}
	return s
}

func (s spend) Mean() float64 { return s.Dollars / float64(s.Runs) }

func spendOf(runs []runs.Run) (s spend) {
	for _, run := range runs {
		s = s.with(run)
	}
	return s
}

func byWorkflow(run runs.Run) string {
	return run.Repository + " / " + cmp.Or(run.Workflow, "unknown")
}
func byModel(run runs.Run) string { return cmp.Or(run.Model, "unknown") }

// spendBy groups the known costs, dearest first. The cheapest groups share a row, so the rows add up to the total.
func spendBy(runs []runs.Run, name func(runs.Run) string) []spend {
	groups, total := map[string]spend{}, max(spendOf(runs).Dollars, 0.01)
	for _, run := range runs {
		if key := name(run); run.CostUSD != nil {
			group := groups[key].with(run)
			group.Name, group.Share = key, group.Dollars/total
			groups[key] = group
		}
	}
	rows := slices.SortedFunc(maps.Values(groups), func(a, b spend) int {
		return cmp.Or(cmp.Compare(b.Dollars, a.Dollars), strings.Compare(a.Name, b.Name))
	})
	if len(rows) <= maxSpends {
		return rows
	}
	rest := spend{Name: fmt.Sprint(len(rows)-maxSpends+1, " others")}
	for _, row := range rows[maxSpends-1:] {
		rest.Runs, rest.Dollars, rest.Share = rest.Runs+row.Runs, rest.Dollars+row.Dollars, rest.Share+row.Share
	}
	return append(rows[:maxSpends-1], rest)
}
