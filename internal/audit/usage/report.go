package usage

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// Terminal shows the report as plain text.
func (u Report) Terminal() string { return u.doc(len(u.Groups)).Terminal() }

// Markdown shows the report for a step summary, which is dropped whole if it is over 1 MiB.
func (u Report) Markdown() string { return u.doc(500).Markdown() }

func (u Report) doc(mostRows int) doc.Doc {
	if u.Total.Runs == 0 {
		return doc.Doc{doc.Paragraph(doc.Plain("There are no runs to report."))}
	}
	groups, notes := u.Groups, u.notes()
	if hidden := len(groups) - mostRows; hidden > 0 {
		groups = groups[:mostRows]
		if u.By == ByDay {
			groups = u.Groups[hidden:]
		}
		notes = append(notes, "The total includes "+text.Count(hidden, "more row")+".")
	}
	by := strings.ToUpper(string(u.By[:1])) + string(u.By[1:])
	rows := [][]doc.Text{doc.Row(by, "Runs", "Succeeded", "Cap hits", "Coverage", "Turns", "Tokens", "Cost")}
	for _, g := range groups {
		rows = append(rows, row(g))
	}
	return append(doc.Doc{
		doc.RawMarkdown("### scopefit: usage"),
		doc.Table("lrrrrrrr", append(rows, row(u.Total))...),
		doc.Paragraph(doc.Plain(strings.Join(notes, " "))),
		doc.Verbatim("text", turnsHistogram(u.Histogram)),
	}, trial.Doc(u.Trials)...)
}

func row(g runs.Totals) []doc.Text {
	coverage, tokens, cost := "–", "–", "unknown"
	if total := g.Tokens.Total(); total > 0 { // a job log has none
		tokens = text.Commas(int(total))
	}
	if g.Coverage != nil {
		coverage = fmt.Sprintf("%.0f%%", 100**g.Coverage)
	}
	if g.CostUSD != nil {
		cost = text.Dollars(g.Cost())
	}
	return doc.Row(text.Truncate(g.Key, 60), text.Commas(g.Runs), text.Commas(g.Succeeded), text.Commas(g.CapHits),
		coverage, text.Commas(g.Turns), tokens, cost)
}

func (u Report) notes() []string {
	var notes []string
	if coverage := u.Total.Coverage; coverage != nil {
		notes = append(notes, fmt.Sprintf("The first cap covered %.0f%% of the runs without errors, loops or many denials; the target is %.0f%%.", 100**coverage, 100*u.CoverageTarget))
	}
	if u.Total.Loops > 0 {
		notes = append(notes, text.Count(u.Total.Loops, "run")+" looped.")
	}
	if o := u.Overruled; o != (Overruled{}) {
		notes = append(notes, fmt.Sprintf("A person overruled the size of %s: %s by adding the label, and %s by removing it.",
			text.Count(o.ToOversized+o.ToFits, "run"), text.Commas(o.ToOversized), text.Commas(o.ToFits)))
	}
	if u.Total.Unpriced > 0 && u.Total.CostUSD != nil {
		notes = append(notes, "Costs leave out "+text.Count(u.Total.Unpriced, "run")+" of unknown cost.")
	}
	return notes
}

func turnsHistogram(buckets []Bucket) string {
	const width = 40
	label := func(b Bucket) string {
		if b.From == b.To {
			return strconv.Itoa(b.From)
		}
		return fmt.Sprintf("%d-%d", b.From, b.To)
	}
	tallest := slices.MaxFunc(buckets, func(a, b Bucket) int { return a.Runs - b.Runs }).Runs
	cells := func(runs int) int { return (runs*width + tallest - 1) / tallest } // rounded up, so one run shows
	lines := []string{"Runs by turns (░ reached the cap)"}
	for _, b := range buckets {
		bar := strings.Repeat("█", cells(b.Runs)-cells(b.CapHits)) + strings.Repeat("░", cells(b.CapHits))
		lines = append(lines, fmt.Sprintf("%*s │%s %s", len(label(buckets[len(buckets)-1])), label(b), bar, text.Commas(b.Runs)))
	}
	return strings.Join(lines, "\n")
}

// CSV writes the sums, a group a row and without the total. An
// unknown cost or coverage is an empty cell.
func (u Report) CSV(w io.Writer) error {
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
