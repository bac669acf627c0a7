package spec

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
	"github.com/scopefit/scopefit/internal/text/tokens"
)

// An outline is the documents of a feature, read into one sequence of blocks.
type outline struct {
	judge
	docs   []document
	blocks []block
	sums   []tally // sums[i] is the tally of blocks[:i]
	reader
	taskList
}

type document struct {
	path   string
	text   string
	blocks span
	header header
	level  int // of the headings that open its main sections; 0 if it has none
	// holdsRules marks a file such as "coding-standards.md". A longer name is more likely a feature's.
	holdsRules bool
}

// A block is a Markdown block together with the blank lines after it, so the
// blocks of a document hold each of its lines once.
type block struct {
	kind       markdown.Kind
	level      int
	continues  bool // it must stay with the block before
	doc        int
	start, end int    // lines, inclusive
	source     string // those lines
	title      string // of a heading or a list item
	box        markdown.Task
	tagged     bool // a <task> element opens in it
	done       bool // a table or another file says that the task which it opens is done
	heading    int  // the nearest heading at or before the block, or -1
	parent     int  // of a heading, the heading over it; otherwise -1
	sectionEnd int  // of a heading, the block after its last subsection
	mentions   []mention
	needs      []string // what it says it depends on
}

func newOutline(docs []Document, j judge) *outline {
	o := &outline{judge: j, sums: []tally{{}}, reader: newReader()}
	for _, doc := range docs {
		o.add(doc)
	}
	o.taskList = o.findTasks()
	return o
}

func (o *outline) add(doc Document) {
	source := text.NormalizeLines(doc.Text)
	parsed := parse(source)
	if len(parsed) == 0 {
		parsed = []markdown.Block{{Kind: markdown.Plain}}
	}
	d := document{path: doc.Path, text: source, header: readHeader(parsed), level: mainLevel(parsed)}
	name := splitWords(stem(doc.Path))
	d.holdsRules = len(name) <= 2 && rulesTitle().MatchString(strings.Join(name, " "))
	d.blocks = span{len(o.blocks), len(o.blocks) + len(parsed)}

	o.blocks, o.sums = slices.Grow(o.blocks, len(parsed)), slices.Grow(o.sums, len(parsed))
	sources := blockSources(source, parsed)
	counts := tokens.CountEach(sources)
	line, heading := 1, -1
	preamble := true // only front matter and comments so far, which make no chunk
	for i := range parsed {
		p := &parsed[i]
		b := block{kind: p.Kind, level: p.Level, continues: p.Continues || preamble, doc: len(o.docs), start: line, parent: -1, source: sources[i]}
		preamble = preamble && (p.Kind == markdown.FrontMatter || p.Kind == markdown.HTML && i < 2)
		b.end = line + strings.Count(strings.TrimSuffix(b.source, "\n"), "\n")
		if isSectionHeading(p) {
			for ; heading >= 0 && o.blocks[heading].level >= b.level; heading = o.blocks[heading].parent {
				o.blocks[heading].sectionEnd = len(o.blocks)
			}
			b.parent, b.sectionEnd = heading, d.blocks.to
			heading, b.title = len(o.blocks), plainTitle(p.Text)
			b.done = p.Task == markdown.DoneTask
		} else if name, ok := taggedTitle(p, b.source); ok {
			b.tagged, b.title = true, plainTitle(name)
		} else if box, item := readBox(p); box != markdown.NoTask || p.Kind == markdown.ListItem && !p.Continues {
			b.box, b.title = box, plainTitle(item)
		}
		b.heading = heading
		t := measure(p, b.source, counts[i]).plus(o.read(p, &b))
		if b.box == markdown.DoneTask {
			t[ticks] = 1
		}
		o.blocks, o.sums = append(o.blocks, b), append(o.sums, o.sums[len(o.sums)-1].plus(t))
		line = b.end + 1
	}
	o.docs = append(o.docs, d)
}

// parse also finds front matter below verdict headers, which is where it is in
// the first chunk of a split.
func parse(source string) []markdown.Block {
	var headers []markdown.Block
	rest := source
	for {
		line, after, _ := strings.Cut(rest, "\n")
		if !strings.HasPrefix(line, "<!--") || !strings.HasSuffix(line, "-->") || !headerPattern().MatchString(line) {
			break
		}
		n := len(headers) + 1
		headers, rest = append(headers, markdown.Block{Kind: markdown.HTML, StartLine: n, EndLine: n, Source: line}), after
	}
	blocks := splitTaskTables(markdown.Parse(maskInnerFences(maskTagsBeforeFences(rest))).Blocks)
	for i := range blocks {
		blocks[i].StartLine += len(headers)
		blocks[i].EndLine += len(headers)
	}
	return append(headers, blocks...)
}

