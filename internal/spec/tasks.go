package spec

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// Progress says how much of a feature's task list is ticked.
type Progress struct {
	Total int `json:"total"`
	Done  int `json:"done"`
	// Left is the share of the work that is open. A task weighs as much as its text.
	Left float64 `json:"left"`
}

// A task is a check box, or a section such as "Task 3", with its sub-tasks and
// the text that explains it.
type task struct {
	span
	steps []int // the blocks that can be ticked: its boxes, or else its heading
}

// A taskList is the tasks of the documents that list a feature's work.
type taskList struct {
	tasks []task
	// tracked says that ticks show progress. A few boxes in a long text may be
	// anything, so they guide the cuts and do not shrink the estimate.
	tracked bool
}

// findTasks prefers task lists to plans, and plans to other documents, since
// each repeats the work of the next.
func (o *outline) findTasks() taskList {
	var all taskList
	best := 0
	for d := range o.docs {
		rank := workRank(o.docs[d].path)
		if rank < best {
			continue
		}
		switch list := o.tasksOf(&o.docs[d], rank); {
		case len(list.tasks) == 0:
		case rank > best, rank == 0 && len(list.tasks) > len(all.tasks):
			all, best = list, rank
		case rank > 0:
			all = taskList{append(all.tasks, list.tasks...), all.tracked || list.tracked}
		}
	}
	return all
}

func (o *outline) tasksOf(doc *document, rank int) taskList {
	if rank > 0 {
		if tagged := o.taggedTasks(doc); len(tagged) > 0 {
			return taskList{tasks: tagged, tracked: true}
		}
	}
	boxes := slices.DeleteFunc(o.boxesIn(doc.blocks), o.definesDone)
	sections, phases := o.sectionsCalled(doc, "task", "story", "unit"), o.phases(doc)
	inPhase := func(i int) bool { return len(without([]span{{i, i + 1}}, phases)) == 0 }
	// A few boxes beside a plan's phases, and none in them, are not its work.
	if rank == planRank && !slices.ContainsFunc(boxes, inPhase) && !slices.ContainsFunc(boxes, o.underTasksHeading) &&
		5*o.sizeOf(boxes) < o.tally(phases...).plainTokens() {
		boxes = nil
	}
	declared := len(sections) > 0 || rank == taskListRank && len(boxes) > 0 || slices.ContainsFunc(boxes, o.underTasksHeading)
	// In a design or a requirements document, boxes are mostly criteria to meet.
	work := slices.DeleteFunc(slices.Clone(boxes), o.inChecklist)
	plausible := len(work) > 0 && (rank > 0 || !describesOnly(doc.path) || o.isMostlyTasks(doc, work))
	if !declared && !plausible {
		// The phases of a spec-kit plan are those of writing the spec.
		if rank == 0 || rank < taskListRank && toolFolder(doc.path) != "" {
			return taskList{}
		}
		sections = o.stepSections(phases)
		if declared = len(sections) > 0; !declared {
			return taskList{}
		}
		boxes = nil
	}

	list := taskList{tasks: o.joinClosingBoxes(o.joinSubTasks(o.readTasks(doc, sections, boxes)), phases)}
	size, open := 0, false
	for _, t := range list.tasks {
		size += o.tally(t.span).plainTokens()
		open = open || slices.ContainsFunc(t.steps, o.isOpen)
	}
	if list.tracked = declared || 5*size >= o.tally(doc.blocks).plainTokens(); !list.tracked && !open {
		return taskList{}
	}
	return list
}

// isMostlyTasks knows a task list by what it holds, where its name says nothing.
func (o *outline) isMostlyTasks(doc *document, boxes []int) bool {
	return !hasRole(doc.path) && !doc.isChecklist() && 2*o.sizeOf(boxes) >= o.tally(doc.blocks).plainTokens()
}

// sizeOf is the tokens of some boxes, with what is indented below them.
func (o *outline) sizeOf(boxes []int) (size int) {
	end := 0
	for _, i := range boxes {
		if i < end {
			continue
		}
		for end = i + 1; end < len(o.blocks) && o.blocks[end].continues && o.blocks[end].doc == o.blocks[i].doc; {
			end++
		}
		size += o.tally(span{i, end}).plainTokens()
	}
	return size
}

// readTasks makes a task of each section, and of each list item or row outside them that has one of the given boxes.
func (o *outline) readTasks(doc *document, sections []span, workBoxes []int) []task {
	isWork := func(box int) bool {
		_, found := slices.BinarySearch(workBoxes, box)
		return found
	}
	withBoxes := 0
	for _, s := range sections {
		if len(o.boxesIn(s)) > 0 {
			withBoxes++
		}
	}
	headingsAreSteps := 2*withBoxes < len(sections)

	var tasks []task
	for i := doc.blocks.from; i < doc.blocks.to; {
		s, isSection := span{i, i + 1}, len(sections) > 0 && sections[0].from == i
		if isSection {
			s, sections = sections[0], sections[1:]
		}
		for !isSection && s.to < doc.blocks.to && o.blocks[s.to].continues && o.blocks[i].kind == markdown.ListItem {
			s.to++
		}
		switch boxes := o.boxesIn(s); {
		case len(boxes) > 0 && (isSection || isWork(boxes[0])):
			tasks = append(tasks, task{s, boxes})
		case isSection && headingsAreSteps:
			tasks = append(tasks, task{s, []int{i}})
		case len(tasks) > 0 && tasks[len(tasks)-1].to == i && (isSection || !o.isHeading(i) && !o.introduces(i)):
			tasks[len(tasks)-1].to = s.to
		}
		i = s.to
	}
	return tasks
}

