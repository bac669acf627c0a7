// Package slice proposes how to cut an oversized issue into sub-issues, along the lines its author drew.
//
// The body is read as an outline (outline.go), whose headings are classed by their words (words.go).
// The first of several structures that the outline shows gives the units of work (structures.go),
// unless they turn out to be something else, such as criteria (judge.go). The partitioner
// that chunks specs groups those into a few slices, which are then named and ordered.
// An issue with no such structure is cut by an agent, whose answer [FromBreakdown] reads.
// [CreateIssues] turns a proposal into sub-issues on GitHub.
package slice

import (
	"math"
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/spec"
)

// A Slice is one proposed sub-issue. Every task-list item of the issue is in the Work of
// exactly one slice, or else in the Conditions of all.
type Slice struct {
	Title     string `json:"title"`   // of the sub-issue; plain text, made of the author's words
	Summary   string `json:"summary"` // likewise: its name within the issue, or else its items
	Items     int    `json:"items"`   // open list items; 0 for a section of prose
	MaxTurns  int    `json:"max_turns"`
	Oversize  bool   `json:"oversize"`
	DependsOn []int  `json:"depends_on"` // earlier slices, counted from 1

	// The rest is Markdown from the issue.
	Work       string `json:"-"`
	Conditions string `json:"-"` // criteria and check boxes that concern the issue as a whole; the same in all
	Context    string `json:"-"` // what else belongs to no slice; likewise
}

// Propose cuts an issue into between two and cfg.Slices.Max slices, in the order in which to do
// them. It returns none if the issue has no structure to cut along. Each slice is sized as a
// request of its own in the issue's repository. If it names a spec that is too big, the slices are that spec's chunks.
func Propose(issue sizing.Request, cfg config.Config) []Slice {
	if len(issue.Spec.Chunks) > 1 {
		return ofChunks(issue, cfg)
	}
	root := parseOutline(issue.Body)
	work := findWork(root)
	if work.units == nil {
		return nil
	}
	parts := partition(work, cfg.Slices)
	context, conditions := remainder(root, work.units)
	dependencies := order(parts, work.sequential)

	proposal := make([]Slice, len(parts))
	for i, part := range parts {
		s := Slice{Work: render(part), Conditions: conditions, Context: context, DependsOn: dependencies[i]}
		s.Title, s.Summary = describe(issue.Title, parts, i)
		for _, u := range part {
			if !u.remark {
				s.Items += u.openItems()
			}
		}
		size := s.size(issue, cfg)
		s.MaxTurns, s.Oversize = size.MaxTurns, size.Oversize
		proposal[i] = s
	}
	return proposal
}

// What a cut costs; see [spec.Piece].
const (
	betweenGroups = 0
	betweenItems  = 8 // so high that uneven slices are preferred to a group cut in two
)

// partition groups the units into slices. Finished units ride along with an open neighbour, so that no slice lacks work.
func partition(w work, cfg config.Slices) [][]unit {
	var pieces []spec.Piece
	var first []int // of each piece, its first unit
	groups, previous := 0, -1
	for i, u := range w.units {
		if u.weight() == 0 {
			continue
		}
		piece := spec.Piece{Weight: u.weight(), Seam: betweenItems}
		start := i
		if previous < 0 || u.group != w.units[previous].group {
			piece.Seam = betweenGroups
			groups++
			for start > previous+1 && (previous < 0 || w.units[start-1].group == u.group) {
				start--
			}
		}
		pieces, first, previous = append(pieces, piece), append(first, start), i
	}

	starts := natural(pieces, groups, cfg)
	if starts == nil {
		starts = spec.Partition(pieces, sliceCount(pieces, cfg))
	}
	parts := make([][]unit, len(starts))
	end := len(w.units)
	for i, start := range slices.Backward(starts) {
		parts[i], end = w.units[first[start]:end], first[start]
	}
	return parts
}

// natural cuts at every group, and then within the groups that are twice too long, while there are
// slices to spare. It gives nil if the author made one group, or too many.
func natural(pieces []spec.Piece, groups int, cfg config.Slices) (starts []int) {
	if groups < 2 || groups > cfg.Max {
		return nil
	}
	spare := cfg.Max - groups
	for from, to := 0, 1; to <= len(pieces); to++ {
		if to < len(pieces) && pieces[to].Seam != betweenGroups {
			continue
		}
		within := spec.Partition(pieces[from:to], min(1+spare, max(1, int(weight(pieces[from:to]))/cfg.Items)))
		for _, start := range within {
			starts = append(starts, from+start)
		}
		spare -= len(within) - 1
		from = to
	}
	return starts
}

func sliceCount(pieces []spec.Piece, cfg config.Slices) int {
	const few = 3 // If so few pieces are too much for one run, each is big.
	if len(pieces) <= few {
		return min(len(pieces), cfg.Max)
	}
	return min(max(2, int(math.Round(weight(pieces)/float64(cfg.Items)))), cfg.Max)
}

func weight(pieces []spec.Piece) (total float64) {
	for _, piece := range pieces {
		total += piece.Weight
	}
	return total
}
