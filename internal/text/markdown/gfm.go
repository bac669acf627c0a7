package markdown

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The two blocks that GitHub adds to CommonMark. goldmark's own extensions drop surplus cells
// and move footnotes, and [Clean] needs to know where both were.
var (
	kindFootnote = ast.NewNodeKind("Footnote")
	kindRow      = ast.NewNodeKind("Row")
)

// A footnote is the definition of one, with its blocks as children.
type footnote struct {
	ast.BaseBlock
	label span
}

func (*footnote) Kind() ast.NodeKind { return kindFootnote }
func (*footnote) Dump([]byte, int)   {}

var footnoteOpening = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ {0,3}\[\^([^\]\s]+)\]:[ \t]*`) })

type footnoteParser struct{ interrupter }

func (footnoteParser) Trigger() []byte { return []byte{'['} }

func (footnoteParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	match := footnoteOpening().FindSubmatchIndex(line)
	if match == nil {
		return nil, parser.NoChildren
	}
	reader.Advance(match[1])
	origin := segment.Start - segment.Padding
	return &footnote{label: span{origin + match[2], origin + match[3]}}, parser.HasChildren
}

func (footnoteParser) Continue(_ ast.Node, reader text.Reader, _ parser.Context) parser.State {
	if line, _ := reader.PeekLine(); !util.IsBlank(line) {
		indent, padding := util.IndentPosition(line, reader.LineOffset(), 4)
		if indent < 0 {
			return parser.Close
		}
		reader.AdvanceAndSetPadding(indent, padding)
	}
	return parser.Continue | parser.HasChildren
}

// A row is one line of a table, from the delimiter row on. The header is the last line of the paragraph before.
type row struct {
	ast.BaseBlock
	line    span
	columns int
	first   bool
}

func (*row) Kind() ast.NodeKind { return kindRow }
func (*row) Dump([]byte, int)   {}

type rowParser struct {
	interrupter
	src string
}

func (rowParser) Trigger() []byte { return nil }

func (p rowParser) Open(parent ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	_, segment := reader.PeekLine()
	r := &row{line: span{segment.Start, segment.Stop}}
	follows := func(end int) bool { return !strings.Contains(p.src[end:r.line.from], "\n") }
	switch before := parent.LastChild().(type) {
	case *row:
		if follows(before.line.to) {
			r.columns = before.columns
		}
	case *ast.Paragraph:
		line := strings.TrimSpace(p.src[r.line.from:r.line.to])
		if strings.Trim(line, "|-: \t") != "" || !delimiterRow().MatchString(line) || before.Lines().Len() == 0 {
			break
		}
		header := before.Lines().At(before.Lines().Len() - 1)
		if columns := len(cells(p.src, r.line)); follows(header.Stop) && columns == len(cells(p.src, span{header.Start, header.Stop})) {
			r.columns, r.first = columns, true
		}
	}
	if r.columns == 0 {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	return r, parser.NoChildren
}

func (rowParser) Continue(ast.Node, text.Reader, parser.Context) parser.State { return parser.Close }

// cells cuts a table's line at each pipe that is not escaped.
func cells(src string, line span) (all []span) {
	content := src[line.from:line.to]
	from, to := line.to-len(strings.TrimLeft(content, blanks)), line.from+len(strings.TrimRight(content, blanks))
	if strings.HasPrefix(src[from:line.to], "|") {
		from++
	}
	for at := from; at < to; at++ {
		if src[at] == '|' && src[at-1] != '\\' {
			all, from = append(all, span{from, at}), at+1
		}
	}
	if from < to {
		all = append(all, span{from, to})
	}
	return all
}

// interrupter is the rest of a [parser.BlockParser] whose block may follow a paragraph at once.
type interrupter struct{}

func (interrupter) Close(ast.Node, text.Reader, parser.Context) {}
func (interrupter) CanInterruptParagraph() bool                 { return true }
func (interrupter) CanAcceptIndentedLine() bool                 { return false }
