package doc

import (
	"net/url"
	"strings"
)

// NoBreak is a space at which Markdown does not wrap a line.
var NoBreak = Text{" ", "\u00A0"}

// FileLink is the name of a file beside the document, which Markdown links to.
func FileLink(name string) Text {
	label := Plain(name)
	return Text{label.terminal, "[" + label.markdown + "](" + url.PathEscape(name) + ")"}
}

// Indent sets a block two columns in from the edge of a terminal.
func Indent(b Block) Block {
	var indented strings.Builder
	for line := range strings.Lines(b.terminal) {
		indented.WriteString("  " + line)
	}
	return Block{indented.String(), b.markdown}
}

// Titled is a block with a title. A terminal shows it indented, directly below the title.
func Titled(title string, b Block) Block {
	t := Strong(Plain(title))
	return Block{t.terminal + "\n" + Indent(b).terminal, t.markdown + "\n\n" + b.markdown}
}
