package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The bounds of what is parsed. Text beyond one becomes a [Plain] block.
const (
	// MaxNesting is how deep lists and quotes may nest.
	MaxNesting = 12
	// MaxBlockBytes is the length of the longest paragraph or heading. It is
	// GitHub's longest comment, 65,536 characters, at four bytes each.
	MaxBlockBytes = 256 << 10
	// MaxDelimiters is how many brackets, backticks and "<" a paragraph or
	// heading may hold: one character in four of the longest comment.
	MaxDelimiters = 16 << 10
	// MaxLines is how many lines of a document are parsed.
	MaxLines = 500_000
	// MaxContainers is how many lists and quotes of a document are parsed.
	MaxContainers = 100_000
)

// A guard runs goldmark within the bounds.
//
// goldmark is quadratic in nesting, and in the delimiters of one paragraph. The
// guard stops containers from opening too deep, and leaves out the inline,
// table and link reference parsers, whose few jobs here are done in one pass
// by inline.go, paragraph.go and the shown*.go files.
type guard struct {
	containers int
	cutoff     int               // the offset from which everything is plain
	tooDeep    map[ast.Node]bool // containers that were refused a child
}

func (g *guard) parse(src []byte, more ...util.PrioritizedValue) ast.Node {
	g.cutoff = len(src)
	g.tooDeep = map[ast.Node]bool{}
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(container{parser.NewListParser(), g}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(container{parser.NewBlockquoteParser(), g}, 800),
		util.Prioritized(parser.NewHTMLBlockParser(), 900),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	), parser.WithBlockParsers(more...)).Parse(text.NewReader(src))
}

// A container is the parser of lists, quotes or footnotes, held to the guard's bounds.
type container struct {
	parser.BlockParser
	guard *guard
}

func (c container) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	g := c.guard
	if parent.Kind() != ast.KindList && nesting(parent) >= MaxNesting {
		g.tooDeep[parent] = true
		return nil, parser.NoChildren
	}
	if parent.Kind() != ast.KindList && g.containers >= MaxContainers {
		_, line := reader.Position()
		g.cutoff = min(g.cutoff, line.Start)
		return nil, parser.NoChildren
	}
	node, state := c.BlockParser.Open(parent, reader, pc)
	if node != nil {
		g.containers++
	}
	return node, state
}

func nesting(n ast.Node) int {
	depth := 0
	for ; n != nil; n = n.Parent() {
		if kind := n.Kind(); kind == ast.KindList || kind == ast.KindBlockquote || kind == kindFootnote {
			depth++
		}
	}
	return depth
}

// joinBlankLines makes one blank line of every 31 in a row, keeping all offsets.
// goldmark keeps a record of each blank line for every list that is open.
func joinBlankLines(src string) string {
	const run = 32
	return strings.ReplaceAll(src, strings.Repeat("\n", run), "\n"+strings.Repeat(" ", run-2)+"\n")
}

// overBound reports whether a paragraph or heading is too long, or too dense
// in delimiters, to be anybody's words.
func overBound(content string) bool {
	if len(content) > MaxBlockBytes {
		return true
	}
	delimiters := 0
	for i := range len(content) {
		switch content[i] {
		case '[', ']', '`', '<':
			delimiters++
		}
	}
	return delimiters > MaxDelimiters
}
