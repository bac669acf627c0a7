package spec

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// PullReport is the verdict on the specs of a pull request.
type PullReport struct {
	Features []Change       // the worst first
	Problems []text.Problem // with specs that could not be checked, or only in part
	// Unreadable says that one of those may hold work that was not counted.
	Unreadable bool
	// Unchecked counts the features beyond the limits on what is read.
	Unchecked int
	// MoreFiles says that GitHub listed only some of the changed files.
	MoreFiles bool
	// BlobURL is where files are shown at the head commit; empty for no links.
	BlobURL string
	Config  config.Config
}

// A Change is a feature at the head of a pull request and, unless it is
// new, at the base.
type Change struct {
	Feature
	Base *Feature
}

// Empty reports whether there is nothing to say.
func (p PullReport) Empty() bool {
	return len(p.Features) == 0 && len(p.Problems) == 0 && p.Unchecked == 0
}

// FailsUnchecked reports whether fail_on fails for what could not be checked.
// Otherwise a spec could pass a required check by being too big to read.
func (p PullReport) FailsUnchecked() bool {
	return p.Config.Spec.CanFail() && (p.Unreadable || p.Unchecked > 0)
}

// Title sums the verdict up in a line of plain text.
func (p PullReport) Title() string {
	switch {
	case p.Empty():
		return "No new or worsened specs"
	case len(p.Features) == 0:
		return "Specs could not be checked"
	case len(p.Features) == 1:
		return fmt.Sprintf("%s, %s of the context budget", p.Features[0].Label(), percent(p.Features[0].BudgetShare))
	}
	features := make([]Feature, len(p.Features))
	for i := range p.Features {
		features[i] = p.Features[i].Feature
	}
	return countByStatus(features)
}

// GitHub takes 65,536 characters in a comment and 65,535 in a check's summary.
// Counting bytes is safe however it counts characters.
const (
	maxCommentBytes = 60_000
	maxTableBytes   = 36_000
)

// maxListed is how many problems, files or GREEN features are spelled out.
const maxListed = 10

// Markdown is the comment, without its marker. It fits GitHub's limit, and says
// what was left out to make it fit.
func (p PullReport) Markdown() string {
	if p.Empty() {
		return "### Scope check\n\nThis pull request no longer adds a spec, or makes the status of one worse.\n" + p.leftOut(0, 0)
	}
	head := "### Scope check: " + p.Title() + "\n"
	if p.FailsUnchecked() {
		head += "\n**The check fails, because not every spec could be checked.**\n"
	}
	table, rows := p.table()
	body := p.inert(head + table + p.problems())

	// Among many features, one that fits needs no more than its row.
	omitted := 0
	for i := range p.Features {
		f := &p.Features[i]
		if f.Status == Green && len(p.Features) > maxListed {
			continue
		}
		if omitted == 0 {
			if details := p.inert(p.advice(f) + p.details(f)); len(body)+len(details) <= maxCommentBytes {
				body += details
				continue
			}
		}
		omitted++
	}
	return body + p.leftOut(len(p.Features)-rows, omitted)
}

func (p PullReport) inert(md string) string { return markdown.Inert(md, p.Config.Trigger.Phrase) }

// table also returns how many features it has room for.
func (p PullReport) table() (string, int) {
	if len(p.Features) == 0 {
		return "", 0
	}
	rows := [][]doc.Text{doc.Row("Feature", "Status", "Spec tokens", "Code tokens", "Budget used", "Since the base")}
	size := 0
	for i := range p.Features {
		f := &p.Features[i]
		row := append(
			[]doc.Text{p.linkTo(shortPath(f.ID), f.Files[0].Path, ""), statusCell(f.Status, f.Label())},
			doc.Row(text.Commas(f.SpecTokens), f.Estimate.Range(), percent(f.BudgetShare), f.sinceBase())...)
		size += len(p.inert(doc.Join(row...).Markdown())) + len(row)*len(" | ")
		if size > maxTableBytes {
			break
		}
		rows = append(rows, row)
	}
	return "\n" + doc.Doc{doc.Table("llrrrl", rows...)}.Markdown(), len(rows) - 1
}

func (c *Change) sinceBase() string {
	if c.Base == nil {
		return "new"
	}
	change := text.Commas(c.SpecTokens-c.Base.SpecTokens) + " tokens"
	if c.SpecTokens >= c.Base.SpecTokens {
		change = "+" + change
	}
	if c.Base.Label() == c.Label() {
		return change
	}
	return fmt.Sprintf("was %s, %s", c.Base.Label(), change)
}

func (p PullReport) problems() string {
	if len(p.Problems) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("\nNot checked in full:\n\n")
	for _, problem := range p.Problems[:min(len(p.Problems), maxListed)] {
		fmt.Fprintf(&b, "- %s: %s.\n", shortPath(problem.File).Markdown(), markdown.Escape(problem.Message()))
	}
	if more := len(p.Problems) - maxListed; more > 0 {
		fmt.Fprintf(&b, "- %s.\n", text.Count(more, "more file"))
	}
	return b.String()
}

