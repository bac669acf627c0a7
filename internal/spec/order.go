package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A schedule is what a task list says of its own order. Its keys are labels such
// as "story 2", "phase 3" and "task 12".
type schedule struct {
	needs  map[string][]string
	free   map[string]bool    // needs no other of its kind than those it names
	beside map[[2]string]bool // may run side by side
}

// everyStory is the label that a statement about all the stories has.
const everyStory = "story"

// A part is a story, a phase or a task section: what a plan speaks of when it gives the order.
type part struct {
	heading  int
	own      []string // the labels in its heading
	labels   []string // those, the labels of the headings over it, and the ids of its tasks
	isStory  bool
	verifies bool
}

// taskOrder keeps the author's order, which is that of the work, except where
// the plan calls parts independent or says that one needs a later one.
func (w *work) taskOrder(chunks []draft) [][]int {
	const lookBack = 64 // bounds the pairs that are compared
	s, parts := w.readSchedule(), make([][]part, len(chunks))
	needs := make([][]int, len(chunks))
	for c, d := range chunks {
		parts[c] = w.partsOf(d)
		for e := max(0, c-lookBack); e < c; e++ {
			switch {
			case anyPair(parts[e], parts[c], s.waitsFor) && !anyPair(parts[c], parts[e], s.waitsFor) && !anyPair(parts[c], parts[e], mustFollow):
				needs[e] = append(needs[e], c)
			case e == c-lookBack, anyPair(parts[c], parts[e], s.follows):
				needs[c] = append(needs[c], e)
			}
		}
	}
	return needs
}

func anyPair(ps, qs []part, is func(p, q part) bool) bool {
	return slices.ContainsFunc(ps, func(p part) bool {
		return slices.ContainsFunc(qs, func(q part) bool { return is(p, q) })
	})
}

// mustFollow holds whatever the plan seems to say of p and the earlier q.
func mustFollow(p, q part) bool { return p.heading == q.heading || p.verifies }

// waitsFor reports whether the plan says that p needs q.
func (s schedule) waitsFor(p, q part) bool {
	return slices.ContainsFunc(p.labels, func(label string) bool {
		return slices.ContainsFunc(s.needs[label], func(need string) bool { return slices.Contains(q.labels, need) && !slices.Contains(p.labels, need) })
	})
}

// follows reports whether p has to wait for the earlier q.
func (s schedule) follows(p, q part) bool {
	if mustFollow(p, q) || s.waitsFor(p, q) || s.waitsFor(q, p) {
		return true
	}
	for _, a := range p.own {
		if slices.ContainsFunc(q.own, func(b string) bool { return s.beside[[2]string{a, b}] }) {
			return false
		}
	}
	return !s.isFree(p) || !s.isFree(q) && (!p.isStory || !q.isStory)
}

func (s schedule) isFree(p part) bool {
	return p.isStory && s.free[everyStory] || slices.ContainsFunc(p.own, func(label string) bool { return s.free[label] })
}

func (w *work) partsOf(d draft) []part {
	var parts []part
	for _, s := range d.spans {
		for _, t := range tasksIn(w.open, s) {
			if p := w.partAt(t.from); len(parts) == 0 || parts[len(parts)-1].heading != p.heading {
				parts = append(parts, p)
			}
			last := &parts[len(parts)-1]
			last.labels = append(last.labels, w.taskID(t.from)...)
		}
	}
	return parts
}

// taskID is the label of a box that starts like "T012".
func (w *work) taskID(i int) []string {
	first, _, _ := strings.Cut(w.blocks[i].title, " ")
	return labelsIn(first)
}

// partAt is the outermost story over block i, or else the nearest labelled heading.
func (o *outline) partAt(i int) part {
	p := part{heading: -1}
	for h := range o.headingsOver(i) {
		title := o.blocks[h].title
		if o.blocks[h].level < o.docOf(h).level {
			break
		}
		labels := labelsIn(title)
		isStory := slices.ContainsFunc(labels, func(label string) bool { return strings.HasPrefix(label, everyStory) })
		if p.labels = append(p.labels, labels...); isStory || len(p.own) == 0 {
			p.heading, p.own, p.isStory, p.verifies = h, labels, isStory, !isStory && verifyingTitle().MatchString(title)
		}
	}
	return p
}

var (
	verifyingTitle = text.Pattern(`(?i)\b(verif\w+|validat(e|ion)|polish|final\w*|testing|(integration|e2e|end-to-end|acceptance) tests?|qa|documentation|release)\b`)

	labelPattern  = text.Pattern(`\b(us|stor(?:y|ies)|phases?|tasks?|units?|requirements?|t|u)[ :*-]{0,3}(\d+(?:\.\d+)*(?:(?: ?[,/&+–-] ?|,? and )(?:us|t|u)?\d+(?:\.\d+)*)*)\b`)
	numberPattern = text.Pattern(`([–-] ?\D{0,2})?(\d+(?:\.\d+)*)`)

	clauseEnd   = text.Pattern(`[;\n]|\. | [-–—] | but `)
	needWord    = text.Pattern(`\b(depends?|dependent|dependenc(y|ies)\W*:|prerequisites?|after|requires?|builds? (up)?on|extends?|blocked by|needs?|(re)?uses|integrates)`)
	freeWord    = text.Pattern(`\b(independent|parallel|concurrent|side by side|any order|no (\w+ )?dependenc|(not|n't) (depend|require|need)|none\b)`)
	notFree     = text.Pattern(`(\bnot|n't|never|cannot|\bno) (\w+ ){0,3}(independent|parallel|concurrent)`)
	allStories  = text.Pattern(`(^\W*|, )((all|most|the|user) )*stories\b`)
	allEarlier  = text.Pattern(`\b(all|every\w*|previous|prior|preceding|above)\b`)
	theBasework = text.Pattern(`\b(foundation|setup)`)
)

