package doc

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Table lines cells up in columns. Align has a letter for each column: l for
// words, on the left, and r for figures, on the right. The first row names the
// columns; if its cells are all empty, a terminal leaves it out.
func Table(align string, rows ...[]Text) Block {
	if len(rows) < 2 {
		return Block{}
	}
	return Block{terminalTable(align, rows), markdownTable(align, rows)}
}

// Row is a row of [Plain] cells.
func Row(cells ...string) []Text { return Each(Plain, cells...) }

func terminalTable(align string, rows [][]Text) string {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell.terminal))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if align[i] == 'r' {
				fmt.Fprintf(&line, "%*s  ", widths[i], cell.terminal)
			} else {
				fmt.Fprintf(&line, "%-*s  ", widths[i], cell.terminal)
			}
		}
		table.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return strings.TrimPrefix(table.String(), "\n")
}

func markdownTable(align string, rows [][]Text) string {
	var table strings.Builder
	for i, row := range rows {
		for _, cell := range row {
			table.WriteString(strings.TrimRight("| "+cell.markdown, " ") + " ")
		}
		table.WriteString("|\n")
		if i == 0 {
			table.WriteString(strings.NewReplacer("l", "|---", "r", "|--:").Replace(align) + "|\n")
		}
	}
	return table.String()
}
