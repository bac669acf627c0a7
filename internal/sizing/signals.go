package sizing

import (
	"math"
	"slices"
	"strings"
)

// A Signal is something in a request that bears on how much it asks for.
type Signal struct {
	Name    string
	Meaning string // what the request has, as in "it has open tasks"
	// Against says that the signal can only lower the score; the others can
	// only raise it. Fixing the direction keeps a fit on few issues sensible.
	Against bool

	measure func(outline) float64
}

// Signals lists what the oversize score weighs.
func Signals() []Signal {
	return []Signal{
		{"tracking", "the words of a tracking issue", false, func(o outline) float64 { return is(o.tracks()) }},
		{"collection", "words about several issues or tasks", false, func(o outline) float64 { return some(collection().count(o.wishes)) }},
		{"linked_issues", "a list of linked issues", false, func(o outline) float64 { return some(o.links - 1) }},
		{"phases", "phases", false, func(o outline) float64 { return some(o.phases) }},
		{"open_tasks", "open tasks", false, func(o outline) float64 { return some(o.tasks - 2) }},
		{"enumeration", "many parts named in one sentence", false, func(o outline) float64 { return is(o.parts >= manyParts) }},
		{"remake", "a rewrite or migration in the title", false, func(o outline) float64 { return is(remaking().in(o.title)) }},
		{"new_capability", "something new to build in the title", false, func(o outline) float64 { return is(newWork().in(o.title)) }},
		{"big_subject", "a whole system in the title", false, func(o outline) float64 { return is(bigSubject().in(o.subject())) }},
		{"topic_title", "a title that names a topic, not a change", false, func(o outline) float64 { return is(o.topic() && !o.plural()) }},
		{"plural_title", "a title about many things", false, func(o outline) float64 { return is(o.plural()) }},
		{"project_words", "words about design or goals", false, func(o outline) float64 { return some(projectWord().count(o.opening)) }},
		{"breadth", "words that cover a lot", false, func(o outline) float64 { return is(slices.ContainsFunc(o.opening, sweeping)) }},
		{"large_parts", "large things to build", false, func(o outline) float64 { return some(o.load / newLoad) }},

		// The corpora have no issue without a body, so this one keeps the weight that a fit starts from.
		{"one_line", "only one sentence", true, func(o outline) float64 { return is(len(o.body) == 0) }},
		{"question", "a question near its start", true, func(o outline) float64 { return is(o.asks()) }},
		{"experience", "an account of what its author did", true, func(o outline) float64 { return is(experience().in(o.opening)) }},
		{"small_subject", "a small thing in the title", true, func(o outline) float64 { return is(smallSubject().in(o.title)) }},
		{"long_title", "a long, specific title", true, func(o outline) float64 { return some(wordCount(o.title) - 7) }},
		{"named_in_body", "names of particular symbols", true, func(o outline) float64 {
			return share(anyName().count(o.opening), len(o.opening))
		}},
		{"bug_title", "a title that describes a bug", true, func(o outline) float64 {
			return is(bugWord().in(o.title) || fixing().in(o.title))
		}},
		{"bug_report", "the parts of a bug report", true, func(o outline) float64 { return is(bugForm().in(o.body)) }},
		{"bug_words", "words about bugs", true, func(o outline) float64 { return share(bugWord().count(o.body), len(o.body)) }},
		{"small_verb", "a small change in the title", true, func(o outline) float64 { return is(smallWork().in(o.title)) }},
		{"named_in_title", "a file or symbol in the title", true, func(o outline) float64 {
			return is(slices.ContainsFunc(o.title, namesCode))
		}},
		{"narrow_title", "a title that says when or where", true, func(o outline) float64 { return is(circumstance().in(o.title)) }},
		{"pasted", "code or logs", true, func(o outline) float64 { return is(o.pasted) }},
		{"named_files", "names of source files", true, func(o outline) float64 { return is(slices.ContainsFunc(o.body, namesFile)) }},
		{"child", "a parent issue", true, func(o outline) float64 { return is(!o.tracks() && childWord().in(o.all)) }},
	}
}

func is(present bool) float64 {
	if present {
		return 1
	}
	return 0
}

// some grows slowly with a count and stops at 20, so that no one signal
// outweighs the rest. Three things make 1.
func some(n int) float64 { return math.Log1p(float64(min(max(n, 0), 20))) / math.Log(4) }

