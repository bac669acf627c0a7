package audit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// Terminal shows the report as plain text, on about two screens. With all, every job and finding follows.
func (r Report) Terminal(all bool) string {
	const fewJobs, fewListed = 5, 3
	switch {
	case r.Total.Runs == 0:
		return r.summary(math.MaxInt).Terminal()
	case all:
		return slices.Concat(r.summary(math.MaxInt), r.jobs(math.MaxInt), r.findings(math.MaxInt), footer(r.notes())).Terminal()
	}
	notes := append(r.notes(), "Add --all for every job and finding.")
	return slices.Concat(r.summary(fewListed), r.jobs(fewJobs), footer(notes)).Terminal()
}

// Markdown shows the report for an issue or a step summary, which is dropped whole if it is over 1 MiB.
func (r Report) Markdown() string {
	const mostJobs, mostFindings = 300, 50
	d := append(doc.Doc{doc.RawMarkdown("### scopefit: audit")}, r.summary(mostFindings)...)
	if r.Total.Runs > 0 {
		rest := doc.Fold("Every job and finding", slices.Concat(r.jobs(mostJobs), r.findings(mostFindings))...)
		d = slices.Concat(d, doc.Doc{rest}, footer(r.notes()))
	}
	return d.Markdown()
}

// summary says what the agent costs, what moved, and what to do.
func (r Report) summary(mostListed int) doc.Doc {
	var d doc.Doc
	if r.Comparison != nil {
		d = append(d, doc.Paragraph(doc.Strong(doc.Plain(r.Comparison.comparison())), doc.Plain(" "+r.forecast())))
		d = append(d, r.change(*r.Comparison)...)
	} else {
		d = append(d, doc.Paragraph(doc.Strong(doc.Plain(r.headline())), doc.Plain(" "+r.forecast())))
		if r.Change != nil {
			d = append(d, r.change(*r.Change)...)
		}
	}
	var missing []doc.Text
	for _, sentence := range r.Missing {
		missing = append(missing, doc.Join(doc.Strong(doc.Plain("Missing:")), doc.Plain(" "+sentence)))
	}
	d = append(d, doc.ShortList(mostListed, missing...))
	if r.WhatIf != nil && r.Total.Runs > 0 { // the reader has chosen what to do, and asks about that
		return slices.Concat(r.WhatIf.Doc(mostListed), d, trial.Doc(r.Trials))
	}
	return slices.Concat(d, r.actions(), trial.Doc(r.Trials))
}

// rows is the table of the two periods, with the headings first.
func (c Change) rows() [][]string {
	rows := [][]string{{"Period", "Runs", "Cost", "A run", "A month", "Skipped", "Cut off"}}
	for _, p := range []Period{c.Before, c.After} {
		each := "–"
		if priced := p.Runs - p.Unknown; priced > 0 {
			each = text.Dollars(p.CostUSD / float64(priced))
		}
		rows = append(rows, []string{
			shortDate(p.From) + " to " + shortDate(p.Until.Add(-time.Second)),
			text.Commas(p.Runs), costCell(p.CostUSD, p.Runs, p.Unknown), each, roughly(p.MonthlyUSD),
			text.Commas(p.Skipped), text.Commas(p.CutOff),
		})
	}
	return rows
}

func (r Report) change(c Change) doc.Doc {
	d := doc.Doc{doc.Figures(c.rows())}
	if moves := r.moves(c); moves != nil {
		d = append(d, doc.Titled("What moved: "+c.causes(), doc.List(doc.Each(doc.Plain, moves...)...)))
	}
	if r.Comparison != nil && len(c.NewCutOffs) > 0 {
		d = append(d, doc.Titled("Cut off, in jobs that had none cut off before:", doc.ShortList(5, linksTo(c.NewCutOffs)...)))
	}
	return d
}

func (r Report) actions() doc.Doc {
	if len(r.Actions) == 0 && r.Total.Runs > 0 {
		return doc.Doc{doc.Paragraph(doc.Plain(r.nothingToMend()))}
	}
	var d doc.Doc
	for i, a := range r.Actions {
		body := doc.Doc{doc.Paragraph(doc.Plain(r.Where(a.Places) + ": " + a.reasons()))}
		if a.Failure {
			body = append(body, doc.List(linksTo(a.Links[:min(len(a.Links), 2)])...))
		}
		if a.Edit != "" {
			body = append(body, doc.Verbatim("text", a.Edit))
		}
		title := fmt.Sprintf("%d. %s (%s)", i+1, a.Title, r.saving(a))
		d = append(d, doc.Titled(title, doc.Tight(body...)))
	}
	if d != nil {
		d = slices.Insert(d, 0, doc.Heading(4, doc.Plain("What to do, best first")))
	}
	if r.Config != "" {
		d = append(d, doc.Paragraph(doc.Plain(r.configLead())), doc.Verbatim("yaml", r.Config))
	}
	if len(r.Commands) > 0 {
		d = append(d, doc.Paragraph(doc.Plain(commandsLead)), doc.Verbatim("sh", strings.Join(r.Commands, "\n")))
	}
	return d
}

