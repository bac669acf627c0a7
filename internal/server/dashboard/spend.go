package dashboard

import (
	"cmp"
	"fmt"
	"slices"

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

// A spend is one row of the known costs.
type spend struct {
	runs.Totals
	Share float64 // of all the spending
}

func byWorkflow(run runs.Run) string {
	return run.Repository + " / " + cmp.Or(run.Workflow, "unknown")
}
func byModel(run runs.Run) string { return cmp.Or(run.Model, "unknown") }

// spendBy groups the known costs, dearest first. The cheapest groups share a row, so the rows add up to the total.
func spendBy(all []runs.Run, name func(runs.Run) string) (rows []spend) {
	priced := slices.DeleteFunc(slices.Clone(all), func(run runs.Run) bool { return run.CostUSD == nil })
	whole := max(runs.Sum(priced).Cost(), 0.01)
	groups := runs.Total(priced, name)
	if len(groups) > maxSpends {
		shown := groups[:maxSpends-1]
		rest := runs.Sum(slices.DeleteFunc(priced, func(run runs.Run) bool {
			return slices.ContainsFunc(shown, func(t runs.Totals) bool { return t.Key == name(run) })
		}))
		rest.Key = fmt.Sprint(len(groups)-len(shown), " others")
		groups = append(shown, rest)
	}
	for _, group := range groups {
		rows = append(rows, spend{group, group.Cost() / whole})
	}
	return rows
}
