package spec

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// sectionsCalled returns the outermost sections with a title such as "Task 3",
// if there are several.
func (o *outline) sectionsCalled(doc *document, nouns ...string) []span {
	var sections []span
	for i := doc.blocks.from; i < doc.blocks.to; i++ {
		if b := &o.blocks[i]; o.isHeading(i) && b.level >= doc.level && slices.Contains(nouns, numberedNoun(b.title)) {
			sections, i = append(sections, span{i, b.sectionEnd}), b.sectionEnd-1
		}
	}
	if len(sections) < 2 {
		return nil
	}
	return sections
}

var seriesTitle = text.Pattern(`^[^\pL\d]*(\pL[\pL\pM]*?)[ #-]*[\d一二三四五六七八九十]`)

// series returns the sections that count up under one word of any language, such as
// "Tarea 1" or "阶段二". Options and risks are numbered too, so they must be most of the document.
func (o *outline) series(doc *document) []span {
	byWord := map[string][]span{}
	var largest []span
	size := o.tally(doc.blocks).plainTokens() / 2
	var words []string
	for i := range blocksOf(doc.blocks) {
		if !o.isHeading(i) || o.blocks[i].level < doc.level {
			continue
		}
		m := seriesTitle().FindStringSubmatch(o.blocks[i].title)
		if m == nil {
			continue
		}
		earlier := byWord[m[1]]
		if len(earlier) == 0 {
			words = append(words, m[1])
		} else if earlier[len(earlier)-1].to > i {
			continue
		}
		byWord[m[1]] = append(earlier, o.section(i))
	}
	for _, word := range words {
		if n := o.tally(byWord[word]...).plainTokens(); len(byWord[word]) > 1 && n > size {
			largest, size = byWord[word], n
		}
	}
	return largest
}

// phases returns the numbered parts of a plan.
func (o *outline) phases(doc *document) []span {
	if phases := o.sectionsCalled(doc, "phase", "stage", "milestone", "step"); phases != nil {
		return phases
	}
	return o.series(doc)
}

// stepSections gives the tasks of a plan that has only phases or steps. A phase may be
// long, so each of its subsections is a task, unless boxes say when the whole is done.
func (o *outline) stepSections(phases []span) []span {
	var sections []span
	for _, phase := range phases {
		from := phase.from
		hasBoxes := len(o.boxesIn(phase)) > 0
		for i := from + 1; i < phase.to && !hasBoxes; i++ {
			if o.blocks[i].parent == phase.from && i > phase.from+1 && !o.definesDone(i) {
				sections, from = append(sections, span{from, i}), i
			}
		}
		sections = append(sections, span{from, phase.to})
	}
	return sections
}

var (
	taskTag  = text.Pattern(`(?m)^\s*<task(?:\s[^>]*)?>\s*(?:<name>([^<]*))?`)
	endOfTag = text.Pattern(`(?m)^\s*</task>`)
)

// taggedTitle is the name of the <task> element that opens in a block, as GSD writes its plans.
func taggedTitle(p *markdown.Block, source string) (title string, ok bool) {
	if p.Kind == markdown.CodeBlock && p.Fenced || !strings.Contains(source, "<task") {
		return "", false
	}
	m := taskTag().FindStringSubmatch(source)
	if m == nil {
		return "", false
	}
	return strings.Join(strings.Fields(m[1]), " "), true
}

// taggedTasks makes a task of each <task> element. None is ever ticked: they are
// done when the plan has its summary.
func (o *outline) taggedTasks(doc *document) (tasks []task) {
	inTask := false
	summarised := slices.ContainsFunc(o.docs, func(d document) bool { return isSummary(d.path) })
	for i := range blocksOf(doc.blocks) {
		b := &o.blocks[i]
		if b.tagged {
			tasks = append(tasks, task{span{i, i + 1}, []int{i}})
			b.done = summarised
			inTask = strings.LastIndex(b.source, "</task>") < strings.LastIndex(b.source, "<name>") || !endOfTag().MatchString(b.source)
		} else if inTask {
			tasks[len(tasks)-1].to = i + 1
			inTask = !endOfTag().MatchString(b.source)
		}
	}
	if first := doc.blocks.from; len(tasks) == 0 && summarised {
		o.blocks[first].done = true
		return []task{{doc.blocks, []int{first}}}
	}
	return tasks
}

var doneWhenTitle = text.Pattern(`(?i)\b(definition of done|dod|done when|(acceptance|success|exit|completion|done) criteria)\b`)

// definesDone reports whether block i is in a section that says when work is done, which is no work itself.
func (o *outline) definesDone(i int) bool {
	for h := range o.headingsOver(i) {
		b := &o.blocks[h]
		if b.level < o.docOf(h).level || numberedNoun(b.title) != "" {
			break
		}
		if doneWhenTitle().MatchString(b.title) {
			return true
		}
	}
	return false
}

// joinClosingBoxes gives the last task the few boxes that follow the last phase. In
// whatever language, they are mostly a definition of done, which must not become a chunk.
func (o *outline) joinClosingBoxes(tasks []task, phases []span) []task {
	if len(phases) == 0 {
		return tasks
	}
	n := slices.IndexFunc(tasks, func(t task) bool { return t.from >= phases[len(phases)-1].to })
	if n < 1 {
		return tasks
	}
	last, closing := &tasks[n-1], span{tasks[n-1].to, tasks[len(tasks)-1].to}
	if 5*o.tally(closing).plainTokens() > o.tally(phases...).plainTokens() {
		return tasks
	}
	last.to = closing.to
	for _, t := range tasks[n:] {
		last.steps = append(last.steps, t.steps...)
	}
	return tasks[:n]
}
