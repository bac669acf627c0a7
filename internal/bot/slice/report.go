package slice

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// Markdown is a proposal as the status comment shows it, or "" if there are no slices.
func Markdown(proposal []Slice) string {
	return table(proposal, ", which `/scopefit split` makes into sub-issues:")
}

// MarkdownOnPull is [Markdown] for the spec of a pull request, which cannot have sub-issues.
func MarkdownOnPull(proposal []Slice) string {
	return table(proposal, ", which `scopefit split` writes as files. Ask for one at a time:")
}

func table(proposal []Slice, advice string) string {
	if len(proposal) == 0 {
		return ""
	}
	rows := [][]doc.Text{doc.Row("", "Slice", "Size", "After")}
	for i, s := range proposal {
		rows = append(rows, doc.Row(strconv.Itoa(i+1), s.Summary, s.sizeWords(), listNumbers(s.DependsOn)))
	}
	count := doc.Strong(doc.Plain(fmt.Sprintf("It could be done in %d slices", len(proposal))))
	intro := doc.Paragraph(count, doc.Prose(advice))
	return doc.Doc{intro, doc.Table("rlll", rows...)}.Markdown()
}

// Text lists a proposal for a terminal.
func Text(proposal []Slice) string {
	var out strings.Builder
	for i, s := range proposal {
		fmt.Fprintf(&out, "  %d. %s\n     %s", i+1, text.Printable(s.Summary), s.sizeWords())
		if len(s.DependsOn) > 0 {
			out.WriteString(", after " + listNumbers(s.DependsOn))
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func (s Slice) sizeWords() string {
	size := "up to " + text.Count(s.MaxTurns, "turn")
	if s.Items > 0 {
		size = text.Count(s.Items, "item") + ", " + size
	}
	if s.Oversize {
		size += ", still large"
	}
	return size
}

func listNumbers(numbers []int) string {
	words := make([]string, len(numbers))
	for i, number := range numbers {
		words[i] = strconv.Itoa(number)
	}
	return text.List(words, "and")
}
