package pack

import (
	"cmp"
	"slices"
)

const (
	// shortItem is the size, in tokens, up to which an item is kept whole or not at all.
	shortItem = 300
	// recencyWeight makes the newest comment, which "fix this" is often about, rank
	// like one that is half as relevant as the best.
	recencyWeight = 0.5
)

// leastAllowance is the least room in which part of an item says anything.
var leastAllowance = size{tokens: 50, chars: 200, bytes: 200}

// priority orders the claims on the room.
func (e *entry) priority() float64 {
	priority := e.relevance + recencyWeight*e.recency
	if e.Kind == Subject || e.Kind == Diff {
		priority += 2
	}
	if e.named {
		priority += 2
	}
	if e.passed {
		priority += 4
	}
	return priority
}

// allot shares the room among the live entries, and returns them by priority. Each in turn
// may take half of what is left, so that one huge item does not crowd out the rest;
// what is over at the end goes back to those that were held short.
func (p *packer) allot() []*entry {
	entries := p.live()
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(b.priority(), a.priority()) })
	if p.allotted {
		return entries
	}
	p.allotted = true
	left, allFit := p.room(true), p.fits()
	for i, e := range entries {
		half := left.percent(50)
		switch {
		case allFit, e.size.within(half), e.size.within(left) && (e.passed || e.isIndivisible()):
			e.allowance = e.size
		case i > 0 && e.isIndivisible(), !leastAllowance.within(left):
			e.allowance = size{}
		case leastAllowance.within(half):
			e.allowance = e.size.atMost(half)
		default:
			e.allowance = e.size.atMost(left)
		}
		left = left.minus(e.allowance)
	}
	for _, e := range entries {
		if e.isTooLarge() {
			more := e.size.minus(e.allowance).atMost(left)
			e.allowance, left = e.allowance.plus(more), left.minus(more)
		}
	}
	return entries
}

// isIndivisible reports whether a part of the entry would be worth less than another entry in its place.
func (e *entry) isIndivisible() bool { return e.size.tokens <= shortItem || e.action == Retrieved }

// isTooLarge reports whether the entry has been allotted room for only a part of it.
func (e *entry) isTooLarge() bool { return e.allowance != size{} && !e.size.within(e.allowance) }

// cut brings every entry within its allowance.
func (p *packer) cut() {
	reason := "no room: newer items came first"
	if p.ranked {
		reason = "no room: more relevant or newer items came first"
	}
	for _, e := range p.allot() {
		if e.isTooLarge() {
			e.shorten(Cut, e.Text, passage.endsFirst, "kept its start and its end")
		}
		if !e.size.within(e.allowance) {
			e.drop(reason)
		}
	}
}

// shorten keeps as many of the text's units as the allowance holds, in the given
// order of preference. It changes nothing if not even one fits.
func (e *entry) shorten(action Action, text string, preference func(passage) []int, reason string) {
	fits := func(text string) bool { return e.allowance.holds(e.block(action, text)) }
	for _, most := range [...]int{maxUnit, smallUnit} {
		units := inUnits(text, most)
		if excerpt := units.excerpt(preference(units), fits); excerpt != "" {
			e.change(action, excerpt, reason)
			return
		}
	}
}
