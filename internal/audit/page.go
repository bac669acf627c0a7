package audit

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/yuin/goldmark"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/chart"
)

//go:embed page.html
var pageTemplate string

// HTML shows the report as one page that loads nothing and runs no script.
func (r Report) HTML() (string, error) {
	page, err := template.New("audit").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(chart.Style) },
		"place": func(repository, file, job string) string { return place(r, repository, file, job) },
		"title": pageTitle, "isWebAddress": isWebAddress, "linkLabel": linkLabel, "whatIf": whatIf,
		"costByDay": costByDay, "turnsPlot": turnsPlot, "shares": shares,

		"headline": r.headline, "forecast": r.forecast, "comparison": Change.comparison, "period": r.period,
		"periodRows": Change.rows, "causes": func(c Change) string { return c.causes() }, "moves": r.moves,
		"saving": r.saving, "reasons": Action.reasons, "configLead": r.configLead, "nothingToMend": r.nothingToMend,
		"commandsLead": func() string { return commandsLead },
		"rows":         r.rows, "notes": r.notes, "findingDollars": findingDollars, "count": text.Count,
		"lines": strings.Lines, "hasPrefix": strings.HasPrefix,
		"number": func(index int) int { return index + 1 },
	}).Parse(pageTemplate)
	var out strings.Builder
	if err == nil {
		err = page.Execute(&out, r)
	}
	return out.String(), err
}

func pageTitle(r Report) string {
	repos := r.repositories()
	switch len(repos) {
	case 0:
		return "What Claude has cost"
	case 1:
		return "What Claude has cost in " + repos[0]
	}
	return fmt.Sprintf("What Claude has cost in %d repositories", len(repos))
}

// whatIf shows the replay in the words of the other forms. goldmark leaves out raw HTML and unsafe links.
func whatIf(r Report) (template.HTML, error) {
	const mostLinks = 5
	if r.WhatIf == nil {
		return "", nil
	}
	var out strings.Builder
	err := goldmark.Convert([]byte(r.WhatIf.Doc(mostLinks).Markdown()), &out)
	return template.HTML(out.String()), err
}

// A share is the part of the total cost that some workflows have.
type share struct {
	Name, Cost string
	Runs       int
	Percent    float64
}

// shares divides the cost among the workflows' file names, the most expensive first. The last share takes the rest.
func shares(r Report) (all []share) {
	const most = 6
	groups := runs.Group(r.Runs, func(run runs.Run) string { return run.Workflow })
	slices.SortStableFunc(groups, func(a, b []runs.Run) int { return cmp.Compare(cost(b), cost(a)) })
	add := func(name string, group []runs.Run) {
		t := runs.Sum(group)
		percent := 100 * t.Cost() / cmp.Or(r.Total.CostUSD, 1)
		all = append(all, share{name, costCell(t.Cost(), t.Runs, t.Unpriced), t.Runs, percent})
	}
	for i, group := range groups {
		if rest := groups[i:]; i == most-1 && len(rest) > 1 {
			add(text.Count(len(rest), "other workflow"), slices.Concat(rest...))
			break
		}
		var places Places
		for _, run := range group {
			places.add(run.Repository, run.Workflow)
		}
		add(r.Where(places), group)
	}
	return all
}

func costByDay(r Report) template.HTML {
	const mostDays = 400 // the longest that GitHub keeps a log
	days := min(int(r.Until.Truncate(day).Sub(r.From.Truncate(day))/day)+1, mostDays)
	since := r.Until.Truncate(day).AddDate(0, 0, 1-days)
	var spends []chart.Spend
	for _, run := range r.Runs {
		if !run.At.IsZero() && !run.At.Before(since) {
			spends = append(spends, chart.Spend{At: run.At, Dollars: run.Cost(), Unknown: runs.Sum([]runs.Run{run}).Unpriced > 0})
		}
	}
	return chart.CostByDay(spends, since, max(days, 1))
}

// turnsPlot counts every run, and draws the latest that had a cap.
func turnsPlot(r Report) template.HTML {
	const mostDrawn = 1000
	var points []chart.Run
	drawn := 0
	for _, run := range slices.Backward(r.Runs) {
		point := chart.Run{Cap: run.MaxTurns, Turns: run.Turns, Class: turnsClass(run), Label: turnsLabel(r, run)}
		if isWebAddress(run.URL) {
			point.URL = run.URL
		}
		switch {
		case run.MaxTurns == 0:
			point.Omitted = "with no known cap"
		case run.Turns == 0:
			point.Omitted = "with no count of turns"
		case drawn >= mostDrawn && point.Class != "capped":
			point.Omitted = "before the latest " + text.Commas(mostDrawn)
		default:
			drawn++
		}
		points = append(points, point)
	}
	return chart.Turns(points)
}

func turnsClass(run runs.Run) string {
	switch {
	case run.Outcome == agent.MaxTurns:
		return "capped"
	case run.Extended:
		return "extended"
	case run.Outcome == agent.Success && run.MaxTurns > 0:
		return "within"
	}
	return "other"
}

func turnsLabel(r Report, run runs.Run) string {
	label := place(r, run.Repository, run.Workflow, run.Job)
	if !run.At.IsZero() {
		label = longDate(run.At) + ", " + label
	}
	if run.Turns == 0 || run.MaxTurns == 0 {
		return label
	}
	used := "used"
	if run.TurnsAtMost && run.Outcome != agent.MaxTurns {
		used = "used at most"
	}
	return fmt.Sprintf("%s: %s %d of %d turns", label, used, run.Turns, run.MaxTurns)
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
