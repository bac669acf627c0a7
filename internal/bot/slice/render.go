package slice

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text/markdown"
)

// MaxContextBytes bounds the shared context that each slice repeats.
const MaxContextBytes = 8 << 10

// An excerpt writes out parts of the outline, each under the headings that it had.
type excerpt struct {
	out     strings.Builder
	written map[*node]bool
	last    *node
}

func newExcerpt() *excerpt { return &excerpt{written: map[*node]bool{}} }

func (e *excerpt) String() string { return strings.Trim(e.out.String(), "\n") }

// add writes n without what is below it, after whatever above it is not there yet.
func (e *excerpt) add(n *node, source string) {
	if n.parent == nil || e.written[n] {
		return
	}
	// An item that only heads the excerpt loses its check box, which must not be in two places.
	e.add(n.parent, checkBox().ReplaceAllString(n.parent.source, "$1"))
	if adjoins := e.last != nil && (e.last.block.EndLine+1 == n.block.StartLine || n.isItem() && e.last.block.Depth > 0); !adjoins {
		source = "\n\n" + strings.TrimLeft(source, "\n")
	}
	e.out.WriteString(source)
	e.written[n], e.last = true, n
}

// addAll writes n and all below it.
func (e *excerpt) addAll(n *node) {
	for below := range n.all() {
		e.add(below, below.selfContained())
	}
}

// selfContained is the node's source with nothing left open that could swallow the text after it.
func (n *node) selfContained() string {
	switch {
	case n.block.Fenced && n.block.Depth == 0:
		return "\n\n" + markdown.Fence(n.block.Text, n.block.Info)
	case n.block.Kind == markdown.HTML:
		return markdown.CleanTrusted(foldTags().ReplaceAllString(n.source, ""))
	}
	return n.source
}

func render(units []unit) string {
	e := newExcerpt()
	for _, u := range units {
		e.addAll(u.node)
	}
	return e.String()
}

// remainder divides what is in no unit: criteria, constraints and check boxes are conditions, and the rest is context.
func remainder(root *node, units []unit) (context, conditions string) {
	taken := map[*node]bool{}
	for _, u := range units {
		taken[u.node] = true
	}
	shared, boxes, full := newExcerpt(), newExcerpt(), false
	var visit func(*node)
	visit = func(n *node) {
		switch headsUnits := n.isItem() && n.has(func(below *node) bool { return taken[below] }); {
		case taken[n]:
			return
		case n.isTask() && headsUnits:
			boxes.add(n, n.source)
		case n.isTask(), n.isCondition() && !headsUnits && !isPlaceholder(n):
			boxes.addAll(n)
			return
		case headsUnits, n.parent == nil, isPlaceholder(n):
		case n.isSection() && n.level < boldLevel, n.isSection() && n.block.StartLine == n.block.EndLine:
			// A bare heading is written only once something under it is.
		case !full && shared.out.Len()+len(n.source) <= MaxContextBytes:
			shared.add(n, n.selfContained())
		case n.block.Kind != markdown.CodeBlock && !full:
			full = true // a long log is merely skipped
			shared.out.WriteString("\n\n…")
		}
		for _, child := range n.children {
			visit(child)
		}
	}
	visit(root)
	return shared.String(), boxes.String()
}

func (n *node) isCondition() bool {
	return !n.isSection() && (n.role == criteria || n.isUnder(conditionWords()))
}

// isPlaceholder reports a template's field that was left empty.
func isPlaceholder(n *node) bool {
	return slices.Contains([]string{"_no response_", "n/a", "tbd", "none"}, strings.ToLower(strings.TrimSpace(n.block.Text)))
}
