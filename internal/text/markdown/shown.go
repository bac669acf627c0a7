package markdown

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"

	"github.com/scopefit/scopefit/internal/text"
)

// unreadable ends a text at the place from which nobody can say what its page shows.
const unreadable = "[… the rest is left out: its markup is left open or nested too deeply …]"

// A span is a range of bytes of the source.
type span struct{ from, to int }

// A page works out which parts of a parsed document are not rendered. It edits the source
// rather than write Markdown anew, so that pasted logs and code keep every space.
type page struct {
	src     string
	trusted bool
	// content is src with the markers of containers blanked, so that a block's lines read as one text.
	content string
	edits   []edit

	labels    map[string]bool      // of link definitions
	defined   map[ast.Node]int     // where the definitions that a block starts with end
	footnotes map[string]*footnote // the first of each label
	numbers   map[*footnote]int    // of those that are referred to
	unread    []*footnote          // of those, the ones not yet gone through
	veil      veil
	quotes    int    // how many block quotes are open
	dollars   []span // the runs of dollar signs in the present block, outside code
}

type edit struct {
	span
	with string
}

// shown returns src less what does not render.
func shown(src string, trusted bool) string {
	if !strings.ContainsAny(src, "<[|&`~$") {
		return src
	}
	p := &page{
		src: src, trusted: trusted,
		labels: map[string]bool{}, defined: map[ast.Node]int{}, footnotes: map[string]*footnote{}, numbers: map[*footnote]int{},
	}
	var g guard
	joined := joinBlankLines(src)
	body := []byte(joined)
	root := g.parse(body, util.Prioritized(container{footnoteParser{}, &g}, 940), util.Prioritized(rowParser{src: joined}, 950))
	if g.cutoff < len(src) {
		p.giveUp(g.cutoff)
	}
	for n := range g.tooDeep {
		p.giveUp(n.Pos())
	}

	// A link or a footnote may be defined after its use.
	var notes []*footnote
	for n := range descendants(root) {
		blankMarkers(body, n)
		if note, ok := n.(*footnote); ok {
			notes = append(notes, note)
			label := normalLabel(src[note.label.from:note.label.to])
			p.footnotes[label] = cmp.Or(p.footnotes[label], note)
		}
	}
	p.content = string(body)
	for n := range descendants(root) {
		p.define(n)
	}

	p.blocks(root)
	for len(p.unread) > 0 { // a footnote may cite another
		note := p.unread[0]
		p.unread = p.unread[1:]
		p.blocks(note)
	}
	for _, note := range notes {
		if p.numbers[note] == 0 {
			p.hide(span{note.label.from - len("[^"), p.end(note)}, "")
		} else {
			p.hide(note.label, p.cite(note))
		}
	}
	return p.edited()
}

// descendants are the blocks from root down, in order.
func descendants(root ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // Only this function could fail.
			if entering && n.Type() != ast.TypeInline && !yield(n) {
				return ast.WalkStop, nil
			}
			return ast.WalkContinue, nil
		})
	}
}

// lines returns where each line of a block's own text is, without the markers before it.
func lines(n ast.Node) (all []span) {
	if r, ok := n.(*row); ok {
		return []span{r.line}
	}
	for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
		all = append(all, span{line.Start, line.Stop})
	}
	if block, ok := n.(*ast.HTMLBlock); ok && block.HasClosure() {
		all = append(all, span{block.ClosureLine.Start, block.ClosureLine.Stop})
	}
	return all
}

func blankMarkers(body []byte, n ast.Node) {
	all := lines(n)
	for i := 1; i < len(all); i++ {
		for at := all[i-1].to; at < all[i].from; at++ {
			if body[at] == '>' {
				body[at] = ' '
			}
		}
	}
}

// extent is a block's own text, which is empty for a container.
func extent(n ast.Node) span {
	all := lines(n)
	if len(all) == 0 {
		return span{}
	}
	return span{all[0].from, all[len(all)-1].to}
}

// end is where the last text of a footnote ends.
func (p *page) end(note *footnote) int {
	end := note.label.to + len("]:")
	for n := range descendants(note) {
		end = max(end, extent(n).to)
		if fence, ok := n.(*ast.FencedCodeBlock); ok && fence.Info != nil {
			end = max(end, fence.Info.Segment.Stop)
		}
	}
	return len(strings.TrimRight(p.src[:end], blanks))
}

