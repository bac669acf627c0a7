package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/runs"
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

// costChart adds up the known cost of the requests admitted on each day, in UTC.
func costChart(runs []runs.Run, since time.Time, days int) template.HTML {
	var spends []chart.Spend
	for _, run := range runs {
		if run.CostUSD != nil {
			spends = append(spends, chart.Spend{At: run.At, Dollars: *run.CostUSD})
		}
	}
	return chart.CostByDay(spends, since, days)
}
