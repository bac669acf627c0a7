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
	// HearsCommands says that scopefit answers comments in the repository.
	HearsCommands bool
	Config        config.Config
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

// What is shown without unfolding is kept to about 150 words.
const (
	maxOpenRows  = 3
	maxOpenItems = 5
)

// maxListed is how many problems or files are spelled out.
const maxListed = 10

// Markdown is the comment, without its marker: a row for each feature, and what to do about
// the worst. The rest is folded. It fits GitHub's limit, and says what was left out to make it fit.
func (p PullReport) Markdown() string {
	if p.Empty() {
		return "### Scope check\n\nThis pull request no longer adds a spec, or makes the status of one worse.\n" + p.leftOut(0, 0)
	}
	rows := p.rows()
	open := min(len(rows), maxOpenRows)
	top := doc.Doc{doc.Heading(3, doc.Plain("Scope check: "+p.Title()))}
	if p.FailsUnchecked() {
		top = append(top, doc.Paragraph(doc.Strong(doc.Plain("The check fails, because not every spec could be checked."))))
	}
	top = append(append(top, featureTable(rows[:open])), p.problems()...)
	body := p.inert(top.Markdown())
	moreRows := p.render(doc.Fold(text.Count(len(rows)-open, "more feature"), featureTable(rows[open:])))

	var advice, folds string
	omitted := 0
	for i := range p.Features {
		f := &p.Features[i]
		name := shortPath(f.ID).String()
		var fold doc.Block
		switch {
		case f.needsAction() && advice == "":
			advice = p.render(p.advice(f)...)
			fold = doc.Fold("Analysis", p.analysis(f)...)
		case f.needsAction():
			fold = doc.Fold("What to do about "+name, append(p.advice(f), p.analysis(f)...)...)
		case f.InChunks():
			fold = doc.Fold("The chunks of "+name, p.parts(f))
		default:
			continue
		}
		if more := p.render(fold); omitted == 0 && len(body)+len(advice)+len(moreRows)+len(folds)+len(more) <= maxCommentBytes {
			folds += more
		} else {
			omitted++
		}
	}
	return body + advice + moreRows + folds + p.leftOut(len(p.Features)-len(rows), omitted)
}

func (f *Feature) needsAction() bool {
	return f.NeedsSplit() && !f.Acknowledged || len(f.Missing()) > 0
}

func (p PullReport) inert(md string) string { return markdown.Inert(md, p.Config.Trigger.Phrase) }

// render gives blocks that are to follow others.
func (p PullReport) render(blocks ...doc.Block) string {
	if md := doc.Doc(blocks).Markdown(); md != "" {
		return "\n" + p.inert(md)
	}
	return ""
}

// rows has one for each feature that there is room for.
func (p PullReport) rows() (rows [][]doc.Text) {
	size := 0
	for i := range p.Features {
		f := &p.Features[i]
		label := f.Label()
		if f.InChunks() {
			label += " in " + text.Count(len(f.Split.Parts), "chunk")
		}
		row := []doc.Text{
			p.linkTo(shortPath(f.ID), f.Files[0].Path, ""), statusCell(f.Status, label),
			doc.Plain(percent(f.BudgetShare)), doc.Plain(f.sinceBase()),
		}
		if size += len(p.inert(doc.Join(row...).Markdown())) + len(row)*len(" | "); size > maxTableBytes {
			break
		}
		rows = append(rows, row)
	}
	return rows
}

func featureTable(rows [][]doc.Text) doc.Block {
	return doc.Table("llrl", append([][]doc.Text{doc.Row("Feature", "Status", "Budget used", "Change")}, rows...)...)
}

func (c *Change) sinceBase() string {
	if c.Base == nil {
		return "new"
	}
	if c.Base.Label() != c.Label() {
		return "was " + c.Base.Label()
	}
	return "was " + percent(c.Base.BudgetShare)
}

func (p PullReport) problems() doc.Doc {
	if len(p.Problems) == 0 {
		return nil
	}
	var items []doc.Text
	for _, problem := range p.Problems {
		items = append(items, doc.Join(shortPath(problem.File), doc.Plain(": "+problem.Message()+".")))
	}
	return doc.Doc{doc.Paragraph(doc.Plain("Not checked in full:")), doc.ShortList(maxListed, items...)}
}

func (p PullReport) linkToLines(label doc.Text, path string, lines Lines) doc.Text {
	return p.linkTo(label, path, fmt.Sprintf("?plain=1#L%d-L%d", lines.Start, lines.End))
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
