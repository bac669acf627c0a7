package report

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// SpecPull is the verdict on the specs of a pull request.
type SpecPull struct {
	Features []SpecChange // the worst first
	Problems []SpecProblem
	// Unchecked counts the features beyond the limits on what is read.
	Unchecked int
	// MoreFiles says that GitHub listed only some of the changed files.
	MoreFiles bool
	// BlobURL is where files are shown at the head commit; empty for no links.
	BlobURL string
	Config  config.Config
}

// A SpecChange is a feature at the head of a pull request and, unless it is
// new, at the base.
type SpecChange struct {
	spec.Feature
	Base *spec.Feature
}

// A SpecProblem is a spec that could not be checked, or only in part.
type SpecProblem struct {
	Path  string
	Cause error
}

// Empty reports whether there is nothing to say.
func (p SpecPull) Empty() bool {
	return len(p.Features) == 0 && len(p.Problems) == 0 && p.Unchecked == 0
}

// FailsUnchecked reports whether fail_on fails for what could not be checked.
// Otherwise a spec could pass a required check by being too big to read.
func (p SpecPull) FailsUnchecked() bool {
	unreadable := slices.ContainsFunc(p.Problems, func(problem SpecProblem) bool {
		return !errors.Is(problem.Cause, spec.ErrEmpty) && !errors.Is(problem.Cause, text.ErrNotUTF8)
	})
	return p.Config.Spec.CanFail() && (unreadable || p.Unchecked > 0)
}

// Title sums the verdict up in a line of plain text.
func (p SpecPull) Title() string {
	switch {
	case p.Empty():
		return "No new or worsened specs"
	case len(p.Features) == 0:
		return "Specs could not be checked"
	case len(p.Features) == 1:
		return fmt.Sprintf("%s, %s of the context budget", p.Features[0].Label(), specPercent(p.Features[0].BudgetShare))
	}
	features := make([]spec.Feature, len(p.Features))
	for i := range p.Features {
		features[i] = p.Features[i].Feature
	}
	return specTally(features)
}

// GitHub takes 65,536 characters in a comment and 65,535 in a check's summary.
// Counting bytes is safe however it counts characters.
const (
	maxSpecBytes      = 60_000
	maxSpecTableBytes = 36_000
)

// maxSpecItems is how many problems, files or GREEN features are spelled out.
const maxSpecItems = 10

// Markdown is the comment, without its marker. It fits GitHub's limit, and says
// what was left out to make it fit.
func (p SpecPull) Markdown() string {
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
		if f.Status == spec.Green && len(p.Features) > maxSpecItems {
			continue
		}
		if omitted == 0 {
			if details := p.inert(p.advice(f) + p.details(f)); len(body)+len(details) <= maxSpecBytes {
				body += details
				continue
			}
		}
		omitted++
	}
	return body + p.leftOut(len(p.Features)-rows, omitted)
}

func (p SpecPull) inert(md string) string { return markdown.Inert(md, p.Config.Trigger.Phrase) }

// table also returns how many features it has room for.
func (p SpecPull) table() (string, int) {
	if len(p.Features) == 0 {
		return "", 0
	}
	var b strings.Builder
	b.WriteString("\n| Feature | Status | Spec tokens | Code tokens | Budget used | Since the base |\n|---|---|--:|--:|--:|---|\n")
	for i := range p.Features {
		f := &p.Features[i]
		row := p.inert(fmt.Sprintf("| %s | %s\u00A0%s | %s | %s | %s | %s |\n", p.linkTo(specPath(f.ID), f.Files[0].Path, ""),
			specLight(f.Status), f.Label(), text.Commas(f.SpecTokens), f.Estimate.Range(), specPercent(f.BudgetShare), f.sinceBase()))
		if b.Len()+len(row) > maxSpecTableBytes {
			return b.String(), i
		}
		b.WriteString(row)
	}
	return b.String(), len(p.Features)
}

