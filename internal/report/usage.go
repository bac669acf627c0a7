package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

const noRuns = "There are no runs to report.\n"

// UsageText is a ledger's sums for a terminal.
func UsageText(u runs.Usage) string {
	if u.Total.Runs == 0 {
		return noRuns
	}
	return paragraphs(columns(usageRows(u, u.Groups, text.Printable)), strings.Join(usageNotes(u), "\n"), turnsHistogram(u.Histogram)) + "\n"
}

// UsageMarkdown is a ledger's sums for a step summary.
func UsageMarkdown(u runs.Usage) string {
	const mostRows = 500 // a step summary over 1 MiB is dropped whole
	if u.Total.Runs == 0 {
		return noRuns
	}
	groups, notes := u.Groups, usageNotes(u)
	if hidden := len(groups) - mostRows; hidden > 0 {
		groups = groups[:mostRows]
		if u.By == runs.ByDay {
			groups = u.Groups[hidden:]
		}
		notes = append(notes, "The total includes "+text.Count(hidden, "more row")+".")
	}
	return paragraphs("### scopefit: usage", markdownTable(usageRows(u, groups, markdown.Escape)), strings.Join(notes, " "), markdown.Fence(turnsHistogram(u.Histogram), "text")) + "\n"
}

func usageRows(u runs.Usage, groups []runs.Group, escape func(string) string) [][]string {
	rows := [][]string{{strings.ToUpper(string(u.By[:1])) + string(u.By[1:]), "Runs", "Succeeded", "Cap hits", "Coverage", "Turns", "Tokens", "Cost"}}
	for _, g := range slices.Concat(groups, []runs.Group{u.Total}) {
		coverage, tokens := "–", "–" // a job log has no tokens
		if total := g.Tokens.Total(); total > 0 {
			tokens = text.Commas(int(total))
		}
		if g.Coverage != nil {
			coverage = fmt.Sprintf("%.0f%%", 100**g.Coverage)
		}
		rows = append(rows, []string{
			escape(text.Truncate(g.Key, 60)), text.Commas(g.Runs), text.Commas(g.Succeeded), text.Commas(g.CapHits),
			coverage, text.Commas(g.Turns), tokens, dollarsOrUnknown(g.CostUSD),
		})
	}
	return rows
}

func usageNotes(u runs.Usage) []string {
	var notes []string
	if coverage := u.Total.Coverage; coverage != nil {
		notes = append(notes, fmt.Sprintf("The first cap covered %.0f%% of the runs without errors, loops or many denials; the target is %.0f%%.", 100**coverage, 100*u.CoverageTarget))
	}
	if u.Total.Loops > 0 {
		notes = append(notes, text.Count(u.Total.Loops, "run")+" looped.")
	}
	if u.Total.Unpriced > 0 && u.Total.CostUSD != nil {
		notes = append(notes, "Costs leave out "+text.Count(u.Total.Unpriced, "run")+" of unknown cost.")
	}
	return notes
}

func turnsHistogram(buckets []runs.Bucket) string {
	const width = 40
	label := func(b runs.Bucket) string {
		if b.From == b.To {
			return strconv.Itoa(b.From)
		}
		return fmt.Sprintf("%d-%d", b.From, b.To)
	}
	tallest := slices.MaxFunc(buckets, func(a, b runs.Bucket) int { return a.Runs - b.Runs }).Runs
	cells := func(runs int) int { return (runs*width + tallest - 1) / tallest } // rounded up, so one run shows
	lines := []string{"Runs by turns (░ reached the cap)"}
	for _, b := range buckets {
		bar := strings.Repeat("█", cells(b.Runs)-cells(b.CapHits)) + strings.Repeat("░", cells(b.CapHits))
		lines = append(lines, fmt.Sprintf("%*s │%s %s", len(label(buckets[len(buckets)-1])), label(b), bar, text.Commas(b.Runs)))
	}
	return strings.Join(lines, "\n")
}

// UsageCSV writes a ledger's sums, a group a row and without the total. An
// unknown cost or coverage is an empty cell.
func UsageCSV(w io.Writer, u runs.Usage) error {
	rows := [][]string{{
		string(u.By), "runs", "succeeded", "cap_hits", "loops", "coverage", "turns",
		"input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "cost_usd", "unpriced_runs",
	}}
	decimal := func(n *float64) string {
		if n == nil {
			return ""
		}
		return strconv.FormatFloat(*n, 'f', 4, 64)
	}
	for _, g := range u.Groups {
		t := g.Tokens
		rows = append(rows, []string{
			textCell(g.Key), fmt.Sprint(g.Runs), fmt.Sprint(g.Succeeded), fmt.Sprint(g.CapHits), fmt.Sprint(g.Loops), decimal(g.Coverage), fmt.Sprint(g.Turns),
			fmt.Sprint(t.Input), fmt.Sprint(t.Output), fmt.Sprint(t.CacheRead), fmt.Sprint(t.CacheWrite), decimal(g.CostUSD), fmt.Sprint(g.Unpriced),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// textCell keeps a spreadsheet from taking a name for a formula. Where the list
// separator is a semicolon, a cell would also start after one.
func textCell(s string) string {
	parts := strings.Split(text.Printable(s), ";")
	for i, part := range parts {
		if first, _ := utf8.DecodeRuneInString(strings.TrimLeft(part, ` "`)); strings.ContainsRune("=+-@＝＋－＠", first) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