// labelsIn finds the labels in "US1-US3" or "Tasks 2 and 4".
func labelsIn(s string) []string {
	const longestRange = 50
	var labels []string
	for _, m := range labelPattern().FindAllStringSubmatch(strings.ToLower(strings.ReplaceAll(s, "_", " ")), -1) {
		noun := map[byte]string{'s': everyStory, 'p': "phase", 't': "task", 'u': "task", 'r': "requirement"}[m[1][0]]
		if m[1] == "us" {
			noun = everyStory
		}
		previous := 0
		for _, number := range numberPattern().FindAllStringSubmatch(m[2], -1) {
			n, _ := strconv.Atoi(number[2])
			for between := previous + 1; number[1] != "" && between < n && n-previous < longestRange; between++ {
				labels = append(labels, fmt.Sprint(noun, " ", between))
			}
			labels, previous = append(labels, noun+" "+strings.TrimLeft(number[2], "0")), n
		}
	}
	return labels
}

func (w *work) readSchedule() schedule {
	s := schedule{map[string][]string{}, map[string]bool{}, map[[2]string]bool{}}
	for d := range w.docs {
		if !w.holdsTask(w.docs[d].blocks) {
			continue
		}
		for i := range blocksOf(w.docs[d].blocks) {
			if b := &w.blocks[i]; b.kind != markdown.CodeBlock && b.kind != markdown.Table && !w.isHeading(i) {
				w.readStatement(s, i)
			}
		}
	}
	return s
}

// readStatement reads a line such as "US3: depends on US1; independent of US2".
func (w *work) readStatement(s schedule, i int) {
	const longest = 1000
	line := strings.ToLower(w.blocks[i].source[:min(len(w.blocks[i].source), longest)])
	keyword := slices.Concat(needWord().FindStringIndex(line), freeWord().FindStringIndex(line))
	if keyword == nil {
		return
	}
	opening := line[:slices.Min(keyword)]
	subject := labelsIn(opening)
	// Within a task, only a line such as "Depends on: Task 1" gives all that its part needs.
	inTask := w.holdsTask(span{i, i + 1}) && (w.blocks[i].box != markdown.NoTask || w.blocks[i].continues || len(subject) == 0)
	complete := !inTask || strings.Trim(opening, "-*_> ") == "" && strings.Contains(line, ":")
	if inTask || len(subject) == 0 {
		subject = w.partAt(i).own
	} else if before, _, found := strings.Cut(opening, ":"); found {
		subject = labelsIn(before)
	}

	for _, clause := range clauseEnd().Split(line, -1) {
		need, free := needWord().FindStringIndex(clause), freeWord().FindStringIndex(clause)
		if need != nil && (free == nil || need[0] < free[0] || need[0] >= free[1]) {
			stated := clause[need[0]:]
			if free != nil && free[0] > need[0] {
				stated = clause[need[0]:free[0]]
			}
			needed := labelsIn(stated)
			for _, label := range subject {
				s.needs[label] = append(s.needs[label], needed...)
				s.free[label] = s.free[label] || complete && !allEarlier().MatchString(stated) &&
					(slices.ContainsFunc(needed, func(n string) bool { return inTask || !isTaskLabel(n) || isTaskLabel(label) }) || theBasework().MatchString(stated))
			}
		}
		if free != nil && complete && !notFree().MatchString(clause) {
			if need != nil && need[0] >= free[1] {
				clause = clause[:need[0]]
			}
			s.readFreedom(subject, clause, clause[free[0]:], inTask)
		}
	}
}

// readFreedom notes what a clause calls independent. claim is its end, from the word that says so.
func (s schedule) readFreedom(subject []string, clause, claim string, inTask bool) {
	others, before := labelsIn(claim), strings.TrimSuffix(clause, claim)
	together := strings.HasPrefix(claim, "parallel") || strings.HasPrefix(claim, "concurrent")
	switch named := labelsIn(before[strings.LastIndexByte(before, ':')+1:]); {
	case len(others) > 0:
		s.pair(subject, others)
	case len(named) > 1:
		s.pair(named, named)
	case allStories().MatchString(before):
		s.free[everyStory] = true
	case together, strings.HasPrefix(claim, "independent test"), inTask && strings.HasPrefix(claim, "independent"):
		// These speak of the tasks within the part, or of how to test it.
	default:
		for _, label := range subject {
			s.free[label] = true
		}
	}
}

func (s schedule) pair(some, others []string) {
	for _, a := range some {
		for _, b := range others {
			s.beside[[2]string{a, b}], s.beside[[2]string{b, a}] = true, true
		}
	}
}

func isTaskLabel(label string) bool { return strings.HasPrefix(label, "task") }