// blockSources divides source among its blocks, each with the blank lines after it.
func blockSources(source string, blocks []markdown.Block) []string {
	sources := make([]string, 0, len(blocks))
	line := 1
	for i := 1; i < len(blocks); i++ {
		own := firstLines(source, blocks[i].StartLine-line)
		line += strings.Count(strings.TrimSuffix(own, "\n"), "\n") + 1
		sources, source = append(sources, own), source[len(own):]
	}
	return append(sources, source)
}

func firstLines(s string, n int) string {
	length := 0
	for line := range strings.Lines(s) {
		if n--; n < 0 {
			break
		}
		length += len(line)
	}
	return s[:length]
}

// measure sizes a block whose source, with the blank lines around it, is lines, of count tokens.
// cl100k never joins the end of a blank line to what follows, so the counts of
// the blocks add up to the count of the file.
func measure(b *markdown.Block, lines string, count int) tally {
	var t tally
	all := utf8.RuneCountInString(lines)
	own := min(all, utf8.RuneCountInString(b.Source)+1) // with its line end
	switch b.Kind {
	case markdown.CodeBlock:
		t[codeTokens], t[proseChars], t[designSigns] = count, all-own, 1
		if b.Text != "" || b.EndLine-b.StartLine == 2 { // or one blank line between fences
			t[codeLines] = strings.Count(b.Text, "\n") + 1
		}
	case markdown.Table:
		t[tableTokens], t[proseChars], t[tableChars] = count, all-own, own
	default:
		t[proseTokens], t[proseChars] = count, all
	}
	return t
}

func (o *outline) tally(spans ...span) tally {
	var t tally
	for _, s := range spans {
		t = t.plus(o.sums[s.to].minus(o.sums[s.from]))
	}
	return t
}

func isSectionHeading(b *markdown.Block) bool { return b.Kind == markdown.Heading && b.Depth == 0 }

func (o *outline) isHeading(i int) bool { return o.blocks[i].heading == i }

// maxSearchedTokens bounds the features whose words are searched for the order of
// the tasks and for what each chunk should read. It is about 2 MB, and takes a second.
const maxSearchedTokens = 500_000

func (o *outline) isSearched() bool { return o.sums[len(o.blocks)].plainTokens() <= maxSearchedTokens }

func (o *outline) docOf(i int) *document { return &o.docs[o.blocks[i].doc] }

// headingsOver yields the headings of the sections that hold block i, from the nearest.
func (o *outline) headingsOver(i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for h := o.blocks[i].heading; h >= 0 && yield(h); {
			h = o.blocks[h].parent
		}
	}
}

// section is the nearest section that holds block i, which must be under a heading.
func (o *outline) section(i int) span {
	h := o.blocks[i].heading
	return span{h, o.blocks[h].sectionEnd}
}

// nextHeading is the first heading after heading h, or the end of its document.
func (o *outline) nextHeading(h int) int {
	next := h + 1
	for next < o.blocks[h].sectionEnd && !o.isHeading(next) {
		next++
	}
	return next
}

// mainLevel is the highest level that has two headings, which passes over a
// title. Failing that it is the lowest level there is.
func mainLevel(blocks []markdown.Block) int {
	var count [7]int
	for i := range blocks {
		if isSectionHeading(&blocks[i]) {
			count[blocks[i].Level]++
		}
	}
	lowest := 0
	for level, n := range count {
		if n >= 2 {
			return level
		}
		if n == 1 {
			lowest = level
		}
	}
	return lowest
}

// opensSection reports whether block i starts a document or a main section.
func (o *outline) opensSection(i int) bool {
	doc := &o.docs[o.blocks[i].doc]
	return i == doc.blocks.from || o.isHeading(i) && o.blocks[i].level <= doc.level
}

const maxTitle = 80

// plainTitle drops the emphasis, code marks and link targets of a heading.
func plainTitle(heading string) string {
	heading = text.Truncate(heading, 4*maxTitle)
	for {
		label, rest, isLink := strings.Cut(heading, "](")
		_, rest, closed := strings.Cut(rest, ")")
		open := strings.LastIndexByte(label, '[')
		if !isLink || !closed || open < 0 {
			break
		}
		heading = label[:open] + label[open+1:] + rest
	}
	heading = strings.ReplaceAll(strings.ReplaceAll(heading, "`", ""), "**", "")
	return text.Truncate(strings.Join(strings.Fields(heading), " "), maxTitle)
}
