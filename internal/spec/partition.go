package spec

import (
	"math"
	"slices"
)

// A Piece is something that must stay whole, in a sequence that is to be cut.
type Piece struct {
	Weight float64
	// Seam is the cost of a cut just before the piece. 0 is a natural break, and
	// 1 is worth avoiding at the price of parts a quarter off their even size.
	Seam float64
}

// Partition cuts pieces into n runs of similar weight at cheap seams, and
// returns the index at which each run starts. With fewer than n pieces, each is
// a run.
func Partition(pieces []Piece, n int) []int {
	if len(pieces) == 0 {
		return nil
	}
	sums := runningWeights(pieces)
	var starts []int
	var bisect func(from, to, n int)
	bisect = func(from, to, n int) {
		if n <= 1 {
			starts = append(starts, from)
			return
		}
		left := n / 2
		even := max((sums[to]-sums[from])/float64(n), math.SmallestNonzeroFloat32)
		best, least := from+left, math.Inf(1)
		for cut := from + left; cut <= to-(n-left); cut++ {
			off := 4 * ((sums[cut]-sums[from])/even - float64(left))
			if cost := pieces[cut].Seam + off*off; cost < least {
				best, least = cut, cost
			}
		}
		bisect(from, best, left)
		bisect(best, to, n-left)
	}
	bisect(0, len(pieces), min(n, len(pieces)))
	return starts
}

// maxRun is how many pieces a run of partitionToFit may have, which keeps its
// time linear. Real chunks have a few hundred at most.
const maxRun = 2000

// partitionToFit cuts pieces into runs that each fit, or are a single piece. It
// minimises the sum of the seams, one for each run, and a little for uneven
// sizes, so that it prefers few runs and leaves no scrap at the end.
func partitionToFit(pieces []Piece, fits func(from, to int) bool) []int {
	if fits(0, len(pieces)) {
		return []int{0}
	}
	sums := runningWeights(pieces)
	perWeight := float64(greedyRuns(len(pieces), fits)) / max(sums[len(pieces)], 1)

	// The cheapest way to cut pieces[:to] costs cost[to], and its last run
	// starts at start[to]. A start that was once too early is not tried again.
	cost, start := make([]float64, len(pieces)+1), make([]int, len(pieces)+1)
	earliest := 0
	for to := 1; to <= len(pieces); to++ {
		for earliest = max(earliest, to-maxRun); ; earliest = start[to] + 1 {
			cost[to] = math.Inf(1)
			for from := earliest; from < to; from++ {
				off := (sums[to]-sums[from])*perWeight - 1
				if c := cost[from] + 1 + pieces[from].Seam + off*off/2; c < cost[to] {
					cost[to], start[to] = c, from
				}
			}
			if start[to] == to-1 || fits(start[to], to) {
				break
			}
		}
	}

	var starts []int
	for to := len(pieces); to > 0; to = start[to] {
		starts = append(starts, start[to])
	}
	slices.Reverse(starts)
	return starts
}

// greedyRuns is how many runs there are if each takes all that fits.
func greedyRuns(pieces int, fits func(from, to int) bool) int {
	runs := 1
	for from, next := 0, 1; next < pieces; next++ {
		if !fits(from, next+1) {
			from = next
			runs++
		}
	}
	return runs
}

func runningWeights(pieces []Piece) []float64 {
	sums := make([]float64, len(pieces)+1)
	for i, p := range pieces {
		sums[i+1] = sums[i] + p.Weight
	}
	return sums
}
