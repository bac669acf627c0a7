package spec

import (
	"iter"
	"slices"
)

// A span is the blocks from one index up to, and not including, another.
type span struct{ from, to int }

// blocksOf yields the indexes in some spans.
func blocksOf(spans ...span) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, s := range spans {
			for i := s.from; i < s.to; i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
}

func byStart(a, b span) int { return a.from - b.from }

// without returns what is left of spans when others are taken out. Both are in order.
func without(spans, others []span) []span {
	var left []span
	for _, s := range spans {
		for _, other := range others {
			if other.to <= s.from || other.from >= s.to {
				continue
			}
			if other.from > s.from {
				left = append(left, span{s.from, other.from})
			}
			s.from = min(other.to, s.to)
		}
		if s.from < s.to {
			left = append(left, s)
		}
	}
	return left
}

// joined sorts spans, and makes one of those that touch within a document.
func (o *outline) joined(spans []span) []span {
	var all []span
	for _, s := range slices.SortedFunc(slices.Values(spans), byStart) {
		if n := len(all) - 1; n >= 0 && all[n].to >= s.from && o.docOf(all[n].from) == o.docOf(s.from) {
			all[n].to = max(all[n].to, s.to)
		} else {
			all = append(all, s)
		}
	}
	return all
}