func (c *SpecChange) sinceBase() string {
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

func (p SpecPull) problems() string {
	if len(p.Problems) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("\nNot checked in full:\n\n")
	for _, problem := range p.Problems[:min(len(p.Problems), maxSpecItems)] {
		fmt.Fprintf(&b, "- %s: %s.\n", specPath(problem.Path), markdown.Escape(problem.Cause.Error()))
	}
	if more := len(p.Problems) - maxSpecItems; more > 0 {
		fmt.Fprintf(&b, "- %s.\n", text.Count(more, "more file"))
	}
	return b.String()
}

func (p SpecPull) advice(f *SpecChange) string {
	var b strings.Builder
	if len(p.Features) > 1 {
		fmt.Fprintf(&b, "\n#### %s %s\n", specLight(f.Status), specPath(f.ID))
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

func (p SpecPull) details(f *SpecChange) string {
	var b strings.Builder
	if work := f.Work(); f.NeedsSplit() && len(work) > 1 {
		fmt.Fprintf(&b, "\n<details><summary>Split plan: %s</summary>\n\n", text.Count(len(work), "chunk"))
		if len(f.Files) > 1 {
			cut := cutFiles(work)
			what := specPath(cut[0])
			if len(cut) > 1 {
				what = text.Count(len(cut), "file")
			}
			fmt.Fprintf(&b, "Chunks of %s; the other files are background reading.\n\n", what)
		}
		b.WriteString(chunkTable(work, maxListedChunks, func(c spec.Chunk) string {
			return p.linkTo(chunkPlace(c, work), c.Path, fmt.Sprintf("?plain=1#L%d-L%d", c.Start, c.End))
		}))
		b.WriteString(chunkGraph(work) + "\n")
		for _, row := range specPlanRows(&f.Plan) {
			fmt.Fprintf(&b, "- **%s:** %s\n", row.label, markdown.Escape(row.value))
		}
		fmt.Fprintf(&b, "\n`%s` writes the chunks and their plan.\n\n</details>\n", splitCommand(&f.Feature))
	}

	b.WriteString("\n<details><summary>Calculation</summary>\n\n| Step | Working |\n|---|---|\n")
	for _, file := range f.Files[:min(len(f.Files), maxSpecItems)] {
		fmt.Fprintf(&b, "| File | %s: %s, read limit %s |\n", p.linkTo(specPath(file.Path), file.Path, ""), text.Count(file.Tokens, "token"), file.ReadLimit)
	}
	if more := len(f.Files) - maxSpecItems; more > 0 {
		fmt.Fprintf(&b, "| File | and %s |\n", text.Count(more, "more file"))
	}
	for _, row := range append(specSummary(&f.Feature, p.Config.Spec), specWorking(&f.Feature, p.Config)...) {
		fmt.Fprintf(&b, "| %s | %s |\n", row.label, markdown.Escape(text.Truncate(row.value, 300)))
	}
	fmt.Fprintf(&b, "\n%s\n\n</details>\n", strings.TrimSpace(markdown.Escape(f.StackWarning+" "+f.TDDWarning+" "+specStackNote(f.Profile))))
	return b.String()
}

func (p SpecPull) leftOut(rows, details int) string {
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

func (p SpecPull) linkTo(label, path, suffix string) string {
	const longest = 400
	escaped := strings.NewReplacer("%2F", "/", "@", "%40", "$", "%24", "&", "%26").Replace(url.PathEscape(path))
	if p.BlobURL == "" || len(escaped) > longest {
		return label
	}
	return fmt.Sprintf("[%s](%s/%s%s)", label, p.BlobURL, escaped, suffix)
}

// specPath shows a path as text. Of a long one it keeps the end, which tells more.
func specPath(path string) string {
	const longest = 100
	if runes := []rune(path); len(runes) > longest {
		path = "…" + string(runes[len(runes)-longest:])
	}
	return markdown.Escape(path)
}
