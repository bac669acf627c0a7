package pack

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// The usual constants of BM25: how soon a repeated term stops counting, and how much
// a long document is marked down.
const (
	saturation    = 1.2
	lengthPenalty = 0.75
)

// backgroundWeight is how many of the task's terms all of the subject's terms are worth.
// They give "fix this" something to go by, without drowning a task that is specific.
const backgroundWeight = 5

// A query is the weighted terms that material is ranked against.
type query struct {
	ids     map[string]int
	weights []float64
}

func newQuery(in Input) *query {
	q := &query{ids: map[string]int{}}
	q.add(in.Task)
	own := len(q.weights)
	for _, item := range in.Items {
		if item.Kind == Subject {
			q.add(item.Title + "\n" + item.Text)
		}
	}
	background := q.weights[own:]
	for i := range background {
		background[i] = min(0.5, backgroundWeight/float64(len(background)))
	}
	return q
}

func (q *query) add(s string) {
	for term := range terms(s) {
		if _, known := q.ids[string(term)]; !known && !stopWords()[string(term)] {
			q.ids[string(term)] = len(q.weights)
			q.weights = append(q.weights, 1)
		}
	}
}

var stopWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for term := range terms(`about above after all also an and any are as at be been but by can claude could did do does for from
		had has have how if in into is it its just me my no not of on or our please scopefit should so some than that the their them then
		there these they this those to too up us was we were what when where which while who why will with would you your`) {
		words[string(term)] = true
	}
	return words
})

// An index scores documents against one query by BM25. It keeps only each document's
// length and its counts of the query's terms, so it stays small for a whole checkout.
type index struct {
	query     *query
	documents []document
	holders   []int // For each term, how many documents hold it.
	length    int
	counts    []int32 // Scratch space for add, zero between calls.
}

type document struct {
	length int
	hits   []hit
}

type hit struct{ term, count int32 }

func newIndex(q *query) *index {
	return &index{query: q, holders: make([]int, len(q.weights)), counts: make([]int32, len(q.weights))}
}

// add indexes one document, given in parts.
func (x *index) add(parts ...string) {
	var d document
	for _, part := range parts {
		for term := range terms(part) {
			d.length++
			if id, wanted := x.query.ids[string(term)]; wanted {
				if x.counts[id]++; x.counts[id] == 1 {
					d.hits = append(d.hits, hit{term: int32(id)})
				}
			}
		}
	}
	for i, h := range d.hits {
		d.hits[i].count, x.counts[h.term] = x.counts[h.term], 0
		x.holders[h.term]++
	}
	x.documents = append(x.documents, d)
	x.length += d.length
}

// relevance returns each document's score as a share of the best one.
func (x *index) relevance() []float64 {
	n := float64(len(x.documents))
	scores := make([]float64, len(x.documents))
	for i, d := range x.documents {
		norm := saturation * (1 - lengthPenalty + lengthPenalty*float64(d.length)*n/float64(x.length))
		for _, h := range d.hits {
			holders, count := float64(x.holders[h.term]), float64(h.count)
			rarity := math.Log(1 + (n-holders+0.5)/(holders+0.5))
			scores[i] += x.query.weights[h.term] * rarity * count / (count + norm)
		}
	}
	if best := slices.Max(append(scores, 0)); best > 0 {
		for i := range scores {
			scores[i] /= best
		}
	}
	return scores
}

// bestFirst returns the indexes of scores, from the highest score down; ties keep their order.
func bestFirst(scores []float64) []int {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return order
}
