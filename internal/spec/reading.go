package spec

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A Passage is some lines outside a chunk that its agent needs.
type Passage struct {
	Path  string `json:"path"`
	Title string `json:"title"`
	Lines
	Tokens int `json:"tokens"`
	// Copied says that the chunk's file repeats the lines.
	Copied bool `json:"copied,omitempty"`

	blocks span
}

var (
	rulesTitle = text.Pattern(`(?i)\b(constraints?|conventions?|(global|general|ground|project|hard|key|coding) rules|^rules|principles|guidelines|guardrails|invariants|standards|` +
		`non-goals|out of scope|technical (context|assumptions)|tech(nology)? stack|non-?functional|development approach|testing strategy|validation commands|within each|^(dev )?notes)\b`)
	overviewTitle = text.Pattern(`(?i)^[^\pL]*(\w+ )?(overview|introduction|summary|why|goals?|purpose)\W*$`)
	requirementID = text.Pattern(`\b[A-Z]{2,4}-?\d+\b|\b[\w-]+\.md\b`)
)

// notes returns the text under each heading of a document, up to the next
// heading or task.
func (o *outline) notes(doc *document) []span {
	var notes []span
	for _, s := range without([]span{doc.blocks}, spansOf(tasksIn(o.tasks, doc.blocks))) {
		for i := s.from + 1; i <= s.to; i++ {
			if i == s.to || o.isHeading(i) {
				notes, s.from = append(notes, span{s.from, i}), i
			}
		}
	}
	return notes
}

func spansOf(tasks []task) []span {
	spans := make([]span, len(tasks))
	for n, t := range tasks {
		spans[n] = t.span
	}
	return spans
}

// isRule reports whether a note is under a heading such as "Global Constraints",
// or in a file of such a name, and not within a part of the work.
func (o *outline) isRule(note span) bool {
	found := o.docOf(note.from).holdsRules
	for h := range o.headingsOver(note.from) {
		if b := &o.blocks[h]; b.level >= o.docOf(h).level {
			if numberedNoun(b.title) != "" {
				return false
			}
			found = found || rulesTitle().MatchString(b.title)
		}
	}
	return found
}

// isOverview reports whether a note says what is being built, which no task does.
func (o *outline) isOverview(note span) bool {
	return o.isHeading(note.from) && overviewTitle().MatchString(o.blocks[note.from].title)
}

// planWide returns what a task list says to all its tasks, the most binding
// first: its rules, then whatever else comes before the first task.
func (w *work) planWide(doc *document) []span {
	tasks := tasksIn(w.tasks, doc.blocks)
	if len(tasks) == 0 {
		return nil
	}
	var rules, opening []span
	for _, note := range w.notes(doc) {
		switch h := w.blocks[note.from].heading; {
		case w.saysNothing(note), w.isAside(note.from):
		case w.isRule(note):
			rules = append(rules, note)
		case note.to > tasks[0].from:
		case h < 0 || w.blocks[h].sectionEnd <= tasks[0].from || w.blocks[h].sectionEnd >= tasks[len(tasks)-1].to:
			opening = append(opening, note)
		}
	}
	return append(rules, opening...)
}

// closingNotes returns the main sections after a list's last task, which may hold rules under any title.
func (w *work) closingNotes(doc *document) []span {
	tasks := tasksIn(w.tasks, doc.blocks)
	return slices.DeleteFunc(w.notes(doc), func(note span) bool {
		return len(tasks) == 0 || note.from < tasks[len(tasks)-1].to || !w.isHeading(note.from) ||
			w.blocks[note.from].level > doc.level || w.isRule(note) || w.isAside(note.from)
	})
}

// smallReading is what a chunk may be given without counting the cost: 2,500 tokens by default.
func (w *work) smallReading() int {
	return min(w.cfg.Spec.ReadLimit.Warn/8, Thresholds(w.cfg.Spec).Yellow/20)
}

func (w *work) rulesToCopy() map[*document][]span {
	copied := map[*document][]span{}
	for d := range w.docs {
		doc := &w.docs[d]
		copied[doc] = w.joined(w.within(w.smallReading(), w.planWide(doc)))
	}
	return copied
}

// saysNothing reports whether a note is only headings, rules and metadata.
func (o *outline) saysNothing(note span) bool {
	return !slices.ContainsFunc(o.blocks[note.from:note.to], func(b block) bool {
		return b.kind != markdown.Heading && b.kind != markdown.Rule && b.kind != markdown.FrontMatter
	})
}