func wordCount(sentences []sentence) (n int) {
	for _, s := range sentences {
		n += len(s.words)
	}
	return n
}

func share(part, whole int) float64 { return float64(part) / float64(whole+1) }

var (
	selfTracking = phrases("selfTracking")
	trackingWord = phrases("trackingWord")
	trackingVerb = phrases("trackingVerb")
	collection   = phrases("collection")
	childWord    = phrases("childWord")
	remaking     = phrases("remaking")
	newWork      = phrases("newWork")
	bigSubject   = phrases("bigSubject")
	plural       = phrases("plural")
	and          = phrases("and")
	twoVerbs     = phrases("twoVerbs")
	projectWord  = phrases("projectWord")
	breadth      = phrases("breadth")
	always       = phrases("always")
	fixing       = phrases("fixing")

	bugWord      = phrases("bugWord")
	bugForm      = phrases("bugForm")
	smallWork    = phrases("smallWork")
	smallSubject = phrases("smallSubject")
	experience   = phrases("experience")
	ownWords     = phrases("ownWords")
	circumstance = phrases("circumstance")
	anyName      = phrases("anyName")
	anyLink      = phrases("anyLink")
)

// topic matches a short title with no verb, such as "Offline sync", above a description.
func (o outline) topic() bool {
	if !o.titled || len(o.title) != 1 || len(o.body) == 0 {
		return false
	}
	words := o.subject()[0].words
	return len(words) <= 6 && !changeVerb().within(words) && !finiteVerb().within(words) && !bugWord().within(words) &&
		!o.title[0].question && !askOrder().starts(words)
}

// plural matches "Import and export", but not "Design and build a cache".
func (o outline) plural() bool {
	return plural().in(o.title) || and().in(o.title) && !twoVerbs().in(o.title)
}

// tracks tells "this epic covers" from "see the epic", by its words or by how early they come.
func (o outline) tracks() bool {
	for _, s := range o.wishes {
		// To track one link is to stand in for it.
		if _, end := selfTracking().find(s.words); end >= 0 && !anyLink().starts(s.words[end:]) {
			return true
		}
	}
	if len(o.opening) > 0 && trackingVerb().starts(o.opening[0].words) {
		return true
	}
	lead := o.wishes[:min(len(o.title)+2, len(o.wishes))]
	return slices.ContainsFunc(lead, func(s sentence) bool {
		start, _ := trackingWord().find(s.words)
		return start >= 0 && start <= 2 && !statement(s.words[start:]) && !anyLink().within(s.words[start:min(start+3, len(s.words))])
	})
}

func sweeping(s sentence) bool { return breadth().within(s.words) && !always().within(s.words) }

const manyParts = 5

// enumerates counts the short parts in "a, b, c and d".
func enumerates(s sentence) (parts int) {
	const longestPart = 8
	for _, clause := range clauses(s.words) {
		if len(clause) > 0 && (parts == 0 || len(clause) <= longestPart && !finiteVerb().within(clause) && !ownWords().starts(clause)) {
			parts++
		}
	}
	if bugWord().within(s.words) {
		return 0
	}
	return parts
}

// asks matches an issue that opens with a question of its author's, not of its form's.
func (o outline) asks() bool {
	return slices.ContainsFunc(slices.Concat(o.title, o.opening), func(s sentence) bool { return s.question && !s.label })
}

// namesCode leaves out the names that are two words, such as "import/export".
func namesCode(s sentence) bool {
	return slices.ContainsFunc(s.words, func(w word) bool {
		return w.key == name && !productName(w.text) && (strings.Count(w.text, "/") != 1 || strings.ContainsAny(w.text, "._"))
	})
}

// productName matches the names that only look like files.
func productName(s string) bool {
	stem, isJS := strings.CutSuffix(s, ".js")
	return isJS && slices.Contains([]string{"Node", "Next", "Nuxt", "Vue", "React", "Nest", "Express", "Ember", "Three"}, stem)
}

func namesFile(s sentence) bool {
	return slices.ContainsFunc(s.words, func(w word) bool {
		file, _, _ := strings.Cut(w.text, ":")
		return w.key == name && isFile(file) && !isDocument(file) && !productName(file)
	})
}
