package spec

import (
	"slices"
	"strings"
)

// A graph says which chunks must be done before which. It has no cycle, since
// a chunk needs only chunks that come before it in order.
type graph struct {
	order []int
	needs [][]int
}

// dependencies orders the chunks of a task list by [work.taskOrder], and others by what they name.
func (w *work) dependencies(chunks []draft) graph {
	if len(w.open) == 0 || len(chunks) < 2 {
		return w.textDependencies(chunks)
	}
	g := graph{needs: oneAfterAnother(len(chunks))}
	if w.isSearched() {
		g.needs = w.taskOrder(chunks)
	}
	position := g.sort()
	for c := range g.needs {
		g.needs[c] = slices.DeleteFunc(g.needs[c], func(need int) bool { return position[need] >= position[c] })
	}
	g.dropImplied(position)
	return g
}

func oneAfterAnother(chunks int) [][]int {
	needs := make([][]int, chunks)
	for c := 1; c < chunks; c++ {
		needs[c] = []int{c - 1}
	}
	return needs
}

// textDependencies lets what the spec states decide the order, and otherwise keeps
// the author's. Within that order, a chunk needs:
//
//   - the sections that it says it depends on;
//   - the chunk that does most with each entity that it names;
//   - the last chunk to name each file that it names, as both may edit it;
//   - the chunk that opens the main section within which it starts;
//   - the chunk before, if it carries on a section or starts a further phase;
//   - every chunk before, if its title says that it verifies.
func (o *outline) textDependencies(work []draft) graph {
	g := graph{needs: o.statedDependencies(work)}
	position := g.sort()

	openers := o.sectionOpeners(work)
	type home struct{ chunk, weight int }
	homes := make([]home, len(o.entities))
	verified := 0 // the place of the last chunk that waits for all before it
	for at, c := range g.order {
		weights := map[int]int{}
		for i := range blocksOf(work[c].spans...) {
			for _, m := range o.blocks[i].mentions {
				weights[m.entity] += m.weight
			}
		}
		for id, weight := range weights {
			if homes[id].weight > 0 {
				g.needs[c] = append(g.needs[c], homes[id].chunk)
			}
			if weight > homes[id].weight || o.entities[id].isFile {
				homes[id] = home{c, weight}
			}
		}
		g.needs[c] = append(g.needs[c], openers[c])
		if c > 0 && o.carriesOn(work[c].spans[0].from) {
			g.needs[c] = append(g.needs[c], c-1)
		}
		if verifyingTitle().MatchString(o.textTitle(work[c])) {
			g.needs[c], verified = append(g.needs[c], g.order[verified:at]...), at
		}
		g.needs[c] = slices.DeleteFunc(g.needs[c], func(need int) bool { return position[need] >= at })
	}
	g.dropImplied(position)
	return g
}

// sectionOpeners gives, for each chunk, the chunk that holds the heading of the
// main section in which it starts. That is often the chunk itself.
func (o *outline) sectionOpeners(work []draft) []int {
	chunkOf := make([]int, len(o.blocks))
	for c, d := range work {
		for i := range blocksOf(d.spans...) {
			chunkOf[i] = c
		}
	}
	for i := range chunkOf {
		if !o.opensSection(i) {
			chunkOf[i] = chunkOf[i-1]
		}
	}
	openers := make([]int, len(work))
	for c, d := range work {
		openers[c] = chunkOf[d.spans[0].from]
	}
	return openers
}

func (o *outline) statedDependencies(work []draft) [][]int {
	const ambiguous = -1
	chunkOf := map[string]int{}
	for c, d := range work {
		for i := range blocksOf(d.spans...) {
			if !o.isHeading(i) {
				continue
			}
			for _, name := range headingNames(o.blocks[i].title) {
				if other, seen := chunkOf[name]; seen && other != c {
					chunkOf[name] = ambiguous
				} else {
					chunkOf[name] = c
				}
			}
		}
	}
	needs := make([][]int, len(work))
	for c, d := range work {
		for i := range blocksOf(d.spans...) {
			if len(o.blocks[i].needs) == 0 || !o.speaksForItself(i) {
				continue
			}
			for _, phrase := range o.blocks[i].needs {
				if need, ok := chunkOf[phrase]; ok && need != ambiguous {
					needs[c] = append(needs[c], need)
				}
			}
		}
	}
	return needs
}

