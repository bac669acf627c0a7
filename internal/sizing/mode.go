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
		return given, "The mode was given as " + string(given) + "."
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

	title := titleIntent(issue.headline)
	body := bodyIntent(issue, title)
	switch {
	case title == noIntent, body == wantsChange:
		return restrained(body, all, all)
	case title.changes(), title == wantsAnswer && body == hintsChange:
		return restrained(wantsChange, all, all)
	}
	return title
}

func titleIntent(title []sentence) intent {
	switch wanted := intentOf(title); {
	case len(title) == 0:
		return noIntent
	case wanted == noIntent && questionTag().starts(title[0].words):
		return wantsAnswer
	case planTag().starts(title[0].words):
		return wantsPlan
	default:
		return wanted
	}
}

func bodyIntent(issue brief, title intent) intent {
	// Under a title that asks nothing, only a short text is taken at its word.
	const fewSentences = 4
	literal := title != noIntent || len(issue.headline)+len(issue.body.sentences) <= fewSentences && !looksBroken(issue)
	body := noIntent
	for _, s := range issue.body.sentences {
		wanted := noIntent
		if s.task {
			wanted = hintsChange
		}
		if !s.label && !s.step && (!s.listed || s.task) {
			wanted = max(wanted, sentenceIntent(s))
		}
		// Under "Write a migration plan", "Move from A to B" says what to plan.
		if title == wantsPlan && wanted == wantsChange && !designing().starts(issue.headline[0].words) && !carryOut().within(s.words) {
			wanted = hintsChange
		}
		if literal || wanted.changes() {
			body = max(body, wanted)
		}
	}
	if title == wantsAnswer && bugForm().in(issue.body.sentences) {
		body = wantsChange
	}
	return body
}

// looksBroken reports whether an issue states anything beside its questions.
func looksBroken(issue brief) bool {
	reports := func(s sentence) bool {
		return !s.question && (bugWord().within(s.words) || wish().within(s.words) || finiteVerb().within(s.words))
	}
	return issue.body.pasted || slices.ContainsFunc(issue.sentences(), reports)
}

// intentOf reads a comment, or some other few sentences.
func intentOf(sentences []sentence) intent {
	wanted := noIntent
	for _, s := range sentences {
		if !s.step {
			wanted = max(wanted, sentenceIntent(s))
		}
	}
	return restrained(wanted, sentences, sentences)
}

// restrained applies "don't change anything" and its like. Beside a bare order,
// as in "Add tests. Don't change any code", it only limits the change.
func restrained(wanted intent, asked, all []sentence) intent {
	if wanted != noIntent && !wanted.changes() {
		return wanted
	}
	notYet := holdOff().in(all)
	if !notYet && !handsOff().in(all) {
		return wanted
	}
	readOnly := noIntent
	for _, s := range asked {
		for _, clause := range clauses(s.words) {
			if i := clauseIntent(clause, s.question); !i.changes() && !s.label {
				readOnly = max(readOnly, i)
			}
		}
	}
	switch {
	case readOnly != noIntent:
		return readOnly
	case notYet:
		return wantsPlan
	case wanted != wantsChange && (!bugWord().in(all) || investigation().in(asked)):
		return wantsAnswer
	}
	return wanted
}
