package spec

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// Terminal writes verdicts on specs for a terminal.
type Terminal struct {
	Config config.Config
	Colour bool
	Detail bool // show the calculation even where the feature fits
}

// maxListedChunks bounds a plan that is only being summed up.
const maxListedChunks = 30

// Feature is the traffic light and summary, and from ORANGE up the whole
// calculation and the split.
func (t Terminal) Feature(f Feature) string {
	var b strings.Builder
	b.WriteString(t.headline(&f))
	rows := summaryFacts(&f, t.Config.Spec)
	if len(f.Files) > 1 || f.Files[0].Path != f.ID {
		var files []fact
		for _, file := range f.Files {
			files = append(files, fact{"", fmt.Sprintf("%7s  %s", text.Commas(file.Tokens), strings.TrimPrefix(file.Path, f.ID+"/"))})
		}
		rows = append(append(rows[:1:1], files...), rows[1:]...)
	}
	b.WriteString(factsText(rows))
	if f.Split != nil && !f.Finished() {
		b.WriteString("\n" + indentedTable(partRows(f.Split, func(p Part) doc.Text { return doc.Plain(p.Path) })))
	}

	if t.Detail || f.NeedsSplit() {
		b.WriteString("\n")
		b.WriteString(factsText(append(calculationFacts(&f, t.Config), sideFacts(&f, t.Config.Spec)...)))
		if f.splitHelps() || len(f.Work()) > 1 && !f.InChunks() {
			b.WriteString("\n" + PlanText(f))
			fmt.Fprintf(&b, "\n  To write the chunks: %s\n", f.SplitCommand())
		}
	}
	b.WriteString("\n")
	for _, advice := range f.Recommendations {
		b.WriteString("  > " + text.Printable(advice) + "\n")
	}
	return b.String()
}

// partRows is a table of the chunks that exist.
func partRows(s *Split, name func(Part) doc.Text) [][]doc.Text {
	rows := [][]doc.Text{doc.Row("Status", "Context", "Chunk")}
	for _, p := range s.Parts[:min(len(s.Parts), maxListedChunks)] {
		cells := doc.Row(string(p.Status), Short(p.ContextTokens))
		if p.Done {
			cells = doc.Row("done", "")
		}
		rows = append(rows, append(cells, name(p)))
	}
	if more := len(s.Parts) - maxListedChunks; more > 0 {
		rows = append(rows, doc.Row("", "", "and "+text.Commas(more)+" more"))
	}
	return rows
}

// Proposal is the split that a person is about to accept or change.
func (t Terminal) Proposal(f Feature) string {
	if len(f.Work()) == 0 {
		return t.headline(&f) + "  " + tasksDone(&f) + ", so there is nothing to split.\n"
	}
	whole := fmt.Sprintf("  As a whole it has %s and needs %s of context.\n", text.Count(f.SpecTokens, "token"), Short(f.ContextTokens))
	if f.Whole != nil {
		whole = fmt.Sprintf("  %s; what is left needs %s of context.\n", tasksDone(&f), Short(f.ContextTokens))
	}
	if f.Status == Green && len(f.Work()) == 1 {
		whole += "  It fits in one pass, so it need not be cut.\n"
	}
	return t.headline(&f) + whole + "\n" + WholePlanText(f)
}

func (t Terminal) headline(f *Feature) string {
	light := "● " + f.Label()
	if t.Colour {
		colour := [...]string{"32", "33", "38;5;208", "31"}[f.Status.Rank()]
		light = "\x1b[1;" + colour + "m" + light + "\x1b[0m"
	}
	return light + "  " + text.Printable(f.ID) + "\n"
}

// Footer follows the last feature.
func (t Terminal) Footer(features []Feature) string {
	footer := strings.Replace(stackNote(t.Config.Profile), "config, ", "config,\n", 1) + "\n"
	if len(features) > 1 {
		footer = text.Count(len(features), "feature") + ": " + countByStatus(features) + ".\n" + footer
	}
	return footer
}

// countByStatus is such as "1 RED, 2 GREEN".
func countByStatus(features []Feature) string {
	count := map[Status]int{}
	for i := range features {
		count[features[i].Status]++
	}
	var parts []string
	for _, status := range []Status{Red, Orange, Yellow, Green} {
		if count[status] > 0 {
			parts = append(parts, text.Commas(count[status])+" "+string(status))
		}
	}
	return strings.Join(parts, ", ")
}

// PlanText is the split plan as plain text of a few thousand characters at
// most: a long plan is cut short.
func PlanText(f Feature) string { return planText(&f, maxListedChunks) }

// WholePlanText is like [PlanText], and lists every chunk.
func WholePlanText(f Feature) string { return planText(&f, len(f.Chunks)) }

func planText(f *Feature, limit int) string {
	var b strings.Builder
	work := f.Work()
	numbers := chunkNumbers(work)
	if len(f.Files) > 1 && len(work) > 0 {
		fmt.Fprintf(&b, "  Chunks of %s; the other files are background reading.\n", text.Printable(text.List(cutFiles(work), "and")))
	}
	// The title comes last, since the width of other scripts cannot be known.
	rows := [][]doc.Text{doc.Row("#", "Lines", "Tokens", "Context", "Status", "After", "Chunk")}
	for i, c := range work[:min(len(work), limit)] {
		rows = append(rows, doc.Row(fmt.Sprint(i+1), chunkLines(c), text.Commas(c.Tokens), Short(c.ContextTokens),
			chunkStatus(c), cmp.Or(numbers.after(c), "-"), shortChunkTitle(c, 56)))
	}
	b.WriteString(indentedTable(rows))
	if len(work) > limit {
		fmt.Fprintf(&b, "  and %s more; scopefit split lists them all\n", text.Commas(len(work)-limit))
	}
	b.WriteString("\n")
	b.WriteString(factsText(planFacts(&f.Plan)))
	return b.String()
}

// shortChunkTitle shortens both ends of "first section … last section".
func shortChunkTitle(c Chunk, limit int) string {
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

// SectionsText lists the sections that can be moved between chunks.
func SectionsText(sections []Section) string {
	rows := [][]doc.Text{doc.Row("#", "Chunk", "Lines", "Tokens", "Section")}
	for i, s := range sections {
		heading := strings.Repeat("#", s.Level) + " " + s.Title
		rows = append(rows, doc.Row(fmt.Sprint(i+1), fmt.Sprint(s.Chunk), s.String(), text.Commas(s.Tokens), heading))
	}
	return indentedTable(rows)
}

func factsText(facts []fact) string {
	rows := [][]doc.Text{doc.Row("", "")}
	for _, f := range facts {
		rows = append(rows, doc.Row(f.label, f.value))
	}
	return indentedTable(rows)
}

func indentedTable(rows [][]doc.Text) string {
	return doc.Doc{doc.Indent(doc.Table(strings.Repeat("l", len(rows[0])), rows...))}.Terminal()
}
