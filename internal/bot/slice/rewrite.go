package slice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

var (
	// In Markdown, only the number 1 starts a list right below a line of text.
	resumedList = text.Pattern(`(?m)(:\**) *\n(\d+[.)] )`)
	tableCell   = text.Pattern(`(?:\\\||[^|])*\|`)
	stepNumber  = text.Pattern(`^\d{1,2}\.?$`)
)

// rewriteAsLists turns the other forms that a plan takes into lists: a table of tasks,
// a run of paragraphs with bold leads, and a numbered list that goes on below a label.
func rewriteAsLists(body string) string {
	const minLeads = 3
	lines := strings.Split(body, "\n")
	blocks := markdown.Parse(body).Blocks
	hasLead := func(i int) bool {
		return i >= 0 && i < len(blocks) && blocks[i].Kind == markdown.Paragraph && blocks[i].Depth == 0 &&
			boldLead().MatchString(blocks[i].Text) && !isPhase(plain(blocks[i].Text))
	}
	var out []string
	copied, runStart, runEnd := 0, 0, 0
	for i, block := range blocks {
		if i >= runEnd {
			runStart = i
			for runEnd = i; hasLead(runEnd); {
				runEnd++
			}
		}
		source := block.Source
		switch {
		case block.Depth > 0 || block.StartLine <= copied:
		case block.Kind == markdown.Table:
			source = cmp.Or(tableAsList(source), source)
		case runEnd-runStart >= minLeads:
			source = "- " + source
		case block.Kind == markdown.Paragraph:
			source = resumedList().ReplaceAllString(source, "$1\n\n$2")
		}
		if source != block.Source {
			out = append(append(out, lines[copied:block.StartLine-1]...), source)
			copied = block.EndLine
		}
	}
	return strings.Join(append(out, lines[copied:]...), "\n")
}

// tableAsList makes a check box of each row, with the other cells below it. It gives "" if no column is headed as work.
func tableAsList(table string) string {
	rows := strings.Split(strings.TrimSpace(table), "\n")
	header := cells(rows[0])
	if len(rows) < 3 || !slices.ContainsFunc(header, workColumn().MatchString) {
		return ""
	}
	var list strings.Builder
	for _, row := range rows[2:] {
		bullet := "-"
		box := "[ ]"
		var phase, name, details string
		for i, cell := range cells(row) {
			switch {
			case i >= len(header), plain(cell) == "":
			case i == 0 && stepNumber().MatchString(cell):
				bullet = strings.TrimSuffix(cell, ".") + "."
				if numbered := plain(header[0] + " " + cell); isPhase(numbered) {
					phase = numbered + ": "
				}
			case doneCell().MatchString(cell):
				box = "[x]"
			case name == "" && (workColumn().MatchString(header[i]) || bullet != "-"):
				name = cell
			default:
				details += fmt.Sprintf("\n    - %s: %s", header[i], cell)
			}
		}
		fmt.Fprintf(&list, "\n%s %s %s%s", bullet, box, phase+name, details)
	}
	return list.String()
}

func cells(row string) (found []string) {
	row = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(row), "|"), "|")
	for _, cell := range tableCell().FindAllString(row+"|", -1) {
		found = append(found, strings.TrimSpace(strings.TrimSuffix(cell, "|")))
	}
	return found
}
