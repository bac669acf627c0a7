package slice

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A node is a section, a list item, or some other block.
type node struct {
	block      markdown.Block // a section's heading, an item's first paragraph
	source     string         // the block, with the blank line before it if there was one
	title      string         // of a section or an item, in plain words
	level      int            // of a section, from 1; 0 for the rest
	role       role           // of a section, and so of all in it
	markedDone bool           // an item without a check box that says it is done
	parent     *node
	children   []*node
}

// Many people make headings without "#". Those rank below the real ones.
const (
	boldLevel     = 7 // **Backend**
	labelLevel    = 8 // Backend:
	maxLabelChars = 100
)

func (n *node) isSection() bool { return n.level > 0 }
func (n *node) isItem() bool    { return n.block.Kind == markdown.ListItem }
func (n *node) isTask() bool    { return n.block.Task != markdown.NoTask }

// all yields n and everything below it, in the order of the text.
func (n *node) all() iter.Seq[*node] {
	return func(yield func(*node) bool) { n.walk(yield) }
}

func (n *node) walk(yield func(*node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.children, func(child *node) bool { return !child.walk(yield) })
}

func (n *node) has(test func(*node) bool) bool {
	return !n.walk(func(below *node) bool { return !test(below) })
}

// isUnder reports whether the title of a section around n has some of the words.
func (n *node) isUnder(words *regexp.Regexp) bool {
	return n.parent != nil && (n.parent.isSection() && words.MatchString(n.parent.title) || n.parent.isUnder(words))
}

func (n *node) childrenThat(test func(*node) bool) []*node {
	return slices.DeleteFunc(slices.Clone(n.children), func(child *node) bool { return !test(child) })
}

// openItems counts the list items in n that are neither ticked nor struck out, nor mere headings of others.
func (n *node) openItems() int {
	open, hasItems := 0, false
	for _, child := range n.children {
		open += child.openItems()
		hasItems = hasItems || child.isItem()
	}
	switch {
	case !n.isItem():
		return open
	case n.isFinished():
		if n.has(func(below *node) bool { return below.block.Task == markdown.OpenTask && !isStruck(below.block.Text) }) {
			return open
		}
		return 0
	case n.isTask() && !slices.ContainsFunc(n.children, (*node).isTask):
		return 1 // plain bullets under a check box only explain it
	case hasItems && !n.isTask():
		return open
	}
	return max(open, 1)
}

func (n *node) isFinished() bool {
	return n.block.Task == markdown.DoneTask || isStruck(n.block.Text) || n.markedDone
}

func isStruck(s string) bool {
	return strings.HasPrefix(s, "~") && strings.Count(s, "~") >= 2 || strings.HasPrefix(s, "<del>") || strings.HasPrefix(s, "<s>")
}

// parseOutline nests a body's blocks under their headings and list items.
func parseOutline(body string) *node {
	root := &node{level: -1, role: neutral}
	blocks := slices.DeleteFunc(markdown.Parse(rewriteAsLists(text.NormalizeLines(body))).Blocks, isInvisible)
	last := root
	for i, block := range blocks {
		n := &node{block: block, source: "\n\n" + block.Source}
		if i > 0 && blocks[i-1].EndLine+1 == block.StartLine {
			n.source = "\n" + block.Source
		}
		n.level, n.title = heading(block, i+1 < len(blocks) && blocks[i+1].Kind == markdown.ListItem)
		if n.isItem() {
			n.title = firstClause(block.Text)
			n.markedDone = !n.isTask() && doneMark().MatchString(text.Truncate(block.Text, maxTitleSource))
		}
		for n.parent = last; !n.parent.holds(n); {
			n.parent = n.parent.parent
		}
		n.role = n.parent.role
		if n.isSection() {
			n.role = roleOf(n.title, n.parent.passesOn(n))
		}
		n.parent.children, last = append(n.parent.children, n), n
	}
	return root
}

// passesOn is the role that n gives to a section below it. A top heading that opens the body, such
// as "# User story", stands over the rest without meaning it.
func (n *node) passesOn(section *node) role {
	if n.level == 1 && section.level == 2 && n.role == background && n == n.parent.children[0] {
		return neutral
	}
	return n.role
}

// isInvisible drops a template's comments, and tags that would lose their partner when the text is cut.
func isInvisible(block markdown.Block) bool {
	return block.Kind == markdown.Rule ||
		block.Kind == markdown.HTML && strings.TrimSpace(foldTags().ReplaceAllString(block.Text, "")) == ""
}

// holds reports whether next, which follows all that n has so far, belongs to n.
func (n *node) holds(next *node) bool {
	switch {
	case n.parent == nil:
		return true
	case n.isItem() && next.isItem():
		return next.block.Depth > n.block.Depth
	case n.isItem():
		return next.block.Depth >= n.block.Depth
	case next.isSection():
		return n.isSection() && next.level > n.level
	case n.level == labelLevel:
		return next.isItem() // a label reaches only to the end of its list
	}
	return n.isSection()
}

// isName tells a heading that names its list from a sentence that leads into it.
func isName(s string) bool {
	const maxWords = 6
	return s != "" && len(strings.Fields(s)) <= maxWords && !strings.ContainsAny(s[len(s)-1:], ".?!") && s[0] != '('
}

// heading returns the level and title of a block that acts as a heading, or 0.
func heading(block markdown.Block, beforeList bool) (level int, title string) {
	if block.Depth > 0 || block.Kind != markdown.Heading && block.Kind != markdown.Paragraph {
		return 0, ""
	}
	if block.Kind == markdown.Heading {
		return block.Level, plain(block.Text)
	}
	first, _, _ := strings.Cut(block.Text, "\n")
	last := strings.TrimSpace(block.Text[strings.LastIndexByte(block.Text, '\n')+1:])
	if end := strings.LastIndex(last, ". "); end >= 0 && utf8.RuneCountInString(last) > maxLabelChars {
		last = last[end+2:] // the sentence that leads into the list
	}
	switch short := utf8.RuneCountInString(last) <= maxLabelChars; {
	case boldLine().MatchString(first):
		return boldLevel, plain(first)
	case isPhase(plain(first)):
		return boldLevel, firstClause(first)
	case beforeList && short && (strings.HasSuffix(last, ":") || strings.HasSuffix(last, "：")),
		beforeList && short && first == block.Text && isName(last):
		return labelLevel, plain(last)
	}
	return 0, ""
}
