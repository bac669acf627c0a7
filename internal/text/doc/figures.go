package doc

import "strings"

// Figures is a [Table] of plain cells, with names in the first column and figures in the others.
func Figures(cells [][]string) Block {
	rows := make([][]Text, len(cells))
	for i, row := range cells {
		rows[i] = Row(row...)
	}
	return Table("l"+strings.Repeat("r", len(cells[0])-1), rows...)
}
