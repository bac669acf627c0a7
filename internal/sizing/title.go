package sizing

import (
	"strings"

	"github.com/scopefit/scopefit/internal/text/markdown"
)

// SplitTitle takes the first line as the title, without a heading's marks.
// Front matter and comments before it, as issue templates have, are passed over.
func SplitTitle(content string) (title, body string) {
	lines := strings.Split(content, "\n")
	for _, block := range markdown.Parse(content).Blocks {
		end := block.StartLine
		switch {
		case block.Kind == markdown.FrontMatter, block.Kind == markdown.HTML && block.Text == "":
			continue
		case block.Kind == markdown.Heading:
			title, end = block.Text, block.EndLine
		case block.Fenced:
			end--
		default:
			title = strings.TrimSpace(lines[end-1])
		}
		return title, strings.TrimRight(trimBlankLines(lines[end:]), " \t\n")
	}
	return "", ""
}

func trimBlankLines(lines []string) string {
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	return strings.Join(lines, "\n")
}
