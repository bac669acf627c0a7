package spec

import (
	"cmp"
	"math"

	"github.com/scopefit/scopefit/internal/markdown"
	"github.com/scopefit/scopefit/internal/tokens"
)

// The costs of cutting before a block, where one more chunk costs 1. A cut
// inside a section costs more than any way round it by headings.
const (
	seamPerLevel   = 0.8 // for each level below the main sections, up to three
	seamCoupling   = 1   // at most, for the entities named on both sides
	seamParagraph  = 10
	seamInList     = 11
	seamBeforeCode = 12 // code and tables belong to the sentence before them
)

// A cutList is a document as pieces between which it may be cut.
type cutList struct {
	pieces []Piece
	edges  []int // the block at which each piece starts, then the document's end
}

func (c cutList) span(from, to int) span { return span{c.edges[from], c.edges[to]} }

// spans turns the starts of runs of pieces into spans of blocks.
func (c cutList) spans(starts []int) []span {
	spans := make([]span, len(starts))
	for i, from := range starts {
		to := len(c.pieces)
		if i+1 < len(starts) {
			to = starts[i+1]
		}
		spans[i] = c.span(from, to)
	}
	return spans
}

func (o *outline) cutList(doc *document) cutList {
	var c cutList
	for i := range blocksOf(doc.blocks) {
		if i == doc.blocks.from || o.mayCutBefore(i) {
			c.edges = append(c.edges, i)
		}
	}
	c.edges = append(c.edges, doc.blocks.to)

	coupling := o.couplingAtHeadings(doc)
	for k, i := range c.edges[:len(c.edges)-1] {
		piece := Piece{Weight: float64(o.tokens(o.tally(c.span(k, k+1)))), Seam: seamParagraph}
		switch b := &o.blocks[i]; {
		case o.isHeading(i):
			piece.Seam = seamPerLevel*float64(max(0, min(b.level-doc.level, 3))) + seamCoupling*coupling[i]
		case b.kind == markdown.ListItem:
			piece.Seam = seamInList
		case b.kind == markdown.CodeBlock, b.kind == markdown.Table:
			piece.Seam = seamBeforeCode
		}
		c.pieces = append(c.pieces, piece)
	}
	return c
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
func (o *outline) couplingAtHeadings(doc *document) map[int]float64 {
	const unseen = -2
	lastUnder := map[int]int{} // the heading under which an entity was last named
	named, shared := map[int]float64{}, map[int]float64{}
	previous := unseen
	for i := range blocksOf(doc.blocks) {
		heading := o.blocks[i].heading
		if heading == i && i > doc.blocks.from {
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

// propose cuts each document into chunks that fit.
//
// The documents of a feature describe the same work several times over, so
// chunks that each fit could still add up to one piece of work that does not.
// The document that lists the work is therefore cut finely enough for the whole
// estimate, and the others are background reading.
func (o *outline) propose(whole Verdict) []draft {
	lead := o.leadDocument(whole)
	var drafts []draft
	for d := range o.docs {
		atLeast := 1
		if d == lead && len(o.docs) > 1 {
			atLeast = o.fewestChunks(whole)
		}
		for _, s := range o.cutToFit(&o.docs[d], atLeast) {
			drafts = append(drafts, draft{spans: []span{s}, background: d != lead})
		}
	}
	return drafts
}

// fewestChunks is how many pieces of work a feature's estimate calls for.
func (o *outline) fewestChunks(whole Verdict) int {
	return 1 + whole.ContextTokens/max(Thresholds(o.cfg.Spec).Yellow, 1)
}

// leadDocument is one that is over the read limit, since that must be cut in any
// case; or else the task list, the plan, or the longest. A stub, which cannot be
// cut at all, does not lead a feature that needs cutting.
func (o *outline) leadDocument(whole Verdict) int {
	rank := func(doc *document) int {
		switch {
		case o.readLimit(o.tokens(o.tally(doc.blocks))) == OverLimit:
			return math.MaxInt8
		case o.fewestChunks(whole) > 1 && !o.canCut(doc.blocks):
			return -1
		}
		return workRank(doc.path)
	}
	lead, best := 0, math.MinInt8
	for d := range o.docs {
		if r := rank(&o.docs[d]); cmp.Or(r-best, len(o.docs[d].text)-len(o.docs[lead].text)) > 0 {
			lead, best = d, r
		}
	}
	return lead
}

func (o *outline) cutToFit(doc *document, atLeast int) []span {
	c, header := o.cutList(doc), headerTally()
	fits := func(from, to int) bool {
		v := o.verdict(o.tally(c.span(from, to)).plus(header))
		return v.Status == Green && o.readLimit(v.SpecTokens) == WithinLimit
	}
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
	return c.spans(starts)
}

// headerTally is what the verdict header adds to a chunk's file.
func headerTally() tally {
	line := Verdict{Status: Green, ContextTokens: 10_000}.Header() + "\n"
	return measure(&markdown.Block{}, line, tokens.Count(line))
}
