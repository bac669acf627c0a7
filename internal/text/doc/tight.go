package doc

import "strings"

// Tight makes one block of several. A terminal shows them with no blank lines between.
func Tight(blocks ...Block) Block {
	var terminal strings.Builder
	for _, b := range blocks {
		terminal.WriteString(Doc{b}.Terminal())
	}
	return Block{terminal.String(), Doc(blocks).Markdown()}
}
