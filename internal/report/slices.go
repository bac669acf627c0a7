package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// Slices is the proposal to split an issue, as the status comment shows it, or "" if there are no slices.
func Slices(proposal []slice.Slice) string {
	if len(proposal) == 0 {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "**It could be done in %d slices**, which `/scopefit split` makes into sub-issues:\n\n", len(proposal))
	out.WriteString("| | Slice | Size | After |\n|--:|---|---|---|")
	for i, s := range proposal {
		fmt.Fprintf(&out, "\n| %d | %s | %s | %s |", i+1, markdown.Escape(s.Summary), sliceSize(s), sliceNumbers(s.DependsOn))
	}
	return out.String()
}

// SlicesText is [Slices] for a terminal.
func SlicesText(proposal []slice.Slice) string {
	var out strings.Builder
	for i, s := range proposal {
		fmt.Fprintf(&out, "  %d. %s\n     %s", i+1, text.Printable(s.Summary), sliceSize(s))
		if len(s.DependsOn) > 0 {
			out.WriteString(", after " + sliceNumbers(s.DependsOn))
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func sliceSize(s slice.Slice) string {
	size := "up to " + text.Count(s.MaxTurns, "turn")
	if s.Items > 0 {
		size = text.Count(s.Items, "item") + ", " + size
	}
	if s.Oversize {
		size += ", still large"
	}
	return size
}

func sliceNumbers(numbers []int) string {
	words := make([]string, len(numbers))
	for i, number := range numbers {
		words[i] = strconv.Itoa(number)
	}
	return text.List(words, "and")
}
