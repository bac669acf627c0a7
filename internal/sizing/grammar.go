package sizing

import (
	"slices"
	"strings"
)

// English has few words that can open a statement, and any number of verbs. So
// an order is told by its shape: it opens with none of those few.

var (
	changeVerb   = phrases("changeVerb")
	object       = phrases("object")
	conjunction  = phrases("conjunction")
	whWord       = phrases("whWord")
	auxiliary    = phrases("auxiliary")
	finiteVerb   = phrases("finiteVerb")
	subordinator = phrases("subordinator")
	notVerb      = phrases("notVerb")
	courtesy     = phrases("courtesy")
	request      = phrases("request")
	opensList    = phrases("opensList")
	howTo        = phrases("howTo")
	ownStory     = phrases("ownStory")
	pronoun      = phrases("pronoun")
)

// clauses cuts at punctuation and conjunctions.
func clauses(words []word) [][]word {
	var found [][]word
	start := 0
	for i, w := range words {
		if w.key == punctuation || conjunction().starts(words[i:]) {
			found = append(found, words[start:i])
			start = i + 1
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

// imperative reports whether a clause could be an order.
func imperative(clause []word) bool {
	if len(clause) == 0 || notVerb().starts(clause) || courtesy().prefix(clause) == len(clause) {
		return false
	}
	first := clause[0].key
	inflected := len(first) > 5 && hasSuffix(first, "ing", "ly", "ity", "ness", "ation") ||
		hasSuffix(first, "ed", "s") && !hasSuffix(first, "eed", "bed", "ss", "us")
	told := len(clause) > 2 && hasSuffix(clause[1].key, "ed") && notVerb().starts(clause[2:]) // "Kim talked about it"
	return !statement(clause) && (!inflected && !told || changeVerb().starts(clause))
}

// transitive reports whether a clause is plainly an order, even where a noun could stand.
func transitive(clause []word) bool {
	return imperative(clause) && (changeVerb().starts(clause) || object().starts(clause[1:]))
}

// statement tells "Review page crashes" from "Review the page that crashes".
func statement(clause []word) bool {
	if len(clause) > 1 && object().starts(clause[1:]) {
		return false
	}
	verb, _ := finiteVerb().find(clause)
	return verb > 0 && !subordinator().within(clause[:verb]) &&
		!slices.ContainsFunc(clause[1:verb], func(w word) bool { return w.key == "the" })
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}
