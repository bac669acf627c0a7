package spec

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/text"
)

// titleGap stands between the first and the last section of a chunk.
const titleGap = " … "

// title names a chunk after the first and the last of its work.
func (w *work) title(d draft) string {
	var tasks []task
	for _, s := range d.spans {
		tasks = append(tasks, tasksIn(w.open, s)...)
	}
	if len(tasks) == 0 {
		return w.textTitle(d)
	}
	first, last := w.taskTitle(tasks[0], d), w.taskTitle(tasks[len(tasks)-1], d)
	if first == last || last == "" {
		return cmp.Or(first, w.textTitle(d))
	}
	return first + titleGap + last
}

// taskTitle is the chunk's outermost heading over a task, or else the task's own
// words. A heading over all the tasks, such as "Tasks", tells nothing, and one
// whose tasks go on in a later chunk would promise too much.
func (w *work) taskTitle(t task, d draft) string {
	title, end := w.blocks[t.from].title, d.spans[len(d.spans)-1].to
	for h := range w.headingsOver(t.from) {
		if h < d.spans[0].from || w.isOverAllTasks(h) {
			continue
		}
		if title = w.blocks[h].title; len(tasksIn(w.open, span{end, w.blocks[h].sectionEnd})) > 0 {
			title += ", first part"
		}
	}
	return title
}

// isOverAllTasks reports whether heading h, in a document with tasks, holds every one.
func (o *outline) isOverAllTasks(h int) bool {
	return len(tasksIn(o.tasks, o.section(h))) == len(tasksIn(o.tasks, o.docOf(h).blocks))
}

func (o *outline) textTitle(d draft) string {
	if last := o.lastTitle(d); last != "" {
		return o.firstTitle(d) + titleGap + last
	}
	return o.firstTitle(d)
}

// firstTitle is the heading under which a chunk starts, or else its file's name.
func (o *outline) firstTitle(d draft) string {
	first := d.spans[0]
	doc := &o.docs[o.blocks[first.from].doc]
	heading := o.blocks[first.from].heading
	for i := first.from; heading < 0 && first.from == doc.blocks.from && i < first.to; i++ {
		heading = o.blocks[i].heading
	}
	if heading < 0 || o.blocks[heading].title == "" {
		return text.Truncate(strings.TrimSuffix(path.Base(doc.path), path.Ext(doc.path)), maxTitle)
	}
	if heading < first.from {
		return o.blocks[heading].title + " (continued)"
	}
	return o.blocks[heading].title
}

// lastTitle is the last of a chunk's highest headings after its first block,
// unless they are only parts of the section with which it starts.
func (o *outline) lastTitle(d draft) string {
	first := &o.blocks[d.spans[0].from]
	title, level := "", o.docs[first.doc].level
	if first.heading >= 0 {
		level = max(level, o.blocks[first.heading].level)
	}
	for i := range blocksOf(d.spans...) {
		if b := &o.blocks[i]; o.isHeading(i) && b.level <= level {
			title, level = b.title, max(b.level, o.docs[b.doc].level)
		}
	}
	if title == o.firstTitle(d) {
		return ""
	}
	return title
}

// slug keeps letters and digits of any script, and is short enough for a file
// name in all of them.
func slug(title string) string {
	const longest = 40
	title = strings.TrimLeft(strings.ToLower(title), "0123456789.) ")
	words := strings.FieldsFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
	name := []rune(strings.Join(words, "-"))
	if len(name) > longest {
		whole := string(name[:longest+1])
		if end := strings.LastIndexByte(whole, '-'); end > 0 {
			return whole[:end]
		}
		name = name[:longest]
	}
	return cmp.Or(string(name), "part")
}

// A namer counts the uses of each name.
type namer map[string]int

func (n namer) unique(base, format string) string {
	name := base
	for n[name] > 0 {
		n[base]++
		name = fmt.Sprintf(format, base, n[base])
	}
	n[name]++
	return name
}