func (p PullReport) advice(f *Change) string {
	var b strings.Builder
	if len(p.Features) > 1 {
		fmt.Fprintf(&b, "\n#### %s %s\n", trafficLight(f.Status), shortPath(f.ID).Markdown())
	}
	b.WriteString("\n")
	for _, advice := range f.Recommendations {
		// A header is there to be copied, so it goes in a code span.
		line := markdown.Escape(text.Truncate(advice, 500))
		for _, header := range []string{f.OverrideHeader(), f.Header()} {
			if words, ok := strings.CutSuffix(advice, header); ok {
				line = markdown.Escape(words) + " " + markdown.Code(header)
			}
		}
		b.WriteString("- " + line + "\n")
	}
	return b.String()
}

func (p PullReport) details(f *Change) string {
	var b strings.Builder
	if work := f.Work(); f.NeedsSplit() && len(work) > 1 {
		fmt.Fprintf(&b, "\n<details><summary>Split plan: %s</summary>\n\n", text.Count(len(work), "chunk"))
		if len(f.Files) > 1 {
			cut := cutFiles(work)
			what := shortPath(cut[0]).Markdown()
			if len(cut) > 1 {
				what = text.Count(len(cut), "file")
			}
			fmt.Fprintf(&b, "Chunks of %s; the other files are background reading.\n\n", what)
		}
		b.WriteString(chunkTable(work, maxListedChunks, func(c Chunk) doc.Text {
			return p.linkTo(chunkPlace(c, work), c.Path, fmt.Sprintf("?plain=1#L%d-L%d", c.Start, c.End))
		}))
		b.WriteString(chunkGraph(work) + "\n")
		for _, row := range planFacts(&f.Plan) {
			fmt.Fprintf(&b, "- **%s:** %s\n", row.label, markdown.Escape(row.value))
		}
		fmt.Fprintf(&b, "\n`%s` writes the chunks and their plan.\n\n</details>\n", splitCommand(&f.Feature))
	}

	return b.String() + "\n" + doc.Doc{p.calculation(&f.Feature)}.Markdown()
}

func (p PullReport) calculation(f *Feature) doc.Block {
	rows := [][]doc.Text{doc.Row("Step", "Working")}
	for _, file := range f.Files[:min(len(f.Files), maxListed)] {
		size := doc.Plain(fmt.Sprintf(": %s, read limit %s", text.Count(file.Tokens, "token"), file.ReadLimit))
		rows = append(rows, []doc.Text{doc.Plain("File"), doc.Join(p.linkTo(shortPath(file.Path), file.Path, ""), size)})
	}
	if more := len(f.Files) - maxListed; more > 0 {
		rows = append(rows, doc.Row("File", "and "+text.Count(more, "more file")))
	}
	for _, row := range append(summaryFacts(f, p.Config.Spec), calculationFacts(f, p.Config)...) {
		rows = append(rows, doc.Row(row.label, text.Truncate(row.value, 300)))
	}
	notes := strings.TrimSpace(f.StackWarning + " " + f.TDDWarning + " " + stackNote(f.Profile))
	return doc.Fold("Calculation", doc.Table("ll", rows...), doc.Paragraph(doc.Plain(notes)))
}

func (p PullReport) leftOut(rows, details int) string {
	var notes []string
	if rows > 0 {
		notes = append(notes, "the rows of "+text.Count(rows, "feature"))
	}
	if details > 0 {
		notes = append(notes, "the details of "+text.Count(details, "feature"))
	}
	if p.Unchecked > 0 {
		notes = append(notes, text.Count(p.Unchecked, "feature")+" beyond the limit on what is read")
	}
	if p.MoreFiles {
		notes = append(notes, "any changed files after the 3,000 that GitHub lists")
	}
	if len(notes) == 0 {
		return ""
	}
	return "\nLeft out: " + text.List(notes, "and") + ". `scopefit check` in a checkout shows everything.\n"
}

func (p PullReport) linkTo(label doc.Text, path, suffix string) doc.Text {
	const longest = 400
	escaped := strings.NewReplacer("%2F", "/", "@", "%40", "$", "%24", "&", "%26").Replace(url.PathEscape(path))
	if len(escaped) > longest {
		return label
	}
	return doc.Link(label, p.BlobURL+"/"+escaped+suffix)
}

// shortPath shows a path as text. Of a long one it keeps the end, which tells more.
func shortPath(path string) doc.Text {
	const longest = 100
	if runes := []rune(path); len(runes) > longest {
		path = "…" + string(runes[len(runes)-longest:])
	}
	return doc.Plain(path)
}
