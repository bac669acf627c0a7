package spec

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// advice says what is too big, the proposed parts, and the command to run.
func (p PullReport) advice(f *Change) doc.Doc {
	name := doc.Strong(shortPath(path.Base(f.ID)))
	var cause string
	var items []doc.Text
	switch {
	case len(f.Missing()) > 0:
		cause = " has changed since it was split. This work is in no chunk:"
		for _, m := range f.Missing() {
			items = append(items, p.linkToLines(doc.Plain(wholeWords(m.Title, titleLength(len(f.Missing())))), m.Path, m.Lines))
		}
	case f.InChunks():
		cause = " is split, but " + shortPath(path.Base(f.Split.heaviest().Path)).String() + " is still too big."
	default:
		cause = p.tooBig(&f.Feature)
		if work := f.Work(); len(work) > 1 {
			cause += " It can be built in " + text.Count(len(work), "part") + ":"
			for _, c := range work {
				items = append(items, p.linkToLines(doc.Plain(shortChunkTitle(c, titleLength(len(work)))), c.Path, c.Lines))
			}
		}
	}
	advice := doc.Doc{doc.Paragraph(name, doc.Plain(cause)), doc.ShortList(maxOpenItems, items...)}
	if i := slices.IndexFunc(f.Chunks, func(c Chunk) bool { return c.Uncuttable && c.Status.AtLeast(Orange) }); i >= 0 {
		c := f.Chunks[i]
		advice = append(advice, doc.Paragraph(p.linkToLines(doc.Plain("Lines "+c.String()), c.Path, c.Lines),
			doc.Plain(" are one "+c.Unit()+", too big to cut. Shorten it, or break it up.")))
	}
	if f.splitHelps() && f.inIssues() {
		advice = append(advice, doc.Paragraph(doc.Prose("Close its sub-issues as not planned, and comment `/scopefit split` for new ones.")))
	} else if f.splitHelps() {
		advice = append(advice, doc.Paragraph(doc.Plain("Run this, and commit the files that it writes:")),
			doc.Verbatim("sh", f.SplitCommand()))
		if p.HearsCommands && f.Split == nil {
			advice = append(advice, doc.Paragraph(doc.Prose("Or comment `/scopefit split` to make the parts into sub-issues.")))
		}
	}
	return advice
}

// titleLength shares out the room for a list of titles.
func titleLength(titles int) int {
	const room = 220 // characters
	return room / min(titles, maxOpenItems)
}

// tooBig follows the feature's name.
func (p PullReport) tooBig(f *Feature) string {
	for _, file := range f.Files {
		if file.ReadLimit != OverLimit {
			continue
		}
		size := Short(file.Tokens) + " tokens"
		if len(f.Files) > 1 {
			size = fmt.Sprintf("a file of %s, %s", size, shortPath(path.Base(file.Path)))
		}
		return fmt.Sprintf(" has %s, and an agent reads %s at once.", size, Short(p.Config.Spec.ReadLimit.Max))
	}
	return fmt.Sprintf(" needs about %s tokens for its text and code. An agent has %s, and must also read and test.",
		Short(f.ContextTokens), Short(p.Config.Spec.Budget.Working()))
}

// analysis is the chunks in full, and the steps that lead to the figure.
func (p PullReport) analysis(f *Change) doc.Doc {
	var blocks doc.Doc
	if work := f.Work(); f.Split != nil {
		blocks = append(blocks, p.parts(f))
	} else if len(work) > 1 {
		blocks = chunkTable(work, maxListedChunks, func(c Chunk) doc.Text {
			return p.linkToLines(chunkPlace(c, work), c.Path, c.Lines)
		})
	}
	blocks = append(blocks, doc.ShortList(maxListed, doc.Each(doc.Plain, uncuttable(&f.Feature)...)...), p.calculation(&f.Feature))
	if f.Status == Red && !f.OverReadLimit() {
		blocks = append(blocks, doc.Paragraph(
			doc.Plain("To accept the risk and keep it whole, make this its first line: "), doc.Code(f.OverrideHeader())))
	}
	return append(blocks, doc.Paragraph(doc.Prose("The estimate is rough. `scopefit check --detail` shows all of the working.")))
}

func (p PullReport) parts(f *Change) doc.Block {
	return doc.Table("lrl", partRows(f.Split, func(part Part) doc.Text {
		if repo, _, linked := strings.Cut(p.BlobURL, "/blob/"); part.isIssue() && linked {
			return doc.Link(doc.Plain(part.Path), repo+"/issues/"+part.Path[1:])
		}
		return p.linkTo(shortPath(path.Base(part.Path)), part.Path, "")
	})...)
}

func (p PullReport) calculation(f *Feature) doc.Block {
	rows := [][]doc.Text{doc.Row("Step", "Working")}
	for _, file := range f.Files[:min(len(f.Files), maxListed)] {
		size := doc.Plain(": " + text.Count(file.Tokens, "token"))
		rows = append(rows, []doc.Text{doc.Plain("File"), doc.Join(p.linkTo(shortPath(file.Path), file.Path, ""), size)})
	}
	if more := len(f.Files) - maxListed; more > 0 {
		rows = append(rows, doc.Row("File", "and "+text.Count(more, "more file")))
	}
	for _, row := range append(summaryFacts(f, p.Config.Spec), calculationFacts(f, p.Config)...) {
		if movesNothing := f.Profile != config.Classic && (row.label == "Stack" || row.label == "TDD"); !movesNothing {
			rows = append(rows, doc.Row(row.label, text.Truncate(row.value, 300)))
		}
	}
	return doc.Table("ll", rows...)
}