// within takes spans in order, and passes over those that would exceed the tokens.
func (w *work) within(tokens int, spans []span) (taken []span) {
	for _, s := range spans {
		if size := w.tokens(w.tally(s)); size <= tokens {
			taken, tokens = append(taken, s), tokens-size
		}
	}
	return taken
}

// A library is the notes of a feature, indexed so that each chunk finds its own.
type library struct {
	*work
	rules   []span               // for every chunk
	wide    map[*document][]span // for every chunk of one document
	notes   []span
	size    int              // in tokens, of the notes that the chunks share out
	lengths []int            // of each note, in distinct terms
	having  map[string][]int // the notes that have a term
}

// maxHaving drops a term that is in so many notes that it tells nothing, and keeps the search linear.
const maxHaving = 100

func (w *work) newLibrary() *library {
	l := &library{work: w, wide: map[*document][]span{}, having: map[string][]int{}}
	var overviews []span
	for d := range w.docs {
		doc := &w.docs[d]
		l.wide[doc] = slices.Concat(w.within(4*w.smallReading(), w.planWide(doc)), w.within(w.smallReading()/5, w.closingNotes(doc)))
		if !w.isSearched() || doc.isChecklist() && !w.holdsTask(doc.blocks) {
			continue
		}
		isLead := slices.ContainsFunc(w.spans, func(s span) bool { return w.docOf(s.from) == doc })
		isWork := isLead && len(w.open) == 0 // its text is in the chunks, and counted there
		isIntroduced := false
		for _, note := range w.notes(doc) {
			if w.saysNothing(note) || w.isAside(note.from) {
				continue
			}
			if !isIntroduced && w.isOverview(note) {
				overviews, isIntroduced = append(overviews, note), true
			}
			switch last := len(l.notes) - 1; {
			case isLead && w.blocks[note.from].heading >= 0 && w.holdsTask(w.section(note.from)):
			case w.isRule(note):
				l.rules = append(l.rules, note)
			case last < 0 || l.notes[last].to <= note.from:
				note = w.withSmallSection(note)
				if l.index(note); !isWork {
					l.size += w.tokens(w.tally(note))
				}
			}
		}
	}
	l.rules = slices.Concat(w.within(2*w.smallReading(), l.rules), w.within(w.smallReading()/3, overviews))
	return l
}

// withSmallSection widens a note to the outermost small section that holds it, since
// a requirement makes no sense without its scenarios, nor they without it.
func (w *work) withSmallSection(note span) span {
	for h := range w.headingsOver(note.from) {
		s := w.section(h)
		if w.blocks[h].level < w.docOf(h).level || w.tokens(w.tally(s)) > w.smallReading()/3 || w.holdsTask(s) {
			break
		}
		note = s
	}
	return note
}

func (l *library) index(note span) {
	terms := l.terms(note)
	for h := range l.headingsOver(note.from) {
		for _, label := range labelsIn(l.blocks[h].title) {
			terms[cited+label] = true
		}
	}
	for i := range blocksOf(note) {
		if !l.isHeading(i) {
			continue
		}
		for _, label := range labelsIn(l.blocks[i].title) {
			terms[cited+label] = true
		}
		if words := splitWords(strings.TrimLeft(l.blocks[i].title, "0123456789.) ")); len(words) == 1 || len(words) > 1 && isCompound(words[0]) {
			terms[titled+words[0]] = true
		}
	}
	terms[cited+path.Base(l.docOf(note.from).path)] = true
	for term := range terms {
		l.having[term] = append(l.having[term], len(l.notes))
	}
	l.notes, l.lengths = append(l.notes, note), append(l.lengths, len(terms))
}

// These start the terms by which a task can point at a note.
const (
	cited  = "§" // a story, a requirement or a file
	titled = "#" // the name that heads it, such as "Order"
)

// terms returns the words of some lines and the ids that they define or cite.
// Where a script has no spaces, each pair of characters is a word.
func (o *outline) terms(spans ...span) map[string]bool {
	terms := map[string]bool{}
	for i := range blocksOf(spans...) {
		source := o.blocks[i].source
		for _, word := range splitWords(strings.ToLower(source)) {
			if len(word) > 2 {
				terms[strings.TrimSuffix(word, "s")] = true
			}
		}
		previous := 0
		for at, r := range source {
			if r < firstCJK || !unicode.IsLetter(r) {
				previous = at + utf8.RuneLen(r)
			} else if previous < at {
				terms[source[previous:at+utf8.RuneLen(r)]], previous = true, at
			}
		}
		if item, _, _ := strings.Cut(strings.TrimLeft(source, " -*#|"), " "); !strings.Contains(item, ".md") {
			for _, id := range requirementID().FindAllString(item, 1) {
				terms[cited+id] = true
			}
		}
	}
	return terms
}

