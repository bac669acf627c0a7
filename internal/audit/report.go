package audit

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

const noAgentRuns = "Found no run of Claude. scopefit knows the runs of claude-code-action, in workflows that are still on the default branch, or in the logs that it is given."

// Terminal shows the report as plain text.
func (r Report) Terminal() string { return r.doc(math.MaxInt, math.MaxInt).Terminal() }

// Markdown shows the report for an issue or a step summary, which is dropped whole if it is over 1 MiB.
func (r Report) Markdown() string { return r.doc(300, 50).Markdown() }

func (r Report) doc(mostRows, mostFindings int) doc.Doc {
	var missing []doc.Text
	for _, sentence := range r.Missing {
		missing = append(missing, doc.Join(doc.Strong(doc.Plain("Missing:")), doc.Plain(" "+sentence)))
	}
	d := doc.Doc{
		doc.RawMarkdown("### scopefit: audit"),
		doc.Paragraph(doc.Plain(r.headline())),
		doc.Paragraph(doc.Plain(r.forecast())),
		doc.ShortList(mostFindings, missing...),
	}
	if r.Total.Runs == 0 {
		return d
	}
	rows, notes := r.rows(), r.notes()
	if len(rows) > mostRows || len(r.Findings) > mostFindings {
		rows = append(rows[:min(len(rows)-1, mostRows)], rows[len(rows)-1])
		notes = append(notes, "Only the most expensive rows and findings are shown; scopefit audit --html has them all.")
	}
	d = append(d, doc.Figures(rows))
	for i, f := range r.Findings[:min(len(r.Findings), mostFindings)] {
		var links []doc.Text
		for _, link := range f.Links[:min(len(f.Links), 2)] {
			links = append(links, doc.Link(doc.Code(link), link))
		}
		d = append(d,
			doc.Heading(4, doc.Plain(fmt.Sprintf("%d. %s", i+1, findingHeading(r, f)))),
			doc.Paragraph(doc.Plain(f.Detail)), doc.Verbatim("text", f.Fix), doc.List(links...))
	}
	d = append(d, trial.Doc(r.Trials)...)
	return append(d, doc.Paragraph(doc.Plain(strings.Join(notes, " "))))
}

func (r Report) headline() string {
	t := r.Total
	if t.Runs == 0 {
		return noAgentRuns
	}
	line := fmt.Sprintf("%s cost %s", text.Count(t.Runs, "run"), text.Dollars(t.CostUSD))
	switch {
	case t.Unknown == t.Runs:
		line = text.Count(t.Runs, "run") + " of unknown cost"
	case t.Unknown > 0:
		line = fmt.Sprintf("%s cost at least %s", text.Count(t.Runs, "run"), text.Dollars(t.CostUSD))
	}
	return strings.TrimSpace(line+" "+r.period()) + "."
}

func (r Report) forecast() string {
	month := r.Total.Month
	if month == nil {
		return ""
	}
	return fmt.Sprintf("A month like this costs about %s (%s).", roughly(month.Expected), monthRange(month))
}

func (r Report) period() string {
	const layout = "2 Jan 2006"
	switch from, until := r.From.Format(layout), r.Until.Format(layout); {
	case r.From.IsZero():
		return ""
	case from == until:
		return "on " + from
	default:
		return "from " + from + " to " + until
	}
}

// roughly leaves out the cents of an estimate, unless they are most of it.
func roughly(dollars float64) string {
	if dollars > 0 && dollars < 1 {
		return text.Dollars(dollars)
	}
	return "$" + text.Commas(int(dollars+0.5))
}

func monthRange(m *Month) string { return roughly(m.Low) + " to " + roughly(m.High) }

// place names a job as briefly as the report allows.
func place(r Report, repository, file, job string) string {
	var parts []string
	if slices.ContainsFunc(r.Workflows, func(w Workflow) bool { return w.Repository != repository && w.Repository != "" }) {
		parts = append(parts, repository)
	}
	if file != "" {
		parts = append(parts, path.Base(file))
	}
	parts = slices.DeleteFunc(append(parts, text.Truncate(job, 40)), func(part string) bool { return part == "" })
	return cmp.Or(strings.Join(parts, " / "), "(no name)")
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
		cost, month := text.Dollars(s.CostUSD), "–"
		if s.Unknown == s.Runs {
			cost = "unknown"
		} else if s.Unknown > 0 {
			cost += "+"
		}
		if s.Month != nil {
			month = fmt.Sprintf("%s (%s)", roughly(s.Month.Expected), monthRange(s.Month))
		}
		return []string{name, text.Commas(s.Runs), cost, month, text.Commas(s.CapHits)}
	}
	rows := [][]string{{"Workflow / job", "Runs", "Cost", "A month", "Cap hits", "Turns", "Cap", "Suggested"}}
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
	notes := []string{"Dollars are Claude Code's estimates at list prices; a subscription pays otherwise.", "Turns are a job's median."}
	if slices.ContainsFunc(r.Runs, func(run runs.Run) bool { return run.TurnsAtMost }) {
		notes[1] = "Turns are a job's median; ≤ marks an upper bound, since a log counts each parallel tool call."
	}
	if r.Total.Unknown > 0 {
		notes = append(notes, fmt.Sprintf("%s started and left no result (+): the cost is unknown, and a month counts it as average.", text.Count(r.Total.Unknown, "run")))
	}
	if forks := len(r.Runs) - len(Trusted(r.Runs)); forks > 0 {
		notes = append(notes, fmt.Sprintf("The suggested limits leave out %s on pull requests from forks, whose authors may control the log.", text.Count(forks, "run")))
	}
	if r.Total.Month == nil {
		notes = append(notes, "It takes a week of runs to estimate a month.")
	}
	return notes
}
