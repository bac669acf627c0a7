// Package markdown reads and writes the Markdown of issues, comments and specs.
//
// [Parse] gives a flat view of a document's blocks and separates what its
// author says from what they quote, paste or hide. It takes linear time on any
// input: text beyond one of the bounds in guard.go is kept as a [Plain] block,
// which has no prose and so triggers nothing.
package markdown

import "strings"

// Kind says what a block is.
type Kind int

// The kinds of block.
const (
	Paragraph   Kind = iota
	Heading          // ATX or setext
	ListItem         // the first paragraph of an item; the rest of it follows as other kinds
	CodeBlock        // fenced or indented
	Table            // header, delimiter row and rows
	Quote            // a whole block quote, whatever it holds
	HTML             // a block that starts with a tag or a comment
	FrontMatter      // YAML or TOML at the very top
	Rule             // a thematic break
	Plain            // text over a bound, left unparsed
)

// Task is the state of a list item's check box.
type Task int

// The states of a check box.
const (
	NoTask Task = iota
	OpenTask
	DoneTask
)

// CodeMark stands in prose where a code span was, so that its neighbours do
// not become adjacent, or the first word of a line.
const CodeMark = "\uFFFC"

// A Block is a run of whole lines.
type Block struct {
	Kind  Kind
	Level int  // of a heading, from 1 to 6
	Depth int  // how many lists the block is in
	Task  Task // of a list item

	// Continues reports that the block lies within a top-level list item that
	// began earlier, so that a cut before it would break the item.
	Continues bool

	Fenced bool   // a code block has fences, rather than an indent
	Info   string // what follows the opening fence, such as "go"

	StartLine, EndLine int // from 1, inclusive

	// Source is the block's lines as written, without the last line end.
	Source string
	// Text is the content without heading, list, task and fence markers or HTML
	// comments. It is empty for quotes, front matter, rules and plain blocks.
	Text string
	// Prose is Text with each code span replaced by [CodeMark]. Emphasis, links
	// and tags stay as written. Code blocks have none.
	Prose string
	// Spans holds what each CodeMark stands for: a code span, or an element
	// such as <code> or <blockquote>.
	Spans []string
}

// A Document is a sequence of blocks that do not overlap and that between them
// hold every line that is not blank.
type Document struct {
	Blocks []Block
}

// Prose returns the author's own words, without quotes, code, HTML comments or
// text over a bound. Line breaks are kept, and a blank line separates blocks.
func (d *Document) Prose() string {
	var prose strings.Builder
	for i := range d.Blocks {
		block := &d.Blocks[i]
		if block.Prose == "" {
			continue
		}
		if prose.Len() > 0 {
			prose.WriteString("\n\n")
		}
		prose.WriteString(block.Prose)
	}
	return prose.String()
}
