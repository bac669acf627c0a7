package tokens

import (
	"math"
	"slices"
)

// maxPiece bounds the memory that one unbroken run can take. A longer run is counted
// in parts, which may differ from the exact count by a token or two per part.
const maxPiece = 64 << 10

// noPair marks a position whose token cannot be joined to the next one.
const noPair = math.MaxUint64

// A merger does byte-pair encoding: starting from single bytes, it keeps joining the
// two neighbours that make the token of lowest rank. Its slices are reused between pieces.
type merger struct {
	ranks map[string]uint32
	piece string
	// next and previous link the offsets at which tokens start.
	next, previous []int
	// best is a tournament tree. Leaf len(piece)+i holds the rank of the pair that starts
	// at offset i in its upper half and i in its lower, so the root is the next pair to join.
	best []uint64
}

// count returns the number of tokens in one piece.
func (m *merger) count(piece string) int {
	total := 0
	for ; len(piece) > maxPiece; piece = piece[maxPiece:] {
		total += m.merge(piece[:maxPiece])
	}
	if _, whole := m.ranks[piece]; whole {
		return total + 1
	}
	return total + m.merge(piece)
}

func (m *merger) merge(piece string) int {
	m.reset(piece)
	tokens := len(piece)
	for ; m.best[1] != noPair; tokens-- {
		left := int(m.best[1] & math.MaxUint32)
		right := m.next[left]
		m.next[left] = m.next[right]
		m.previous[m.next[left]] = left
		m.set(right, noPair)
		m.set(left, m.pair(left))
		if before := m.previous[left]; before >= 0 {
			m.set(before, m.pair(before))
		}
	}
	return tokens
}

func (m *merger) reset(piece string) {
	n := len(piece)
	m.piece = piece
	m.next = slices.Grow(m.next[:0], n+1)[:n+1]
	m.previous = slices.Grow(m.previous[:0], n+1)[:n+1]
	m.best = slices.Grow(m.best[:0], 2*n)[:2*n]
	for i := range n + 1 {
		m.next[i], m.previous[i] = i+1, i-1
	}
	for i := range n {
		m.best[n+i] = m.pair(i)
	}
	for i := n - 1; i > 0; i-- {
		m.best[i] = min(m.best[2*i], m.best[2*i+1])
	}
}

// pair returns the leaf value for joining the token at offset to the one after it.
func (m *merger) pair(offset int) uint64 {
	right := m.next[offset]
	if right == len(m.piece) {
		return noPair
	}
	rank, ok := m.ranks[m.piece[offset:m.next[right]]]
	if !ok {
		return noPair
	}
	return uint64(rank)<<32 | uint64(offset) // An offset is never negative.
}

func (m *merger) set(offset int, value uint64) {
	i := len(m.piece) + offset
	m.best[i] = value
	for i /= 2; i > 0; i /= 2 {
		m.best[i] = min(m.best[2*i], m.best[2*i+1])
	}
}
