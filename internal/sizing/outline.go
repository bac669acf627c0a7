package sizing

import (
	"cmp"
	"slices"
	"strings"
)

// An outline is a brief with its parts counted.
type outline struct {
	title, body, all []sentence
	opening          []sentence // the body's first few, so that length alone adds nothing
	gist             []sentence
	wishes           []sentence // all but the reports of what happened
	titled, pasted   bool

	links   int // distinct issues and pull requests in lists
	phases  int
	periods int // phases that are stretches of time
	tasks   int // unticked, and neither a form's choices nor the steps or criteria of one task
	parts   int // the most that an early sentence enumerates
	load    int // see [load]
}

func newOutline(b brief) outline {
	o := outline{title: b.headline, body: b.body.sentences, all: b.sentences(), gist: b.gist(), titled: b.titled, pasted: b.body.pasted}
	const openingSentences = 4
	o.wishes = slices.Clone(o.title)
	links := map[string]bool{}
	var criteria, related section
	specified := false
	for _, s := range o.body {
		if s.label {
			criteria.follow(s, finishLine())
			related.follow(s, references())
			specified = specified || criteria.open
		}
		if childWord().starts(s.words) && !trackingWord().starts(s.words) {
			continue // it describes the parent
		}
		if phaseName().starts(s.words) {
			o.phases++
		}
		if s.label && period().starts(s.words) {
			o.periods++
		}
		if s.step || related.open && !s.task {
			continue
		}
		o.wishes = append(o.wishes, s)
		if len(o.opening) < openingSentences {
			o.opening = append(o.opening, s)
			o.parts = max(o.parts, enumerates(s))
		}
		if enumerated(s) {
			o.load += load(s)
		}
		if chore().starts(s.words) {
			continue
		}
		if s.task && !criteria.open && isWork(s.words) {
			o.tasks++
		}
		for _, w := range s.words {
			if s.listed && w.key == link && linksIssue(w.text) {
				links[w.text[strings.LastIndexAny(w.text, "#/")+1:]] = true
			}
		}
	}
	o.links = len(links)
	if specified && o.tasks < manyTasks {
		o.tasks = 0 // they are the steps of one task
	}
	for _, s := range o.gist {
		if !enumerated(s) {
			o.load += load(s)
		}
	}
	return o
}

// manyTasks is more than the steps of one task, however finely it is planned.
const manyTasks = 15

var (
	finishLine = phrases("finishLine")
	references = phrases("references")
)

// A section is the text under a heading of one kind, with its sub-headings.
type section struct {
	open  bool
	level int
}

// follow moves past a heading. A line that only acts as one is below every real heading.
func (sec *section) follow(heading sentence, kind *phraseSet) {
	const lowest = 7
	if level := cmp.Or(heading.level, lowest); !sec.open || level <= sec.level {
		*sec = section{kind.starts(heading.words), level}
	}
}

// isWork tells a task from a template's check box, which offers a choice
// ("Linux") or states something ("The feature is documented").
func isWork(task []word) bool {
	return task[0].key == link || len(task) > 1 && (!notVerb().starts(task) || !finiteVerb().within(task))
}

// A chore comes with any change, and says nothing of its size.
var chore = phrases("chore")

var throughout = phrases("throughout")

// subject is the title less what only says where: "Backend:" before it, "across the codebase" after.
func (o outline) subject() []sentence {
	title := slices.Clone(o.title)
	if len(title) > 0 && len(title[0].words) > 2 && title[0].words[1].key == punctuation {
		title[0].words = title[0].words[2:]
	}
	for i, s := range title {
		if at, _ := throughout().find(s.words); at > 0 {
			title[i].words = s.words[:at]
		}
	}
	return title
}

// reportsFault matches a title such as "Build fails", under which a list tells what the author did.
func (o outline) reportsFault() bool {
	return bugWord().in(o.title) && !slices.ContainsFunc(o.title, func(s sentence) bool {
		words := withoutCourtesy(s.words)
		return changeVerb().starts(words) && !statement(words)
	})
}

func enumerated(s sentence) bool { return s.listed || numberedStep().starts(s.words) }

func linksIssue(target string) bool {
	parts := []string{"/issues/", "/pull/", "/merge_requests/", "/browse/"}
	return !strings.Contains(target, "://") || slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(target, part) })
}