// speaksForItself is false for the text under a document's title, and for a
// line such as "Phase 3 depends on Phase 2": both speak of other sections.
func (o *outline) speaksForItself(i int) bool {
	b := &o.blocks[i]
	if b.heading < 0 || o.blocks[b.heading].level < o.docs[b.doc].level {
		return false
	}
	words := splitWords(strings.ToLower(firstLines(b.source, 1)))
	return len(words) < 2 || !isLabel(words[0], words[1]) || o.isHeading(i)
}

// headingNames gives the ways in which prose refers to a heading such as
// "Phase 2: Storage", namely "phase 2" and "storage".
func headingNames(title string) []string {
	words := splitWords(strings.TrimLeft(strings.ToLower(title), "0123456789.) "))
	var names []string
	if len(words) >= 2 && isLabel(words[0], words[1]) {
		names, words = []string{words[0] + " " + words[1]}, words[2:]
	}
	if len(words) > 0 {
		names = append(names, strings.Join(words, " "))
	}
	return names
}

// carriesOn reports whether block i is in the middle of a section, or opens one
// whose name says that it comes in sequence.
func (o *outline) carriesOn(i int) bool {
	if !o.isHeading(i) {
		return true
	}
	words := splitWords(strings.ToLower(o.blocks[i].title))
	return len(words) >= 2 && isLabel(words[0], words[1]) && slices.Contains([]string{"phase", "stage", "milestone", "step"}, words[0])
}

// sort puts each chunk after those it needs, and returns the position of each.
// Chunks that need each other stay in the author's order.
func (g *graph) sort() []int {
	waiting := make([]int, len(g.needs))
	neededBy := make([][]int, len(g.needs))
	for c, needs := range g.needs {
		for _, need := range needs {
			if need != c {
				waiting[c]++
				neededBy[need] = append(neededBy[need], c)
			}
		}
	}
	position := slices.Repeat([]int{-1}, len(g.needs))
	var place func(c, upTo int)
	place = func(c, upTo int) {
		position[c], g.order = len(g.order), append(g.order, c)
		for _, next := range neededBy[c] {
			if waiting[next]--; waiting[next] == 0 && next < upTo && position[next] < 0 {
				place(next, upTo)
			}
		}
	}
	for c := range g.needs {
		if waiting[c] == 0 && position[c] < 0 {
			place(c, c)
		}
	}
	for c := range g.needs { // what is left is in a cycle, or waits for one
		if position[c] < 0 {
			place(c, c)
		}
	}
	return position
}

// dropImplied removes a need that follows from another. It looks back over 64
// chunks, which keeps it linear; an implied need that stays does no harm.
func (g *graph) dropImplied(position []int) {
	before := make([]uint64, len(g.needs)) // bit n: needs the chunk n+1 places back, directly or not
	for at, c := range g.order {
		slices.Sort(g.needs[c])
		g.needs[c] = slices.Compact(g.needs[c])
		var direct, implied uint64
		for _, need := range g.needs[c] {
			back := at - position[need]
			direct, implied = direct|1<<(back-1), implied|before[need]<<back
		}
		g.needs[c] = slices.DeleteFunc(g.needs[c], func(need int) bool { return implied&(1<<(at-position[need]-1)) != 0 })
		before[c] = direct | implied
	}
}

// stages puts each chunk in the first stage after all that it needs.
func (g *graph) stages() [][]int {
	var stages [][]int
	stageOf := make([]int, len(g.needs))
	for _, c := range g.order {
		for _, need := range g.needs[c] {
			stageOf[c] = max(stageOf[c], stageOf[need]+1)
		}
		if stageOf[c] == len(stages) {
			stages = append(stages, nil)
		}
		stages[stageOf[c]] = append(stages[stageOf[c]], c)
	}
	return stages
}
