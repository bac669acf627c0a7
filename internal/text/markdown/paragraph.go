package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/scopefit/scopefit/internal/text"
)

var (
	// A link reference definition is not rendered, and so serves as a comment.
	linkDefinition = text.Pattern(`^\[[^\]^][^\]]*\]:\s*(?:<[^>]*>|\S+)(?:\s+(?:".*"|'.*'|\(.*\)))?\s*$`)
	delimiterRow   = text.Pattern(`^\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?$`)
)

// addParagraph adds what goldmark calls a paragraph: link definitions, then
// text, then a table, any of which may be missing.
func (f *flattener) addParagraph(n ast.Node, depth int) {
	if f.guard.tooDeep[n.Parent()] {
		f.add(Block{Kind: Plain, Depth: depth}, start(n))
		return
	}
	lines := make([]string, 0, n.Lines().Len())
	for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
		if line.Start >= f.guard.cutoff {
			break
		}
		lines = append(lines, strings.TrimSpace(f.src[f.base+line.Start:f.base+line.Stop]))
	}

	header := tableHeader(lines)
	if header > 0 {
		block := Block{Kind: Paragraph, Depth: depth}
		content := strings.Join(withoutDefinitions(lines[:header]), "\n")
		if n.Parent().Kind() == ast.KindListItem && n.PreviousSibling() == nil {
			block.Kind = ListItem
			block.Task, content = cutTask(content)
		}
		f.setContent(&block, content)
		f.add(block, start(n))
	}
	if header < len(lines) {
		block := Block{Kind: Table, Depth: depth}
		f.setContent(&block, strings.Join(lines[header:], "\n"))
		f.add(block, n.Lines().At(header).Start)
	}
}

// tableHeader returns the index of the line that starts a table, or len(lines).
func tableHeader(lines []string) int {
	for i := 1; i < len(lines); i++ {
		line := lines[i]
		if strings.Contains(line, "|") && strings.Trim(line, "|-: \t") == "" && delimiterRow().MatchString(line) {
			return i - 1
		}
	}
	return len(lines)
}

func withoutDefinitions(lines []string) []string {
	for len(lines) > 0 && strings.HasPrefix(lines[0], "[") && linkDefinition().MatchString(lines[0]) {
		lines = lines[1:]
	}
	return lines
}

func cutTask(item string) (Task, string) {
	if len(item) < 3 || len(item) > 3 && !strings.Contains(blanks, item[3:4]) {
		return NoTask, item
	}
	switch item[:3] {
	case "[ ]":
		return OpenTask, item[3:]
	case "[x]", "[X]":
		return DoneTask, item[3:]
	}
	return NoTask, item
}
