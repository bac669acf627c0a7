package report

import (
	"fmt"
	"strings"
	"unicode/utf8"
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