// introduces reports whether block i is a line such as "**Tests:**" above a box,
// or the header of a table of tasks.
func (o *outline) introduces(i int) bool {
	if i+1 < len(o.blocks) && o.isRow(i+1) {
		return !o.isRow(i)
	}
	line := strings.TrimSpace(o.blocks[i].source)
	return o.blocks[i].kind == markdown.Paragraph && i+1 < len(o.blocks) && o.blocks[i+1].box != markdown.NoTask &&
		(strings.HasSuffix(line, ":") || strings.HasSuffix(line, "**"))
}

// joinSubTasks gives 2.1 to task 2, even where it is not indented.
func (o *outline) joinSubTasks(tasks []task) []task {
	var joined []task
	for _, t := range tasks {
		if n := len(joined) - 1; n >= 0 && joined[n].to == t.from && strings.HasPrefix(o.number(t), o.number(joined[n])+".") {
			joined[n].to, joined[n].steps = t.to, append(joined[n].steps, t.steps...)
		} else {
			joined = append(joined, t)
		}
	}
	return joined
}

// number is the "2.1" of "Task 2.1: Store it", or empty.
func (o *outline) number(t task) string {
	title := strings.TrimLeft(strings.TrimPrefix(strings.ToLower(o.blocks[t.from].title), "task"), " t")
	return strings.Trim(title[:len(title)-len(strings.TrimLeft(title, "0123456789."))], ".")
}

func (o *outline) boxesIn(s span) (boxes []int) {
	for i := range blocksOf(s) {
		if o.blocks[i].box != markdown.NoTask {
			boxes = append(boxes, i)
		}
	}
	return boxes
}

var (
	numberedTitle = text.Pattern(`(?i)^[^\pL\d]*(?:x\] *)?(?:(task|story|unit|phase|stage|milestone|step)[ #-]*[a-z]{0,2}-?|([tu]))\d`)
	doneTitle     = text.Pattern(`✅|✔|✓|^~~|\[[xX]\]|\b(DONE|COMPLETED?)\W*$|(?i:[(\[](done|completed?)[)\]])`)
	tasksTitle    = text.Pattern(`(?i)\b((sub)?tasks|to-?dos?|implementation (steps|plan|phases|order|checklist)|work (items|plan|breakdown))\b`)
	criteriaTitle = text.Pattern(`(?i)\b(checks?|checklists?|criteri(a|on)|acceptance|definition of done|gates?|review|questions|status|tracking|prerequisites|constitution|verification|validation)\b`)
)

// numberedNoun is "task" for "Task 3: Store it" and for "T3", and empty for a title with no such label.
func numberedNoun(title string) string {
	switch m := numberedTitle().FindStringSubmatch(title); {
	case m == nil:
		return ""
	case m[2] != "":
		return "task"
	default:
		return strings.ToLower(m[1])
	}
}

func (o *outline) underTasksHeading(i int) bool {
	for h := range o.headingsOver(i) {
		if b := &o.blocks[h]; b.level >= o.docs[b.doc].level && (numberedNoun(b.title) != "" || tasksTitle().MatchString(b.title)) {
			return true
		}
	}
	return false
}

// inChecklist reports whether a box is something to confirm, such as a
// "Constitution Check". Those are often ticked before any work is done.
func (o *outline) inChecklist(i int) bool {
	for h := range o.headingsOver(i) {
		if b := &o.blocks[h]; b.level >= o.docs[b.doc].level && criteriaTitle().MatchString(b.title) {
			return true
		}
	}
	return false
}

func (o *outline) isOpen(step int) bool {
	b := &o.blocks[step]
	done := b.done || b.box == markdown.DoneTask || o.isHeading(step) && doneTitle().MatchString(b.title)
	return !done
}

// readBox also knows Kiro's optional "[ ]*", and the marks for work in progress.
func readBox(p *markdown.Block) (box markdown.Task, rest string) {
	switch {
	case p.Kind != markdown.ListItem || p.Task != markdown.NoTask:
		return p.Task, p.Text
	case text.HasAnyPrefix(p.Text, "[ ]*", "[-] ", "[~] ", "[/] "):
		return markdown.OpenTask, p.Text[4:]
	case text.HasAnyPrefix(p.Text, "[x]*", "[X]*"):
		return markdown.DoneTask, p.Text[4:]
	}
	return markdown.NoTask, p.Text
}

// stepWeight shares a task's size evenly among its steps.
func (o *outline) stepWeight(t task) float64 {
	return float64(o.tally(t.span).plainTokens()) / float64(len(t.steps))
}

// progress is nil for a feature whose ticks say nothing.
func (o *outline) progress() *Progress {
	if !o.tracked {
		return nil
	}
	var p Progress
	var all, open float64
	for _, t := range o.tasks {
		for _, step := range t.steps {
			p.Total++
			if all += o.stepWeight(t); o.isOpen(step) {
				open += o.stepWeight(t)
			} else {
				p.Done++
			}
		}
	}
	if open > 0 {
		p.Left = max(rounded(open/all), 0.001)
	}
	return &p
}
