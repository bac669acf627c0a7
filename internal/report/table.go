package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// columns lays out a table for a terminal: names on the left, then figures.
func columns(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var lines []string
	for _, row := range rows {
		cells := []string{fmt.Sprintf("%-*s", widths[0], row[0])}
		for i := 1; i < len(row); i++ {
			cells = append(cells, fmt.Sprintf("%*s", widths[i], row[i]))
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
	return strings.Join(lines, "\n")
}

// markdownTable is [columns] in Markdown, of cells that are escaped already.
func markdownTable(rows [][]string) string {
	var lines []string
	for i, row := range rows {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
		if i == 0 {
			lines = append(lines, "|---|"+strings.Repeat("--:|", len(row)-1))
		}
	}
	return strings.Join(lines, "\n")
}

// sentence renders a reason, with what it has in backticks as code. The commands
// that it offers stay fit to copy; in code they start nothing.
func sentence(s string) string {
	parts := strings.Split(s, "`")
	for i, part := range parts {
		switch inCode := i%2 == 1 && i < len(parts)-1; {
		case inCode && strings.HasPrefix(part, "/scopefit ") && !strings.ContainsAny(part[1:], "/@|<\n"):
			parts[i] = "`" + part + "`"
		case inCode:
			parts[i] = markdown.Code(part)
		default:
			// Escape trims, and the blanks beside the code must stay.
			parts[i] = strings.Trim(markdown.Escape("'"+part+"'"), "'")
		}
	}
	return strings.Join(parts, "")
}

func bullets(items []string, limit int, render func(string) string) string {
	var lines []string
	for _, item := range items[:min(len(items), limit)] {
		lines = append(lines, "- "+render(text.Truncate(item, 300)))
	}
	if more := len(items) - limit; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// link makes a link only of an address that cannot break out of one.
func link(label, url string) string {
	if !strings.HasPrefix(url, "http") || strings.ContainsAny(url, " \n<>()|\"") {
		return label
	}
	return "[" + label + "](" + url + ")"
}

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

func dollarsOrUnknown(dollars *float64) string {
	switch {
	case dollars == nil:
		return "unknown"
	case *dollars > 0 && *dollars < 0.005:
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", *dollars)
}

func fitWords(oversize bool) string {
	if oversize {
		return "oversized"
	}
	return "fits one run"
}
