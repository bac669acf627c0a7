package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/text/chart"
)

// turnsChart plots the turns that each run used against the cap it was given.
func turnsChart(requests []request.Request) template.HTML {
	classes := map[string]string{done: "within", extended: "extended", capped: "capped"}
	var runs []chart.Run
	for _, r := range requests {
		if r.Result != nil && len(runs) < maxPoints {
			runs = append(runs, chart.Run{
				Cap: r.MaxTurns, Turns: r.Result.Turns, Class: cmp.Or(classes[outcomeOf(r)], "other"), URL: r.Run.URL,
				Label: fmt.Sprintf("%s, %s: used %d, allocated %d", r.Ref, r.Mode, r.Result.Turns, r.MaxTurns),
			})
		}
	}
	return chart.Turns(runs)
}

// costChart adds up the cost of the requests admitted on each day, in UTC. It is empty if no cost is known.
func costChart(requests []request.Request, since time.Time, days int) template.HTML {
	var spends []chart.Spend
	for _, r := range requests {
		for _, result := range r.Results() {
			spend := chart.Spend{At: r.AdmittedAt, Unknown: result.CostUSD == nil}
			if !spend.Unknown {
				spend.Dollars = *result.CostUSD
			}
			spends = append(spends, spend)
		}
		if unrecorded(r) {
			spends = append(spends, chart.Spend{At: r.AdmittedAt, Unknown: true})
		}
	}
	if !slices.ContainsFunc(spends, func(s chart.Spend) bool { return !s.Unknown }) {
		return ""
	}
	return chart.CostByDay(spends, since, days)
}
