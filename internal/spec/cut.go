package spec

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text/markdown"
)

// The costs of cutting before a block, where one more chunk costs 1. A cut
// inside a section costs more than any way round it by headings.
const (
	seamPerLevel   = 0.8 // for each level below the main sections, up to three
	seamCoupling   = 1   // at most, for the entities named on both sides
	seamParagraph  = 10
	seamInList     = 11
	seamBeforeCode = 12 // code and tables belong to the sentence before them
	seamInGroup    = 20 // between tasks 2.1 and 2.2
)

// A cutList is some lines as pieces between which they may be cut.
type cutList struct {
	pieces []Piece
	spans  []span // of each piece
}

// textEdges returns the blocks of s at which a piece of text may start.
func (o *outline) textEdges(s span) []int {
	edges := []int{s.from}
	for i := s.from + 1; i < s.to; i++ {
		if o.mayCutBefore(i) {
			edges = append(edges, i)
		}
	}
	return edges
}

// edges gives each piece an open task, where s has any. Only a task that is too
// long to read is cut like text.
func (w *work) edges(s span) []int {
	tasks := tasksIn(w.open, s)
	if len(tasks) == 0 {
		return w.textEdges(s)
	}
	first, _ := slices.BinarySearchFunc(w.open, tasks[0], func(a, b task) int { return a.from - b.from })
	var edges []int
	for n, from := 0, s.from; n < len(tasks); n++ {
		piece := span{from, s.to}
		if n+1 < len(tasks) {
			piece.to = w.cutBefore(first + n + 1)
		}
		if w.readLimit(w.tally(piece)) == WithinLimit {
			edges = append(edges, piece.from)
		} else {
			edges = append(edges, w.textEdges(piece)...)
		}
		from = piece.to
	}
	return edges
}

func (w *work) cutList(spans ...span) cutList {
	var c cutList
	for _, s := range spans {
		edges, coupling := append(w.edges(s), s.to), w.couplingAtHeadings(s)
		for k, i := range edges[:len(edges)-1] {
			s := span{i, edges[k+1]}
			piece := Piece{Weight: float64(w.tokens(w.tally(s))) + w.share(s)*w.load, Seam: seamParagraph}
			switch b := &w.blocks[i]; {
			case w.isHeading(i):
				piece.Seam = seamPerLevel*float64(max(0, min(b.level-w.docOf(i).level, 3))) + seamCoupling*coupling[i]
			case k > 0 && w.inOneGroup(c.spans[len(c.spans)-1], s):
				piece.Seam = seamInGroup
			case b.kind == markdown.ListItem:
				piece.Seam = seamInList
			case b.kind == markdown.CodeBlock, b.kind == markdown.Table:
				piece.Seam = seamBeforeCode
			}
			c.pieces, c.spans = append(c.pieces, piece), append(c.spans, s)
		}
	}
	return c
}

// inOneGroup reports whether two pieces hold tasks with numbers such as 2.1 and 2.2.
func (w *work) inOneGroup(a, b span) bool {
	first, second := tasksIn(w.open, a), tasksIn(w.open, b)
	if len(first) == 0 || len(second) == 0 {
		return false
	}
	group, _, _ := strings.Cut(w.number(first[0]), ".")
	return strings.HasPrefix(w.number(second[0]), group+".")
}

// mayCutBefore keeps a list item whole, and a heading with what it heads.
func (o *outline) mayCutBefore(i int) bool {
	b, before := &o.blocks[i], &o.blocks[i-1]
	if o.isHeading(i - 1) {
		return o.isHeading(i) && b.level <= before.level
	}
	return !b.continues && b.kind != markdown.Rule
}

// couplingAtHeadings says, from 0 to 1, how much the text under each heading
// has in common with the text under the one before: the entities that both
// name, as a share of those that the second names.
func (o *outline) couplingAtHeadings(s span) map[int]float64 {
	const unseen = -2
	lastUnder := map[int]int{} // the heading under which an entity was last named
	named, shared := map[int]float64{}, map[int]float64{}
	previous := unseen
	for i := range blocksOf(s) {
		heading := o.blocks[i].heading
		if heading == i && i > s.from {
			previous = o.blocks[i-1].heading
		}
		for _, m := range o.blocks[i].mentions {
			last, seen := lastUnder[m.entity]
			if !seen || last != heading {
				named[heading]++
			}
			if seen && last == previous {
				shared[heading]++
			}
			lastUnder[m.entity] = heading
		}
	}
	for heading := range shared {
		shared[heading] /= named[heading]
	}
	return shared
}

// A draft is the blocks chosen for one chunk, all from one document.
type draft struct {
	spans      []span
	background bool
}

// drafts makes a chunk of each run of pieces, given by its start. A run that
// lists no work makes none, and so is left as background.
func (w *work) drafts(c cutList, starts []int) []draft {
	var drafts []draft
	ends := append(slices.Clone(starts), len(c.pieces))[1:]
	for n, from := range starts {
		for k, s := range w.joined(c.spans[from:ends[n]]) {
			if wanted := without([]span{s}, w.skipped); len(wanted) > 0 {
				s = span{wanted[0].from, wanted[len(wanted)-1].to}
			}
			if last := len(drafts) - 1; k > 0 && w.docOf(drafts[last].spans[0].from) == w.docOf(s.from) {
				drafts[last].spans = append(drafts[last].spans, s)
			} else {
				drafts = append(drafts, draft{spans: []span{s}})
			}
		}
	}
	return slices.DeleteFunc(drafts, func(d draft) bool { return w.share(d.spans...) == 0 })
}

// propose cuts the work into few chunks that each fit.
func (w *work) propose() []draft {
	var drafts []draft
	for _, s := range w.spans {
		atLeast := 1
		if len(w.docs) > 1 && len(w.spans) == 1 {
			atLeast = w.fewestChunks()
		}
		c := w.cutList(s)
		drafts = append(drafts, w.drafts(c, w.cutToFit(c, atLeast))...)
	}
	return drafts
}

// background cuts all that is in no chunk to implement into parts that can be read at once.
func (w *work) background(chunks []draft) []draft {
	var all, taken []span
	for _, doc := range w.docs {
		all = append(all, doc.blocks)
	}
	for _, d := range chunks {
		taken = append(taken, d.spans...)
	}
	var drafts []draft
	for _, s := range without(all, w.joined(taken)) {
		c := w.cutList(s)
		starts := append(w.cutToFit(c, 1), len(c.pieces))
		for n, from := range starts[:len(starts)-1] {
			drafts = append(drafts, draft{spans: w.joined(c.spans[from:starts[n+1]]), background: true})
		}
	}
	return drafts
}

// cutToFit returns the piece at which each run starts. The pieces have no gaps between them.
func (w *work) cutToFit(c cutList, atLeast int) []int {
	fits := func(from, to int) bool { return w.fits(span{c.spans[from].from, c.spans[to-1].to}) }
	starts := partitionToFit(c.pieces, fits)
	if len(starts) < atLeast {
		starts = nil
		even := append(Partition(c.pieces, atLeast), len(c.pieces))
		for k, from := range even[:len(even)-1] {
			for _, start := range partitionToFit(c.pieces[from:even[k+1]], func(i, j int) bool { return fits(from+i, from+j) }) {
				starts = append(starts, from+start)
			}
		}
	}
	return starts
}
