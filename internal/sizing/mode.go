package sizing

import (
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
)

// An intent is what a clause wants done. Of several, the greatest wins: a run
// that may change code can also answer, but not the other way round.
type intent int

const (
	noIntent intent = iota
	wantsAnswer
	wantsReview
	wantsPlan
	wantsChange
)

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
	case wantsChange:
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

	title := intentOf(issue.headline)
	if title == noIntent && len(issue.headline) > 0 && questionTag().starts(issue.headline[0].words) {
		title = wantsAnswer
	}
	body := noIntent
	for _, s := range issue.body.sentences {
		wanted := noIntent
		if s.task {
			wanted = wantsChange
		}
		if !s.label && !s.step && (!s.listed || s.task) {
			wanted = max(wanted, sentenceIntent(s))
		}
		// Under a title that asks nothing, only a short text is taken at its word.
		if title != noIntent || wanted == wantsChange || len(all) <= 4 && !looksBroken(issue) {
			body = max(body, wanted)
		}
	}
	if title == wantsAnswer && bugForm().in(issue.body.sentences) {
		body = wantsChange
	}
	if title == wantsChange || title == noIntent || body == wantsChange {
		return restrained(max(title, body), all, all)
	}
	return title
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
	if wanted != noIntent && wanted != wantsChange {
		return wanted
	}
	notYet := holdOff().in(all)
	if !notYet && !handsOff().in(all) {
		return wanted
	}
	readOnly := noIntent
	for _, s := range asked {
		for _, clause := range clauses(s.words) {
			if i := clauseIntent(withoutCourtesy(clause), s.question); i != wantsChange && !s.label {
				readOnly = max(readOnly, i)
			}
		}
	}
	switch {
	case readOnly != noIntent:
		return readOnly
	case notYet:
		return wantsPlan
	case wanted == noIntent && (!bugWord().in(all) || investigation().in(asked)):
		return wantsAnswer
	}
	return wanted
}

func sentenceIntent(s sentence) intent {
	if wanted, ok := foreignIntent(s); ok {
		return wanted
	}
	wanted := noIntent
	for _, clause := range clauses(s.words) {
		wanted = max(wanted, clauseIntent(withoutCourtesy(clause), s.question))
	}
	if wanted == noIntent && s.question && plainQuestion().within(s.words) && !changeVerb().within(s.words) && !request().within(s.words) {
		return wantsAnswer
	}
	return wanted
}

// clauses cuts at punctuation and conjunctions. Within a question, as in "how
// does it parse and update the cache", it cuts only where a new order plainly starts.
func clauses(words []word) [][]word {
	var found [][]word
	start, inQuestion := 0, false
	for i, w := range words {
		joint := w.key == punctuation || conjunction().starts(words[i:])
		if joint && (!inQuestion || freshOrder().starts(words[i:])) {
			found = append(found, words[start:i])
			start, inQuestion = i+1, false
		}
		if opensQuestion().starts(words[i:]) && !courtesy().starts(words[i:]) {
			inQuestion = true
		}
	}
	return append(found, words[start:])
}

func withoutCourtesy(clause []word) []word {
	for {
		n := courtesy().prefix(clause)
		if n == 0 || n == len(clause) {
			return clause
		}
		clause = clause[n:]
	}
}

func clauseIntent(clause []word, question bool) intent {
	switch {
	case len(clause) == 0:
		return noIntent
	case suggestion().starts(clause):
		return wantsChange
	case planQuestion().starts(clause):
		return wantsPlan
	case reviewQuestion().starts(clause):
		return wantsReview
	case whWord().starts(clause) && (question || directQuestion().starts(clause)), question && auxiliary().starts(clause):
		return wantsAnswer
	case statement(clause):
		if !question && wish().within(clause) {
			return wantsChange
		}
		return noIntent
	case planOrder().starts(clause):
		if intoFile(clause) {
			return wantsChange
		}
		return wantsPlan
	case reviewOrder().starts(clause):
		return wantsReview
	case askOrder().starts(clause):
		if intoFile(clause) {
			return wantsChange
		}
		return wantsAnswer
	case changeVerb().starts(clause):
		return wantsChange
	}
	return noIntent
}

// statement tells "Review page crashes" from "Review the page that crashes".
func statement(clause []word) bool {
	if len(clause) > 1 && object().starts(clause[1:]) {
		return false
	}
	verb, _ := finiteVerb().find(clause)
	return verb > 0 && !subordinator().within(clause[:verb])
}

// intoFile matches "describe the flags in the README" and "write a plan to docs/plan.md".
func intoFile(clause []word) bool {
	if !writingVerb().starts(clause) {
		return false
	}
	start, end := destination().find(clause)
	return start >= 0 && (clause[end-1].key != name || isDocument(clause[end-1].text))
}