// citations adds what a chunk points at: "US2", "Requirements: 3.1", "FR-012", "data-model.md", "Order".
func (l *library) citations(d draft, terms map[string]bool) {
	for _, s := range d.spans {
		for _, t := range tasksIn(l.open, s) {
			for i := range blocksOf(t.span) {
				if l.blocks[i].kind == markdown.CodeBlock {
					continue
				}
				for _, word := range splitWords(l.blocks[i].source) {
					terms[titled+word] = true
				}
				for _, id := range requirementID().FindAllString(l.blocks[i].source, -1) {
					terms[cited+id] = true
				}
				for _, label := range slices.DeleteFunc(labelsIn(l.blocks[i].source), isTaskLabel) {
					whole, _, _ := strings.Cut(label, ".")
					terms[cited+label], terms[cited+whole] = true, true
				}
			}
			for _, label := range l.partAt(t.from).own {
				terms[cited+label] = strings.HasPrefix(label, everyStory)
			}
		}
	}
}

// relevant ranks the notes by the rare terms that they share with a chunk.
func (l *library) relevant(d draft) []span {
	const citationWeight, nameWeight = 100, 30
	if len(l.notes) == 0 {
		return nil
	}
	terms, scores := l.terms(d.spans...), map[int]float64{}
	l.citations(d, terms)
	for _, term := range slices.Sorted(maps.Keys(terms)) {
		having := l.having[term]
		if !terms[term] || len(having) > maxHaving || 2*len(having) > len(l.notes)+1 && !strings.HasPrefix(term, cited) {
			continue
		}
		for _, n := range having {
			rarity := math.Log(float64(len(l.notes)+1) / float64(len(having)))
			switch scores[n] += rarity * rarity / math.Sqrt(float64(l.lengths[n])); {
			case strings.HasPrefix(term, cited):
				scores[n] += citationWeight / math.Sqrt(float64(len(having)))
			case strings.HasPrefix(term, titled):
				scores[n] += nameWeight / math.Sqrt(float64(len(having)))
			}
		}
	}
	var ranked []span
	for _, n := range slices.SortedFunc(maps.Keys(scores), func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) }) {
		ranked = append(ranked, l.notes[n])
	}
	return ranked
}

// reading gives a chunk the rules, the openings of the sections in which it
// starts, and the most relevant notes: somewhat more than its share of them.
func (l *library) reading(d draft) []Passage {
	var openings []span
	for h := range l.headingsOver(d.spans[0].from) {
		if tasks := tasksIn(l.tasks, l.section(h)); len(tasks) > 0 && tasks[0].from > h && !l.isOverAllTasks(h) {
			openings = append(openings, span{h, min(tasks[0].from, l.nextHeading(h))})
		}
	}
	doc := l.docOf(d.spans[0].from)
	copied := l.joined(slices.Concat(l.copied[doc], l.within(l.smallReading()/5, openings)))
	required := l.joined(slices.Concat(l.rules, l.wide[doc], openings))
	room := 2*l.smallReading() + round(l.share(d.spans...)*float64(l.size))
	named := l.joined(slices.Concat(required, l.within(room, without(l.relevant(d), l.joined(slices.Concat(required, d.spans))))))
	for n := 1; n < len(named); n++ { // a bare heading is no reason for two ranges
		if gap := (span{named[n-1].to, named[n].from}); l.docOf(named[n-1].from) == l.docOf(named[n].from) && l.saysNothing(gap) {
			named[n].from = gap.from
		}
	}
	named = slices.DeleteFunc(without(without(l.joined(named), copied), d.spans), l.saysNothing)
	return slices.Concat(l.passages(named, false), l.passages(without(copied, d.spans), true))
}

func (o *outline) passages(spans []span, copied bool) []Passage {
	var passages []Passage
	for _, s := range spans {
		title := o.textTitle(draft{spans: []span{s}})
		passages = append(passages, Passage{o.docOf(s.from).path, title, o.lines(s), o.tokens(o.tally(s)), copied, s})
	}
	return passages
}