const commandsLead = "Rules and sized caps apply only to adopted workflows, so run this in a checkout:"

// configLead says which actions the config does, and where it goes.
func (r Report) configLead() string {
	var numbers []string
	for i, a := range r.Actions {
		if a.InConfig {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	where := config.Path
	if len(r.repositories()) > 1 {
		where += " in each of those repositories"
	}
	return fmt.Sprintf("For %s, save this as %s, or add its rules to yours:", text.List(numbers, "and"), where)
}

func linksTo(addresses []string) []doc.Text {
	return doc.Each(func(link string) doc.Text { return doc.Link(doc.Code(link), link) }, addresses...)
}

// jobs is the table of the most expensive jobs.
func (r Report) jobs(most int) doc.Doc {
	rows := r.rows()
	title := "Jobs " + r.period()
	if jobs := len(rows) - 2; jobs > most {
		title = fmt.Sprintf("The %d most expensive of %d jobs %s", most, jobs, r.period())
		rows = append(rows[:most+1], rows[len(rows)-1])
	}
	return doc.Doc{doc.Heading(4, doc.Plain(strings.TrimSpace(title))), doc.Figures(rows)}
}

func (r Report) findings(most int) (d doc.Doc) {
	for _, f := range r.Findings[:min(len(r.Findings), most)] {
		links := doc.List(linksTo(f.Links[:min(len(f.Links), 2)])...)
		body := doc.Tight(doc.Paragraph(doc.Plain(f.Detail)), links, doc.Verbatim("text", f.Fix))
		d = append(d, doc.Titled(findingHeading(r, f), body))
	}
	if more := len(r.Findings) - most; more > 0 {
		d = append(d, doc.Paragraph(doc.Plain(fmt.Sprintf("scopefit audit --all shows %d more.", more))))
	}
	return d
}

func footer(notes []string) doc.Doc {
	return doc.Doc{doc.Paragraph(doc.Plain(strings.Join(notes, " ")))}
}

func costCell(dollars float64, all, unknown int) string {
	switch unknown {
	case 0:
		return text.Dollars(dollars)
	case all:
		return "unknown"
	}
	return text.Dollars(dollars) + "+"
}

func findingHeading(r Report, f Finding) string {
	heading := place(r, f.Repository, f.Path, f.Job) + ": " + f.Title
	if dollars := findingDollars(f); dollars != "" {
		return heading + " (" + dollars + ")"
	}
	return heading
}

func findingDollars(f Finding) string {
	if f.CostUSD > 0 {
		return text.Dollars(f.CostUSD) + " spent"
	}
	return ""
}

// rows is the table of jobs, with the headings first and the total last.
func (r Report) rows() [][]string {
	sums := func(name string, s Sums) []string {
		next := "–"
		if s.Month != nil {
			next = fmt.Sprintf("%s (%s)", roughly(s.Month.Expected), monthRange(s.Month))
		}
		return []string{name, text.Commas(s.Runs), costCell(s.CostUSD, s.Runs, s.Unknown), next, text.Commas(s.CapHits)}
	}
	rows := [][]string{{"Workflow / job", "Runs", "Cost", "Next 30 days", "Cap hits", "Turns", "Cap", "Suggested"}}
	for _, w := range r.Workflows {
		for _, job := range w.Jobs {
			turns, limit, suggested := "–", "–", text.Count(job.MaxTurns, "turn")
			if job.MedianTurns > 0 {
				turns = strconv.Itoa(job.MedianTurns)
			}
			if job.TurnsAtMost {
				turns = "≤" + turns
			}
			if job.Cap > 0 {
				limit = strconv.Itoa(job.Cap)
			}
			if job.BudgetUSD > 0 {
				suggested += ", " + text.Dollars(job.BudgetUSD)
			}
			rows = append(rows, append(sums(text.Printable(place(r, w.Repository, w.Path, job.ID)), job.Sums), turns, limit, suggested))
		}
	}
	return append(rows, append(sums("Total", r.Total), "", "", ""))
}

func (r Report) notes() []string {
	return append(r.costNotes(), r.tableNotes()...)
}

func (r Report) costNotes() []string {
	notes := []string{"Dollars are Claude Code's estimates at list prices; a subscription pays otherwise."}
	if r.Total.Unknown > 0 {
		notes = append(notes, text.Count(r.Total.Unknown, "run")+
			" started and left no result (+): the cost is unknown, and the forecast counts it as average.")
	}
	if r.Total.Month == nil {
		notes = append(notes, "It takes a week of runs to estimate a month.")
	}
	return notes
}

func (r Report) tableNotes() []string {
	notes := []string{"Turns are the median of a job's runs that did not fail."}
	if slices.ContainsFunc(r.Runs, func(run runs.Run) bool { return run.TurnsAtMost }) {
		notes = append(notes, "≤ marks an upper bound, since a log counts each parallel tool call.")
	}
	if forks := len(r.Runs) - len(Trusted(r.Runs)); forks > 0 {
		notes = append(notes, "The suggested limits leave out "+text.Count(forks, "run")+
			" on pull requests from forks, whose authors may control the log.")
	}
	return notes
}
