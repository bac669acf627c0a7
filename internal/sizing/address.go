package sizing

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

var (
	governing  = phrases("governing")
	delegating = phrases("delegating")
	predicate  = phrases("predicate")
	greeting   = phrases("greeting")
	adverbial  = phrases("adverbial")
	handing    = phrases("handing")

	// asksAnother matches the rest of a question that ends in someone else's name.
	asksAnother = text.Pattern(`^[^.!?]*(?:,|think) @[\w-]+ ?\?`)
	// particle matches what makes a subject or an owner of a name in Chinese, Japanese and Korean.
	particle = text.Pattern(`^ ?(?:[がはの的]|[가는의] )`)
)

// AddressOf tells from where the phrase stands whether a text speaks to the agent. It returns
// Asks if it does or has no phrase, AsksNothing if it only speaks of the agent, and else Unclear.
func AddressOf(text, phrase string) Stance {
	address, mentions := Asks, 0
	for line := range strings.Lines(markdown.Parse(text).Prose()) {
		for at := indexFold(line, phrase); at >= 0 && mentions < MaxSentences; at = indexFold(line, phrase) {
			before := line[:at]
			line = line[at+len(phrase):]
			after, _, _ := strings.Cut(line, phrase)
			mentions++
			switch this := addressAt(before, after); {
			case this == Asks:
				return Asks
			case address != Unclear:
				address = this
			}
		}
	}
	return address
}

// addressAt reads one mention. A name that is called stands apart from the grammar
// of its sentence, while one that is spoken of is the subject or object of a verb.
func addressAt(before, after string) Stance {
	var lead, rest splitter
	lead.addLine(strings.NewReplacer("、", ", ", "，", ", ").Replace(before))
	rest.addLine("x" + strings.TrimLeft(after, "*_)]")) // so that punctuation straight after the mention is kept
	rest.endSentence()
	leading := clauses(lead.current.words)
	head := leading[len(leading)-1]
	follows := rest.sentences[0]
	tail := follows.words[1:]

	opens := len(without(head, courtesy(), praise(), pleading(), greeting())) == 0 || unspacedPleading(eastAsianRun(sentence{words: head}))
	closes := len(tail) == 0 || tail[0].key == punctuation
	goesOn := slices.ContainsFunc(rest.sentences[1:], func(s sentence) bool { return !tellsOfWriter(s) }) ||
		slices.ContainsFunc(clauses(tail)[1:], func(clause []word) bool { return knownOrder(withoutCourtesy(clause)) })
	switch {
	case strings.HasPrefix(after, "'") || strings.HasPrefix(after, "’"):
		return AsksNothing
	case len(head) > 0 && !closes && asksAnother().MatchString(after) && !request().starts(tail) && !greeting().starts(head):
		return AsksNothing
	case endsWith(delegating(), head) && !closes:
		return Asks
	case !opens && endsWith(governing(), head) && !request().starts(tail):
		if closes && !strings.Contains(before, "@") && (len(tail) > 1 && goesOn || whWord().starts(head) || endsWith(handing(), head)) {
			return Unclear // "over to @claude", "where is it from @claude?"
		}
		return AsksNothing
	case closes && !opens && !follows.question && pastTense(head[len(head)-1]):
		return Unclear // "since we added @claude", but also "the build failed @claude"
	case closes:
		return Asks
	case opens && goesOn && pastTense(tail[0]) && strings.Contains(before, "@"):
		return Unclear // "@kim @claude opened a PR, can you take a look?"
	case opens && !goesOn && !follows.question && inversion().starts(tail) && predicate().starts(tail) &&
		(object().starts(tail[1:]) && tail[0].key == "did" || len(rest.sentences) > 1 ||
			slices.ContainsFunc(clauses(tail)[1:], speaker().starts)):
		return Unclear // "@claude did the first pass" is worded like "@claude did the tests pass"
	case isSubject(tail, follows.question):
		switch {
		case opens && goesOn:
			return Asks // "@claude fixed the typo, review again" has dropped its "I"
		case opens && (len(leading) == 1 || greeting().starts(leading[0])) && !strings.Contains(before, "@"):
			return Unclear // "@claude can't log in"
		}
		return AsksNothing
	case opens, knownOrder(withoutCourtesy(tail)), request().starts(tail),
		follows.question && (whWord().starts(tail) || inversion().starts(tail)):
		return Asks
	case !goesOn && (particle().MatchString(after) || adverbial().starts(tail) || thirdPerson(tail)):
		return AsksNothing // "we pay @claude by the token"
	}
	return Unclear // two sentences may have been run together
}

// tellsOfWriter reports whether a sentence only says what its writer did or will do.
func tellsOfWriter(s sentence) bool {
	var found signs
	found.read(s)
	return speaker().starts(s.words) && !found.has(order|weakOrder|query|hint)
}

// thirdPerson reports whether words start with a verb that has "it" for its subject. No order does.
func thirdPerson(words []word) bool {
	verb := withoutCourtesy(words)[0].key
	return len(words) > 1 && len(verb) > 4 && hasSuffix(verb, "s", "ó", "ou", "iu", "ал", "ил") && !hasSuffix(verb, "ss", "us") &&
		!statement(words) && !bugWord().within(words)
}

// isSubject reports whether the words after a mention say what the agent is or did.
func isSubject(tail []word, question bool) bool {
	if question || inversion().starts(tail) || request().starts(tail) || knownOrder(tail) || praise().starts(tail) ||
		pleading().within(tail) || foreignChange().within(tail) {
		return false
	}
	return predicate().starts(tail) || pastTense(tail[0])
}

// endsWith reports whether words end in one of the set's phrases.
func endsWith(set *phraseSet, words []word) bool {
	const longest = 5
	for i := max(0, len(words)-longest); i < len(words); i++ {
		if set.prefix(words[i:]) == len(words)-i {
			return true
		}
	}
	return false
}
