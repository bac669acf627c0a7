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
	if len(proposal) == 0 {
		return ""
	}
	rows := [][]doc.Text{doc.Row("", "Slice", "Size", "After")}
	for i, s := range proposal {
		rows = append(rows, doc.Row(strconv.Itoa(i+1), s.Summary, strings.Join(s.sizeWords(), ", "), listNumbers(s.DependsOn)))
	}
	count := doc.Strong(doc.Plain(fmt.Sprintf("It could be done in %d slices", len(proposal))))
	intro := doc.Paragraph(count, doc.Prose(", which `/scopefit split` makes into sub-issues:"))
	return doc.Doc{intro, doc.Table("rlll", rows...)}.Markdown()
}

// Text lists a proposal for a terminal.
func Text(proposal []Slice) string {
	var out strings.Builder
	for i, s := range proposal {
		fmt.Fprintf(&out, "  %d. %s", i+1, text.Printable(s.Summary))
		notes := s.sizeWords()
		if len(s.DependsOn) > 0 {
			notes = append(notes, "after "+listNumbers(s.DependsOn))
		}
		if len(notes) > 0 {
			out.WriteString("\n     " + strings.Join(notes, ", "))
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func (s Slice) sizeWords() (words []string) {
	if s.Items > 0 {
		words = append(words, text.Count(s.Items, "item"))
	}
	if s.Oversize {
		words = append(words, "still large")
	}
	return words
}

func listNumbers(numbers []int) string {
	words := make([]string, len(numbers))
	for i, number := range numbers {
		words[i] = strconv.Itoa(number)
	}
	return text.List(words, "and")
}