const titlePattern = `(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\((?:[^()\\]|\\.)*\))`

var (
	definition = text.Pattern(`(?s)^\s*\[((?:[^\[\]\\]|\\.)+)\]:\s*(?:<(?:[^<>\\\n]|\\.)*>|\S+)(?:\s+` + titlePattern + `)?[ \t]*(?:\n|$)`)
	checkBox   = text.Pattern(`^\[[ xX]\]\s`)
)

// define notes and hides the link definitions that a paragraph or an underlined heading starts with.
func (p *page) define(n ast.Node) {
	if kind := n.Kind(); kind != ast.KindParagraph && kind != ast.KindTextBlock && kind != ast.KindHeading {
		return
	}
	s := extent(n)
	if strings.HasSuffix(strings.TrimRight(p.src[:s.from], " \t"), "#") {
		return
	}
	if n.Parent().Kind() == ast.KindListItem && n.PreviousSibling() == nil {
		s.from += len(checkBox().FindString(p.text(s)))
	}
	for start := s.from; strings.HasPrefix(strings.TrimLeft(p.text(s), blanks), "["); {
		match := definition().FindStringSubmatch(p.text(s))
		if match == nil {
			break
		}
		p.labels[normalLabel(match[1])] = true
		s.from += len(match[0])
		p.hide(span{start, len(strings.TrimSuffix(p.src[:s.from], "\n"))}, "")
		p.defined[n] = s.from
	}
}

func normalLabel(label string) string { return util.ToLinkReference([]byte(label)) }

// meaningfulInfo are the info strings that change what a reader sees, or that tell code from a log.
var meaningfulInfo = strings.Fields(`mermaid math suggestion diff patch console log logs output pytb traceback stacktrace text txt
	sh bash shell json yaml yml toml xml html css sql c cpp cs csharp go java js javascript jsx kotlin php py python rb ruby rs rust swift ts tsx typescript`)

// blocks goes through a container in order. Footnotes wait until they are cited.
func (p *page) blocks(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		s := extent(n)
		switch n := n.(type) {
		case *footnote:
		case *ast.FencedCodeBlock:
			p.fenced(n)
		case *ast.Blockquote:
			p.quotes++
			p.blocks(n)
			p.quotes--
		case *ast.CodeBlock:
			p.literal(s)
		case *ast.HTMLBlock:
			p.html(s)
			p.hideFormulas()
		case *row:
			p.row(s, n.columns)
		case *ast.Paragraph, *ast.TextBlock, *ast.Heading:
			s.from = max(s.from, p.defined[n])
			if next, ok := n.NextSibling().(*row); ok && next.first {
				all := lines(n)
				header := all[len(all)-1]
				p.inline(span{min(s.from, header.from), header.from})
				p.row(header, next.columns)
			} else {
				p.inline(s)
			}
		default:
			p.blocks(n)
		}
	}
}

func (p *page) fenced(n *ast.FencedCodeBlock) {
	var info span
	if n.Info != nil {
		info = span{n.Info.Segment.Start, n.Info.Segment.Stop}
	}
	if !slices.Contains(meaningfulInfo, p.text(info)) {
		p.hide(info, "")
	}
	if s := extent(n); s.from < s.to && p.hidesDrawings() && isDrawn(p.text(info)) {
		p.hide(s, sourceLeftOut+"\n")
	} else {
		p.literal(s)
	}
}

func (p *page) row(line span, columns int) {
	for i, cell := range cells(p.content, line) {
		if i == columns {
			p.hide(span{cell.from, len(strings.TrimRight(p.src[:line.to], blanks))}, "")
			break
		}
		p.inline(cell)
	}
}

func (p *page) text(s span) string { return p.content[s.from:s.to] }

func (p *page) hide(s span, with string) { p.edits = append(p.edits, edit{s, with}) }

func (p *page) giveUp(from int) { p.hide(span{from, len(p.src)}, unreadable) }

// edited applies the edits. Of two that overlap, the earlier hides all that either covers.
func (p *page) edited() string {
	slices.SortStableFunc(p.edits, func(a, b edit) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	var out strings.Builder
	at := 0
	for _, e := range p.edits {
		if e.from >= at {
			out.WriteString(p.src[at:e.from])
			out.WriteString(e.with)
		}
		at = max(at, e.to)
	}
	return out.String() + p.src[at:]
}
