package audit

import (
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/chart"
)

//go:embed page.html
var pageTemplate string

// HTML shows the report as one page that loads nothing and runs no script.
func (r Report) HTML() (string, error) {
	page, err := template.New("audit").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(chart.Style) },
		"rows":  r.rows,
		"place": func(repository, file, job string) string { return place(r, repository, file, job) },
		"share": func(dollars float64) string {
			return fmt.Sprintf("%.1f%%", 100*dollars/max(r.Workflows[0].CostUSD, 0.01))
		},

		"commas": text.Commas, "count": text.Count, "dollars": text.Dollars, "roughly": roughly, "monthRange": monthRange,
		"period": Report.period, "notes": Report.notes, "title": pageTitle, "nothing": func() string { return noAgentRuns },
		"findingDollars": findingDollars, "isWebAddress": isWebAddress, "linkLabel": linkLabel,
		"costByDay": costByDay, "turnsPlot": turnsPlot,
	}).Parse(pageTemplate)
	var out strings.Builder
	if err == nil {
		err = page.Execute(&out, r)
	}
	return out.String(), err
}

func pageTitle(r Report) string {
	var repos []string
	for _, w := range r.Workflows {
		if w.Repository != "" && !slices.Contains(repos, w.Repository) {
			repos = append(repos, w.Repository)
		}
	}
	switch len(repos) {
	case 0:
		return "What Claude has cost"
	case 1:
		return "What Claude has cost in " + repos[0]
	}
	return fmt.Sprintf("What Claude has cost in %d repositories", len(repos))
}

func costByDay(r Report) template.HTML {
	const day, mostDays = 24 * time.Hour, 400 // the longest that GitHub keeps a log
	days := min(int(r.Until.Truncate(day).Sub(r.From.Truncate(day))/day)+1, mostDays)
	since := r.Until.Truncate(day).AddDate(0, 0, 1-days)
	var spends []chart.Spend
	for _, run := range r.Runs {
		if run.CostUSD != nil && !run.At.IsZero() && !run.At.Before(since) {
			spends = append(spends, chart.Spend{At: run.At, Dollars: run.Cost()})
		}
	}
	return chart.CostByDay(spends, since, max(days, 1))
}

// turnsPlot shows the latest runs that had a cap.
func turnsPlot(r Report) template.HTML {
	const mostPoints = 1000
	var points []chart.Run
	for _, e := range slices.Backward(r.Runs) {
		if e.MaxTurns == 0 || e.Turns == 0 || len(points) == mostPoints {
			continue
		}
		point := chart.Run{Cap: e.MaxTurns, Turns: e.Turns, Class: "other"}
		switch {
		case e.Outcome == agent.MaxTurns:
			point.Class = "capped"
		case e.Extended:
			point.Class = "extended"
		case e.Outcome == agent.Success:
			point.Class = "within"
		}
		used := "used"
		if e.TurnsAtMost {
			used = "used at most"
		}
		point.Label = fmt.Sprintf("%s: %s %d, allocated %d", place(r, e.Repository, e.Workflow, e.Job), used, e.Turns, e.MaxTurns)
		if isWebAddress(e.URL) {
			point.URL = e.URL
		}
		points = append(points, point)
	}
	return chart.Turns(points)
}

func isWebAddress(link string) bool {
	return text.HasAnyPrefix(link, "https://", "http://") && !strings.ContainsAny(link, " \t\r\n()<>\\")
}

// linkLabel is a run's number, or a file's path.
func linkLabel(link string) string {
	if _, rest, found := strings.Cut(link, "/actions/runs/"); found {
		id, _, _ := strings.Cut(rest, "/")
		return "run " + id
	}
	return link
}
