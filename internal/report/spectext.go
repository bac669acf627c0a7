package report

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text"
)

// SpecTerminal writes verdicts on specs for a terminal.
type SpecTerminal struct {
	Config config.Config
	Colour bool
	Detail bool // show the calculation even where the feature fits
}

// maxListedChunks bounds a plan that is only being summed up.
const maxListedChunks = 30

// Feature is the traffic light and summary, and from ORANGE up the whole
// calculation and the split.
func (t SpecTerminal) Feature(f spec.Feature) string {
	var b strings.Builder
	b.WriteString(t.headline(&f))
	rows := specSummary(&f, t.Config.Spec)
	if len(f.Files) > 1 || f.Files[0].Path != f.ID {
		var files []specRow
		for _, file := range f.Files {
			files = append(files, specRow{"", fmt.Sprintf("%7s  %s", text.Commas(file.Tokens), strings.TrimPrefix(file.Path, f.ID+"/"))})
		}
		rows = append(append(rows[:1:1], files...), rows[1:]...)
	}
	writeSpecRows(&b, rows)

	if t.Detail || f.NeedsSplit() {
		b.WriteString("\n")
		writeSpecRows(&b, specWorking(&f, t.Config))
		if len(f.Work()) > 1 {
			b.WriteString("\n" + SpecPlanText(f))
			fmt.Fprintf(&b, "\n  To write the chunks: %s\n", splitCommand(&f))
		}
	}
	b.WriteString("\n")
	for _, advice := range f.Recommendations {
		b.WriteString("  > " + text.Printable(advice) + "\n")
	}
	return b.String()
}

// Proposal is the split that a person is about to accept or change.
func (t SpecTerminal) Proposal(f spec.Feature) string {
	if len(f.Work()) == 0 {
		return t.headline(&f) + "  " + tasksDone(&f) + ", so there is nothing to split.\n"
	}
	whole := fmt.Sprintf("  As a whole it has %s and needs %s of context.\n", text.Count(f.SpecTokens, "token"), spec.Short(f.ContextTokens))
	if f.Whole != nil {
		whole = fmt.Sprintf("  %s; what is left needs %s of context.\n", tasksDone(&f), spec.Short(f.ContextTokens))
	}
	if f.Status == spec.Green && len(f.Work()) == 1 {
		whole += "  It fits in one pass, so it need not be cut.\n"
	}
	return t.headline(&f) + whole + "\n" + SpecWholePlanText(f)
}

func (t SpecTerminal) headline(f *spec.Feature) string {
	light := "● " + f.Label()
	if t.Colour {
		colour := [...]string{"32", "33", "38;5;208", "31"}[f.Status.Rank()]
		light = "\x1b[1;" + colour + "m" + light + "\x1b[0m"
	}
	return light + "  " + text.Printable(f.ID) + "\n"
}

// Footer follows the last feature.
func (t SpecTerminal) Footer(features []spec.Feature) string {
	footer := strings.Replace(specStackNote(t.Config.Profile), "config, ", "config,\n", 1) + "\n"
	if len(features) > 1 {
		footer = text.Count(len(features), "feature") + ": " + specTally(features) + ".\n" + footer
	}
	return footer
}

// specTally is such as "1 RED, 2 GREEN".
func specTally(features []spec.Feature) string {
	count := map[spec.Status]int{}
	for i := range features {
		count[features[i].Status]++
	}
	var parts []string
	for _, status := range []spec.Status{spec.Red, spec.Orange, spec.Yellow, spec.Green} {
		if count[status] > 0 {
			parts = append(parts, text.Commas(count[status])+" "+string(status))
		}
	}
	return strings.Join(parts, ", ")
}

// SpecPlanText is the split plan as plain text of a few thousand characters at
// most: a long plan is cut short.
func SpecPlanText(f spec.Feature) string { return specPlanText(&f, maxListedChunks) }

// SpecWholePlanText is like [SpecPlanText], and lists every chunk.
func SpecWholePlanText(f spec.Feature) string { return specPlanText(&f, len(f.Chunks)) }

func specPlanText(f *spec.Feature, limit int) string {
	var b strings.Builder
	work := f.Work()
	numbers := chunkNumbers(work)
	if len(f.Files) > 1 && len(work) > 0 {
		fmt.Fprintf(&b, "  Chunks of %s; the other files are background reading.\n", text.Printable(text.List(cutFiles(work), "and")))
	}
	// The title comes last, since the width of other scripts cannot be known.
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  #\tLines\tTokens\tContext\tStatus\tAfter\tChunk")
	for i, c := range work[:min(len(work), limit)] {
		fmt.Fprintf(table, "  %d\t%s\t%s\t%s\t%s\t%s\t%s\n", i+1, chunkLines(c), text.Commas(c.Tokens), spec.Short(c.ContextTokens),
			chunkStatus(c), cmp.Or(numbers.after(c), "-"), text.Printable(shortChunkTitle(c, 56)))
	}
	table.Flush()
	if len(work) > limit {
		fmt.Fprintf(&b, "  and %s more; scopefit split lists them all\n", text.Commas(len(work)-limit))
	}
	b.WriteString("\n")
	writeSpecRows(&b, specPlanRows(&f.Plan))
	return b.String()
}

// shortChunkTitle shortens both ends of "first section … last section".
func shortChunkTitle(c spec.Chunk, limit int) string {
	first, last, two := strings.Cut(c.Title, " … ")
	if !two {
		return wholeWords(first, limit)
	}
	first = strings.TrimSuffix(wholeWords(first, max(limit/2, limit-3-utf8.RuneCountInString(last))), "…")
	return wholeWords(first+" … "+last, limit)
}

// wholeWords truncates at a space, unless that would lose most of the text.
func wholeWords(s string, limit int) string {
	short := text.Truncate(s, limit)
	if space := strings.LastIndexByte(short, ' '); short != s && space > len(short)/2 {
		return strings.TrimRight(short[:space], " :,-–—(…") + "…"
	}
	return short
}

// SpecSectionsText lists the sections that can be moved between chunks.
func SpecSectionsText(sections []spec.Section) string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  #\tChunk\tLines\tTokens\tSection")
	for i, s := range sections {
		fmt.Fprintf(table, "  %d\t%d\t%s\t%s\t%s %s\n", i+1, s.Chunk, s.Lines, text.Commas(s.Tokens), strings.Repeat("#", s.Level), text.Printable(s.Title))
	}
	table.Flush()
	return b.String()
}

func writeSpecRows(b *strings.Builder, rows []specRow) {
	width := 0
	for _, row := range rows {
		width = max(width, len(row.label))
	}
	for _, row := range rows {
		fmt.Fprintf(b, "  %-*s  %s\n", width, row.label, text.Printable(row.value))
	}
}
