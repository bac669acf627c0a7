package sizing

import (
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
)

// An intent is what a clause wants done. Of several, the greatest wins: a run
// that may change code can also answer, but not the other way round.
// A hint, such as "it should work offline", outweighs a question, but beside a
// request for a plan or a review it only describes that.
type intent int

const (
	noIntent intent = iota
	wantsAnswer
	hintsChange
	wantsReview
	wantsPlan
	wantsChange
)

func (i intent) changes() bool { return i == hintsChange || i == wantsChange }

func chooseMode(given agent.Mode, fromText func() intent) (mode agent.Mode, reason string) {
	if given != "" {
		return given, "The mode is set to " + string(given) + "."
	}
	switch fromText() {
	case wantsAnswer:
		return agent.Ask, "It is a question, with no change asked for."
	case wantsReview:
		return agent.Review, "It asks for a review, with no change."
	case wantsPlan:
		return agent.Plan, "It asks for a plan, with no code yet."
	case hintsChange, wantsChange:
		return agent.Implement, "It asks for a change."
	default:
		return agent.Implement, "Nothing marks it as a question, review or plan, so it is taken as a change."
	}
}

// issueIntent reads the words addressed to the agent, or else the title. The
// rest of the body is mostly a report, where "Am I missing something?" does
// not make a bug a question.
func issueIntent(issue brief) intent {
	all := issue.sentences()
	addressed := slices.DeleteFunc(slices.Clone(issue.body.sentences), func(s sentence) bool { return !s.addressed })
	if wanted := intentOf(addressed); wanted != noIntent {
		return restrained(wanted, addressed, all)
	}
	if len(issue.headline) == 0 {
		return noIntent
	}
	wanted := intentOf(issue.headline)
	switch title := issue.headline[0].words; {
	case planTag().starts(title):
		wanted = wantsPlan
	case questionTag().starts(title) && !request().within(title):
		wanted = wantsAnswer
	case wanted == noIntent && (!issue.short() || issue.body.pasted || bugWord().in(all)):
		return restrained(wanted, nil, all)
	}
	for _, s := range issue.body.sentences {
		said := sentenceIntent(s)
		switch {
		case s.task, bugForm().within(s.words):
			said = hintsChange
		case s.label, s.step, s.listed, s.aside:
			continue
		case wanted == wantsPlan && !carryOut().within(s.words):
			continue // under "Write a migration plan", "Move from A to B" says what to plan
		}
		wanted = max(wanted, said)
	}
	return restrained(wanted, all, all)
}

// intentOf reads a comment, or some other few sentences.
func intentOf(sentences []sentence) intent {
	wanted := noIntent
	first := slices.IndexFunc(sentences, func(s sentence) bool { return s.addressed })
	for i, s := range sentences {
		// In the paragraphs before the mention, "it needs a lock" is background.
		if said := sentenceIntent(s); !s.step && !s.aside && (i >= first || said != hintsChange) {
			wanted = max(wanted, said)
		}
	}
	return restrained(wanted, sentences, sentences)
}

// restrained applies "don't change anything" and its like. Beside a bare order,
// as in "Add tests. Don't change any code", it only limits the change.
func restrained(wanted intent, asked, all []sentence) intent {
	notYet := instructs(holdOff(), all)
	if wanted != noIntent && !wanted.changes() || !notYet && !instructs(handsOff(), all) {
		return wanted
	}
	switch {
	case notYet:
		return wantsPlan
	case wanted == wantsChange || len(asked) == 0:
		return wanted
	}
	return wantsAnswer
}

// instructs reports whether a clause opens with one of the phrases, as an order to the agent does.
// After a subject, as in "the button does not change anything", the same words only describe.
func instructs(set *phraseSet, sentences []sentence) bool {
	for _, s := range sentences {
		if s.step || s.aside || !set.within(s.words) {
			continue
		}
		for _, clause := range clauses(s.words) {
			if clause = withoutCourtesy(clause); len(clause) > 0 && clause[0].key == "do" {
				clause = clause[1:] // "do not" is listed as "not"
			}
			if set.starts(clause) {
				return true
			}
		}
	}
	return false
}

// passiveRequest tells "can this be simplified?" from "can this be used offline?".
func passiveRequest(clause []word) bool {
	n := canBe().prefix(clause)
	return n > 0 && n < len(clause) && !leavesUnchanged().starts(clause[n:]) &&
		(hasSuffix(clause[n].key, "ed") || irregularChange().starts(clause[n:]))
}

var (
	canBe           = phrases("canBe")
	leavesUnchanged = phrases("leavesUnchanged")
	irregularChange = phrases("irregularChange")

	planOrder    = phrases("planOrder")
	planQuestion = phrases("planQuestion")
	planTag      = phrases("planTag")

	reviewOrder    = phrases("reviewOrder")
	reviewQuestion = phrases("reviewQuestion")

	askOrder    = phrases("askOrder")
	questionTag = phrases("questionTag")

	guidance = phrases("guidance")
	doing    = phrases("doing")
	intoFile = phrases("intoFile")

	suggestion = phrases("suggestion")
	wish       = phrases("wish")
	ourNeed    = phrases("ourNeed")
	ownPlan    = phrases("ownPlan")
	hedge      = phrases("hedge")

	directQuestion = phrases("directQuestion")
	inversion      = phrases("inversion")
	tagQuestion    = phrases("tagQuestion")
)

// What forbids a change.
var (
	holdOff  = phrases("holdOff")
	handsOff = phrases("handsOff")
	carryOut = phrases("carryOut")
)
