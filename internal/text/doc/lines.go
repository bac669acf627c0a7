package doc

import (
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// Lines is output that tools read by line, such as a diff. A terminal neither wraps nor indents it.
func Lines(lines ...string) Block {
	var all strings.Builder
	for _, line := range lines {
		all.WriteString(text.Printable(line) + "\n")
	}
	if all.Len() == 0 {
		return Block{}
	}
	return Block{all.String(), markdown.Fence(all.String(), "")}
}
