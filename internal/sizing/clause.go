package sizing

func sentenceIntent(s sentence) intent {
	if wanted := foreignIntent(s); wanted != noIntent {
		return wanted
	}
	wanted, polite := noIntent, please().within(s.words)
	for _, clause := range clauses(s.words) {
		next := clauseIntent(clause, s.question)
		// In "it should support email and push", the wish goes on after "and".
		if wanted == hintsChange && next == wantsChange && !polite {
			continue
		}
		wanted = max(wanted, next)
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

// clauseIntent takes "can you do this?" as an order, and "we need to add it" as a hint.
func clauseIntent(clause []word, question bool) intent {
	bare := withoutCourtesy(clause)
	lead := clause[:len(clause)-len(bare)]
	wanted := bareIntent(bare, question && !request().within(lead))
	if wanted == wantsChange && ourNeed().within(lead) {
		return hintsChange
	}
	return wanted
}

func bareIntent(clause []word, question bool) intent {
	switch {
	case len(clause) == 0, aboutReply().starts(clause) && !destination().within(clause):
		return noIntent
	case permission().starts(clause):
		return wantsAnswer
	case planQuestion().starts(clause):
		return wantsPlan
	case reviewQuestion().starts(clause):
		return wantsReview
	case suggestion().starts(clause):
		return wantsChange
	case whWord().starts(clause) && (question || directQuestion().starts(clause)):
		return wantsAnswer
	case question && auxiliary().starts(clause), inversion().starts(clause):
		if delegation().within(clause) {
			return wantsChange
		}
		return wantsAnswer
	case statement(clause), featureName().starts(clause):
		if !question && wish().within(clause) && !ownRemark().starts(clause) {
			return hintsChange
		}
		return noIntent
	}
	return orderIntent(clause)
}

func orderIntent(clause []word) intent {
	switch {
	case intoFile(clause), artwork().starts(clause):
		return wantsChange
	case planOrder().starts(clause):
		return wantsPlan
	case reviewOrder().starts(clause):
		return wantsReview
	case askOrder().starts(clause) && !behaviour().starts(clause):
		return wantsAnswer
	case guidance().starts(clause), wish().starts(clause):
		return hintsChange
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
