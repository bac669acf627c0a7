package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

const noAgentRuns = "Found no run of Claude. scopefit knows the runs of claude-code-action, in workflows that are still on the default branch, or in the logs that it is given."

// AuditText is an audit for a terminal.
func AuditText(r audit.Report) string {
	var missing []string
	for _, sentence := range r.Missing {
		missing = append(missing, wrap(sentence, "Missing: "))
	}
	if r.Total.Runs == 0 {
		return paragraphs(wrap(noAgentRuns, ""), strings.Join(missing, "\n")) + "\n"
	}
	parts := []string{auditHeadline(r), strings.Join(missing, "\n"), columns(auditRows(r, text.Printable))}
	for i, f := range r.Findings {
		lines := []string{wrap(findingHeading(r, f), fmt.Sprintf("%d. ", i+1)), wrap(f.Detail, "   ")}
		for line := range strings.SplitSeq(f.Fix, "\n") {
			lines = append(lines, "       "+line)
		}
		for _, link := range f.Links[:min(len(f.Links), 2)] {
			lines = append(lines, "   "+text.Printable(link))
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	parts = append(parts, strings.TrimSpace(TrialsText(r.Trials)), wrap(strings.Join(auditNotes(r), " "), ""))
	return paragraphs(parts...) + "\n"
}

// wrap breaks a sentence into lines that line up after the prefix.
func wrap(sentence, prefix string) string {
	const width = 100
	lines, indent := []string{prefix}, strings.Repeat(" ", len(prefix))
	for i, word := range strings.Fields(text.Printable(sentence)) {
		switch last := len(lines) - 1; {
		case i == 0:
			lines[last] += word
		case utf8.RuneCountInString(lines[last]+word) < width:
			lines[last] += " " + word
		default:
			lines = append(lines, indent+word)
		}
	}
	return strings.Join(lines, "\n")
}

// AuditMarkdown is an audit for a step summary or an issue.
func AuditMarkdown(r audit.Report) string {
	const mostRows, mostFindings, mostMissing = 300, 50, 50 // a step summary over 1 MiB is dropped whole
	var missing []string
	for _, sentence := range r.Missing[:min(len(r.Missing), mostMissing)] {
		missing = append(missing, "- **Missing:** "+markdown.Escape(sentence))
	}
	if r.Total.Runs == 0 {
		return paragraphs("### scopefit: audit", noAgentRuns, strings.Join(missing, "\n")) + "\n"
	}
	rows, notes := auditRows(r, markdown.Escape), auditNotes(r)
	if len(rows) > mostRows || len(r.Findings) > mostFindings || len(r.Missing) > mostMissing {
		rows = append(rows[:min(len(rows)-1, mostRows)], rows[len(rows)-1])
		notes = append(notes, "Only the most expensive rows and findings are shown; scopefit audit --html has them all.")
	}
	parts := []string{"### scopefit: audit", markdown.Escape(auditHeadline(r)), strings.Join(missing, "\n"), markdownTable(rows)}
	for i, f := range r.Findings[:min(len(r.Findings), mostFindings)] {
		var links []string
		for _, link := range f.Links {
			if isWebAddress(link) {
				links = append(links, fmt.Sprintf("[%s](%s)", markdown.Escape(linkLabel(link)), link))
			} else {
				links = append(links, markdown.Code(link))
			}
		}
		parts = append(parts, fmt.Sprintf("#### %d. %s", i+1, markdown.Escape(findingHeading(r, f))),
			markdown.Escape(f.Detail), markdown.Fence(f.Fix, "text"), strings.Join(links, " · "))
	}
	return paragraphs(append(parts, strings.TrimSpace(TrialsMarkdown(r.Trials)), markdown.Escape(strings.Join(notes, " ")))...) + "\n"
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

func auditHeadline(r audit.Report) string {
	t := r.Total
	line := fmt.Sprintf("%s cost %s", text.Count(t.Runs, "run"), text.Dollars(t.CostUSD))
	switch {
	case t.Unknown == t.Runs:
		line = text.Count(t.Runs, "run") + " of unknown cost"
	case t.Unknown > 0:
		line = fmt.Sprintf("%s cost at least %s", text.Count(t.Runs, "run"), text.Dollars(t.CostUSD))
	}
	line = strings.TrimSpace(line+" "+auditPeriod(r)) + "."
	if t.Month != nil {
		line += fmt.Sprintf("\nA month like this costs about %s (%s).", roughly(t.Month.Expected), monthRange(t.Month))
	}
	return line
}

func auditPeriod(r audit.Report) string {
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

func monthRange(m *audit.Month) string { return roughly(m.Low) + " to " + roughly(m.High) }

// place names a job as briefly as the report allows.
func place(r audit.Report, repository, file, job string) string {
	var parts []string
	if slices.ContainsFunc(r.Workflows, func(w audit.Workflow) bool { return w.Repository != repository && w.Repository != "" }) {
		parts = append(parts, repository)
	}
	if file != "" {
		parts = append(parts, path.Base(file))
	}
	parts = slices.DeleteFunc(append(parts, text.Truncate(job, 40)), func(part string) bool { return part == "" })
	return cmp.Or(strings.Join(parts, " / "), "(no name)")
}

func findingHeading(r audit.Report, f audit.Finding) string {
	heading := place(r, f.Repository, f.Path, f.Job) + ": " + f.Title
	if dollars := findingDollars(f); dollars != "" {
		return heading + " (" + dollars + ")"
	}
	return heading
}

func findingDollars(f audit.Finding) string {
	switch {
	case f.SavingUSD > 0:
		return text.Dollars(f.SavingUSD) + " to save"
	case f.CostUSD > 0:
		return text.Dollars(f.CostUSD) + " spent"
	}
	return ""
}

// auditRows is the table of jobs, with the headings first and the total last.
func auditRows(r audit.Report, escape func(string) string) [][]string {
	sums := func(name string, s audit.Sums) []string {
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
			rows = append(rows, append(sums(escape(place(r, w.Repository, w.Path, job.ID)), job.Sums), turns, limit, suggested))
		}
	}
	return append(rows, append(sums("Total", r.Total), "", "", ""))
}

func auditNotes(r audit.Report) []string {
	notes := []string{"Dollars are Claude Code's estimates at list prices; a subscription pays otherwise.", "Turns are a job's median."}
	if slices.ContainsFunc(r.Runs, func(run runs.Run) bool { return run.TurnsAtMost }) {
		notes[1] = "Turns are a job's median; ≤ marks an upper bound, since a log counts each parallel tool call."
	}
	if r.Total.Unknown > 0 {
		notes = append(notes, fmt.Sprintf("%s started and left no result (+): the cost is unknown, and a month counts it as average.", text.Count(r.Total.Unknown, "run")))
	}
	if forks := len(r.Runs) - len(audit.Trusted(r.Runs)); forks > 0 {
		notes = append(notes, fmt.Sprintf("The suggested limits leave out %s on pull requests from forks, whose authors may control the log.", text.Count(forks, "run")))
	}
	if r.Total.Month == nil {
		notes = append(notes, "It takes a week of runs to estimate a month.")
	}
	return notes
}
