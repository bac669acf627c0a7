package markdown

import (
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/scopefit/scopefit/internal/text"
)

// Parse reads GitHub-flavoured Markdown. Line ends may be LF, CRLF or CR, and
// are LF in the result.
func Parse(src string) *Document {
	if strings.Contains(src, "\r") {
		src = strings.ReplaceAll(strings.ReplaceAll(src, "\r\n", "\n"), "\r", "\n")
	}
	f := &flattener{src: src, lineStarts: lineStarts(src)}

	end := len(src)
	if len(f.lineStarts) > MaxLines {
		end = f.lineStarts[MaxLines]
	}
	if f.base = frontMatterLength(src[:end]); f.base > 0 {
		f.blocks = append(f.blocks, Block{Kind: FrontMatter, StartLine: 1})
	}
	f.body = []byte(joinBlankLines(src[f.base:end]))
	f.walk(f.guard.parse(f.body), 0)
	if rest := strings.TrimLeft(src[f.base+f.guard.cutoff:], blanks); rest != "" {
		f.add(Block{Kind: Plain}, len(src)-len(rest)-f.base)
	}
	f.closeBlocks()
	return &Document{Blocks: f.blocks}
}

const blanks = " \t\n"

// A flattener turns goldmark's tree into blocks. Each block is given its first
// line when it is met, and runs up to the next.
type flattener struct {
	src        string
	lineStarts []int
	base       int    // where body starts in src
	body       []byte // what goldmark was given
	guard      guard
	inline     inlineScanner
	itemLine   int // where the current top-level list item starts
	blocks     []Block
}

func (f *flattener) walk(parent ast.Node, depth int) {
	for n := parent.FirstChild(); n != nil && start(n) < f.guard.cutoff; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.List:
			f.walk(n, depth+1)
		case *ast.ListItem:
			if depth == 1 {
				f.itemLine = f.lineAt(start(n))
			}
			f.add(Block{Kind: ListItem, Depth: depth}, start(n))
			f.walk(n, depth)
		case *ast.Paragraph, *ast.TextBlock:
			f.addParagraph(n, depth)
		default:
			f.add(f.leaf(n, depth), start(n))
		}
	}
}

func (f *flattener) leaf(n ast.Node, depth int) Block {
	block := Block{Depth: depth}
	switch n := n.(type) {
	case *ast.Heading:
		block.Kind, block.Level = Heading, n.Level
		f.setContent(&block, f.content(n))
	case *ast.FencedCodeBlock:
		block.Kind, block.Fenced, block.Text = CodeBlock, true, f.content(n)
		if n.Info != nil {
			block.Info = string(n.Info.Segment.Value(f.body))
		}
	case *ast.CodeBlock:
		block.Kind, block.Text = CodeBlock, f.content(n)
	case *ast.HTMLBlock:
		content := f.content(n)
		if n.HasClosure() {
			content += "\n" + string(n.ClosureLine.Value(f.body))
		}
		block.Kind = HTML
		f.setContent(&block, content)
	case *ast.Blockquote:
		block.Kind = Quote
	default:
		block.Kind = Rule
	}
	return block
}

// setContent fills in a block's text and prose, or makes it plain. Tables and
// HTML are often generated, so their length says nothing against them.
func (f *flattener) setContent(block *Block, content string) {
	if block.Kind != Table && block.Kind != HTML && overBound(content) {
		*block = Block{Kind: Plain, Depth: block.Depth}
		return
	}
	f.inline.scan(block, content)
}

// add appends a block that starts at an offset in the body. It takes the place
// of one that starts on the same line, as a list item's first child does.
func (f *flattener) add(block Block, offset int) {
	block.StartLine = f.lineAt(offset)
	block.Continues = block.Depth > 0 && block.StartLine > f.itemLine
	if last := len(f.blocks) - 1; last >= 0 && f.blocks[last].StartLine >= block.StartLine {
		f.blocks[last] = block
		return
	}
	f.blocks = append(f.blocks, block)
}

// closeBlocks ends each block at the last line before the next that is not blank.
func (f *flattener) closeBlocks() {
	for i := range f.blocks {
		block := &f.blocks[i]
		from, to := f.lineStarts[block.StartLine-1], len(f.src)
		if i+1 < len(f.blocks) {
			to = f.lineStarts[f.blocks[i+1].StartLine-1]
		}
		source := f.src[from:to]
		length := len(strings.TrimRight(source, blanks))
		if eol := strings.IndexByte(source[length:], '\n'); eol >= 0 {
			source = source[:length+eol]
		}
		block.Source = source
		block.EndLine = block.StartLine + strings.Count(source, "\n")
	}
}

func (f *flattener) content(n ast.Node) string {
	return strings.TrimSuffix(string(n.Lines().Value(f.body)), "\n")
}

func (f *flattener) lineAt(offset int) int {
	return sort.SearchInts(f.lineStarts, f.base+offset+1)
}

// start returns an offset in the first line of a node.
func start(n ast.Node) int {
	if _, fenced := n.(*ast.FencedCodeBlock); !fenced && n.Lines().Len() > 0 {
		return n.Lines().At(0).Start
	}
	return n.Pos()
}

func lineStarts(src string) []int {
	starts := make([]int, 0, strings.Count(src, "\n")+1)
	offset := 0
	for line := range strings.Lines(src) {
		starts = append(starts, offset)
		offset += len(line)
	}
	return starts
}

// Front matter must open with a key, since a comment may well start with a rule.
var frontMatterOpening = text.Pattern(`^(---|\+\+\+)[ \t]*\n(?:[ \t]*(?:#.*)?\n)*["']?[\pL\pN_][\pL\pN_ .-]*["']?[ \t]*[:=]`)

func frontMatterLength(src string) int {
	if !strings.HasPrefix(src, "---") && !strings.HasPrefix(src, "+++") || !frontMatterOpening().MatchString(src) {
		return 0
	}
	length := 0
	for line := range strings.Lines(src) {
		first := length == 0
		length += len(line)
		if line = strings.TrimRight(line, blanks); !first && (line == src[:3] || line == "...") {
			return length
		}
	}
	return 0
}
