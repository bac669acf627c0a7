package spec

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

var (
	boxCell  = text.Pattern(`^\[[ xX~/-]?\]($|[^(\[])`)
	openCell = text.Pattern(`^(⬜|☐|🔲|⏳|🔄|🚧)`)
	doneCell = text.Pattern(`^(\[[xX]\]|✅|✔|✓|☑|(?i:done|completed?)$)`)
	// A task is numbered like T001, T4-01 or TASK-3. Anything may be numbered like 2.1.
	taskID     = text.Pattern(`(?i)^t(ask)?[ -]?\d+([.-]\d+)*[a-z]?\b`)
	numberCell = text.Pattern(`^\d+(\.\d+)*\.?$`)
)

// A tableKind says how plainly a table lists tasks.
type tableKind int

const (
	otherTable    tableKind = iota
	numberedTasks           // its rows are numbered as tasks, or have a number and a mark of progress
	boxedTasks              // its rows have check boxes
)

// A tableRow is a row below the header.
type tableRow struct {
	source string
	cells  []string // without emphasis
}

func (r tableRow) has(isSuch func(string) bool) bool { return slices.ContainsFunc(r.cells, isSuch) }

// id is the row's "T4-01", or empty.
func (r tableRow) id() string {
	for _, cell := range r.cells[:min(2, len(r.cells))] {
		if id := taskID().FindString(cell); id != "" {
			return id
		}
	}
	return ""
}

// title is the row up to its first cell that is neither a number nor a mark.
func (r tableRow) title() string {
	var words []string
	for _, cell := range r.cells {
		if cell = strings.TrimSpace(boxCell().ReplaceAllString(cell, "")); isMark(cell) || cell == "" {
			continue
		}
		if words = append(words, cell); cell != r.id() && !numberCell().MatchString(cell) {
			break
		}
	}
	return strings.Join(words, " ")
}

func isMark(cell string) bool { return openCell().MatchString(cell) || doneCell().MatchString(cell) }

// rowsOf returns nothing for a block that is not a table standing by itself.
func rowsOf(b *markdown.Block) (rows []tableRow) {
	if b.Kind != markdown.Table || b.Depth > 0 {
		return nil
	}
	lines := strings.Split(b.Source, "\n")
	for _, line := range lines[min(2, len(lines)):] {
		row := tableRow{source: line}
		for cell := range strings.SplitSeq(strings.Trim(line, "| \t"), "|") {
			cell = strings.Join(strings.Fields(cell), " ") // a pasted table has no-break spaces
			row.cells = append(row.cells, strings.Trim(cell, " *`"))
		}
		rows = append(rows, row)
	}
	return rows
}

func kindOfTable(b *markdown.Block) tableKind {
	rows := rowsOf(b)
	var boxed, named, marked, open int
	for _, row := range rows {
		if row.has(boxCell().MatchString) {
			boxed++
		}
		if row.id() != "" {
			named++
		}
		if row.has(numberCell().MatchString) && row.has(isMark) {
			marked++
		}
		if row.has(openCell().MatchString) {
			open++
		}
	}
	most := func(n int) bool { return 2*n > len(rows) }
	header, _, _ := strings.Cut(b.Source, "\n")
	switch {
	case most(boxed):
		return boxedTasks
	// A table of nothing but ticks may as well compare products, or pass a review.
	case most(named), most(marked) && (open > 0 || strings.Contains(strings.ToLower(header), "task")):
		return numberedTasks
	}
	return otherTable
}

// splitTaskTables makes a block with a box of each row that is a task. Documents
// often list their tasks twice, so only the plainest kind of table counts, and one
// whose tasks are written out elsewhere only says which sections are done.
func splitTaskTables(blocks []markdown.Block) []markdown.Block {
	kinds := make([]tableKind, len(blocks))
	writtenOut := map[string]int{}
	plainest := numberedTasks
	for i := range blocks {
		b := &blocks[i]
		if b.Kind == markdown.Table {
			kinds[i] = kindOfTable(b)
			plainest = max(plainest, kinds[i])
		} else if b.Kind == markdown.Heading || b.Task != markdown.NoTask {
			writtenOut[taskID().FindString(strings.TrimLeft(b.Text, " *"))] = i
		}
	}
	delete(writtenOut, "")

	for i, kind := range kinds {
		if kind == otherTable {
			continue
		}
		for _, row := range rowsOf(&blocks[i]) {
			if at, ok := writtenOut[row.id()]; ok {
				kinds[i] = otherTable
				if blocks[at].Kind == markdown.Heading && row.has(doneCell().MatchString) {
					blocks[at].Task = markdown.DoneTask
				}
			}
		}
	}
	if !slices.Contains(kinds, plainest) {
		return blocks
	}
	var split []markdown.Block
	for i := range blocks {
		if kinds[i] == plainest {
			split = append(split, splitRows(blocks[i], plainest)...)
		} else {
			split = append(split, blocks[i])
		}
	}
	return split
}

// splitRows returns the header, which keeps the words of the whole table, and then the rows.
func splitRows(table markdown.Block, kind tableKind) []markdown.Block {
	rows := rowsOf(&table)
	table.EndLine = table.StartLine + 1
	table.Source = strings.TrimSuffix(firstLines(table.Source, 2), "\n")
	blocks := []markdown.Block{table}
	for n, row := range rows {
		line := table.EndLine + 1 + n
		b := markdown.Block{Kind: markdown.Table, Task: markdown.OpenTask, StartLine: line, EndLine: line, Source: row.source, Text: row.title()}
		isDone := func(cell string) bool {
			return doneCell().MatchString(cell) && (kind != boxedTasks || boxCell().MatchString(cell))
		}
		if row.has(isDone) && !row.has(openCell().MatchString) {
			b.Task = markdown.DoneTask
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// isRow reports whether block i is a task in a table.
func (o *outline) isRow(i int) bool {
	return o.blocks[i].kind == markdown.Table && o.blocks[i].box != markdown.NoTask
}

// tableHeader is what must come before block i for it to be read as a row. It is empty for any other block.
func (o *outline) tableHeader(i int) string {
	if !o.isRow(i) {
		return ""
	}
	for o.isRow(i) {
		i--
	}
	return "\n" + o.blocks[i].source
}
