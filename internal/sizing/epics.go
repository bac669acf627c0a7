package sizing

import (
	"fmt"
	"slices"
)

// epicRule returns why a brief is oversized whatever its signals, or "".
//
// The rules catch what the fitted weights cannot, because issue trackers hold
// few examples, such as a whole project asked for in a line. To remake a
// project that is known to be tiny is no epic.
func epicRule(o outline, tiny bool) string {
	const tasksInPhases, manyPeriods = 6, 3
	remade := slices.IndexFunc(o.gist, remakesAll)
	product := slices.IndexFunc(o.gist, buildsProduct)
	switch {
	case callsItselfEpic(o.title):
		return "its title marks it as an epic or a tracking issue"
	case o.phases >= 2 && o.tasks >= tasksInPhases:
		return fmt.Sprintf("it has %d phases and %d open tasks", o.phases, o.tasks)
	case o.tasks >= manyTasks:
		return fmt.Sprintf("it has %d open tasks", o.tasks)
	case o.periods >= manyPeriods, longHaul().in(o.gist):
		return "it expects several rounds of work" + longHaul().quote(o.gist)
	case !tiny && remade >= 0:
		return "it asks to build or remake a whole system" + quote(o.gist[remade].words)
	case product >= 0:
		return "it asks for a whole product with many parts" + quote(o.gist[product].words)
	case o.load >= tooHeavy && !o.reportsFault():
		return "it asks for several large things at once"
	}
	return ""
}

func callsItselfEpic(title []sentence) bool {
	if len(title) == 0 {
		return false
	}
	words := title[0].words
	return epicTitle().starts(words) || epicTag().in(title) || looseEpicTitle().starts(words) && !finiteVerb().within(words)
}

func remakesAll(s sentence) bool {
	return clauseRemakesAll(s.words) || slices.ContainsFunc(clauses(s.words), clauseRemakesAll) ||
		wantsRemade().within(s.words) || foreignEpic(s)
}

func clauseRemakesAll(clause []word) bool {
	clause = withoutCourtesy(clause)
	if !remakesWhole().starts(clause) && (!remakesLarge().starts(clause) || tooling().within(clause)) {
		return false
	}
	// "Everything in src/api" is sized by its files.
	swept := slices.ContainsFunc(directoriesIn(clause), func(r region) bool { return r.swept }) &&
		(anyName().within(clause) || directoryNoun().within(clause))
	return !swept && !namesFile(sentence{words: clause}) && !condition().within(clause)
}

// buildsProduct matches "build a full CRM with contacts, deals and reporting".
func buildsProduct(s sentence) bool {
	words := withoutCourtesy(s.words)
	n := product().prefix(words)
	const leastParts = 3
	return n > 0 && len(clauses(words[n:])) >= leastParts
}

// The load of a large deliverable. Three of any kind are too heavy for one run,
// and so are two if one is a rewrite.
const (
	newLoad     = 2
	rewriteLoad = 3
	tooHeavy    = 5
)

// load adds up the large things in "migrate the API to Go, and add SSO and
// billing". A verb holds for the clauses after it that have none.
func load(s sentence) int {
	total := 0
	var verb []word
	for _, clause := range clauses(s.words) {
		clause = withoutCourtesy(clause)
		if changeVerb().starts(clause) || buildVerb().starts(clause) || remakeVerb().starts(clause) {
			verb = clause
		}
		head := clause
		if end, _ := preposition().find(clause); end >= 0 && heavyObject().prefix(clause) < len(clause) {
			head = clause[:end] // "add a button to the dashboard" builds no dashboard
		}
		switch {
		case bigVerb().starts(verb) && endsWith(component(), head):
			total += rewriteLoad
		case remakeVerb().starts(verb) && endsWith(component(), head), buildVerb().starts(verb) && endsWith(heavyObject(), head):
			total += newLoad
		}
	}
	return total
}

// What remakes or builds a whole system, at the start of a clause.
var (
	remakesWhole = phrases("remakesWhole")
	remakesLarge = phrases("remakesLarge")
	tooling      = phrases("tooling")
	condition    = phrases("condition")
	wantsRemade  = phrases("wantsRemade")
	product      = phrases("product")
)

// What makes one large deliverable among several.
var (
	remakeVerb  = phrases("remakeVerb")
	bigVerb     = phrases("bigVerb")
	buildVerb   = phrases("buildVerb")
	component   = phrases("component")
	heavyObject = phrases("heavyObject")
	preposition = phrases("preposition")
)

// What an epic says of itself.
var (
	epicTitle      = phrases("epicTitle")
	looseEpicTitle = phrases("looseEpicTitle")
	epicTag        = phrases("epicTag")
	longHaul       = phrases("longHaul")
	numberedStep   = phrases("numberedStep")
	period         = phrases("period")
)
