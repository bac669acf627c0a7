package sizing

import (
	"slices"
	"strings"
)

// English has few words that can open a statement, and any number of verbs. So
// an order is told by its shape: it opens with none of those few.

// changeVerbs settle what shape cannot, as in "review and merge".
const changeVerbs = "add|fix|implement|create|update|change|remove|delete|drop|rename|refactor|rewrite|move|make|write|build|" +
	"replace|bump|upgrade|migrate|port|convert|support|enable|disable|allow|handle|use|set|switch|extract|split|run|return|" +
	"merge|rebase|revert|resolve|address|apply|correct|clean|improve|optimize|simplify|document|introduce|integrate|install|" +
	"configure|expose|extend|patch|commit|push|open|generate|prevent|ensure|reduce|increase|edit|redesign|rework|rebuild|" +
	"finish|continue|debug|put|validate|develop|deploy|publish|define|provide|get|have"

// objects follow a verb, but not a noun of the same spelling.
const objects = article + "|it|them|me|us|how|what|whatever|why|whether|if|where|which|each|every|everything|anything|any|out|up|@|://"

var (
	changeVerb  = phrases(changeVerbs)
	object      = phrases(objects)
	conjunction = phrases("and|then|but|so|or|just|please|pls")
	whWord      = phrases(whWords)
	auxiliary   = phrases("is|are|was|were|does|did|can|could|may|will|would|should|has|am|isnt|arent|doesnt|didnt|any", "do|have i|we|you|they")
	finiteVerb  = phrases(
		"is|isnt|are|arent|was|were|has|does|doesnt|wont|cannot|cant|should|shouldnt|must|needs|fails|failed|crashes|breaks|"+
			"broken|throws|hangs|shows|returns|loses|freezes|ignores|overflows|disappears|missing|not|could|would|will|might|seems",
		"need to",
	)
	subordinator = phrases(whWords + "|that|if|because|so|to|for|me|until|unless|as|since")
	// notVerb holds the closed classes: pronouns, determiners, prepositions, auxiliaries, and the commonest adverbs and interjections.
	notVerb = phrases(
		objects, whWords, "#|i|im|ive|id|ill|we|weve|wed|well|you|youre|youve|he|she|they|theyre|its|thats|theres|his|her|their|there|here|one|both|other|another|no|none|nothing",
		"in|on|at|to|for|from|with|without|by|about|of|into|after|before|during|since|until|unless|because|as|like|per|via|upon|while|though",
		"around|over|under|between|through|within|across|besides|despite|although|above|below|being|using|someone|everyone|anyone",
		"is|are|was|were|can|could|may|might|will|would|should|must|did|am|isnt|arent|doesnt|didnt|cant|cannot|wont|dont|never|not", "do not",
		"however|otherwise|still|again|very|more|most|even|too|today|yesterday|btw|fyi|cc|etc|either|or|last|out",
		"thank|sorry|great|good|nice|cool|perfect|awesome|lgtm|hmm|oh|ah|wow|yeah|sure|right|quick|best|far",
	)
	courtesy = phrases(
		"please|pls|plz|kindly|hey|hi|hello|ok|okay|thanks|now|also|just|first|next|finally|then",
		"and|so|but|only|quickly|briefly|carefully|thoroughly|critically|closely|simply|really|maybe|claude|lets|yes|instead|afterwards",
		"can|could|would|will you|u|someone|somebody", "mind", "do you mind", "are you able to", "be able to", "let us",
		"go ahead and", "try to|and", "i|we want|need you to", "id|wed like|love you? to", "i|we would like|love you? to",
		"we|you should|must|can|could", "we|you need|have|want to", "need to|help", "im|were trying to", "i need help", "feel free to",
		"help me|us? to?", "if so|not|needed|possible", "id|wed appreciate it? if", "i|we would appreciate it? if", "be sure to",
		"://", "do you think you can|could", "i was? wondering if you could|can",
	)
	request = phrases("can|could|would|will|mind you|u|someone|somebody", "please|pls|lets|mind", "you to|should|must|need|can|could")
	// A list after one of these is of things, not of orders.
	opensList = phrases("for|on|at|about|of|between|like|including|as")
	howTo     = phrases("how to ~1 $")
	ownStory  = phrases("i|ive|im")
	pronoun   = phrases("it|them|that|this|those|any|anything|whatever|a|an")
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
	return verb > 0 && !subordinator().within(clause[:verb]) && !slices.ContainsFunc(clause[1:verb], func(w word) bool { return w.key == "the" })
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}
