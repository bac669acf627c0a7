package sizing

// sentenceIntent is the most that any clause of a sentence asks for.
func sentenceIntent(s sentence) intent {
	if wanted := foreignIntent(s); wanted != noIntent {
		return wanted
	}
	wanted, at, leadFrom := noIntent, 0, 0
	var head []word // the last clause that stood alone
	for _, clause := range clauses(s.words) {
		joint := s.words[max(0, at-1):at]
		at += len(clause) + 1
		if len(head) > 0 && joint[0].text == ":" && whWord().within(head[1:]) {
			break // "explain how to do this: run make"
		}
		bare := withoutCourtesy(clause)
		if len(bare) == 0 || at <= len(s.words) && courtesy().prefix(bare) == len(bare) {
			continue // "could you please", of which the rest is to come
		}
		lead := s.words[leadFrom : at-1-len(bare)]
		asked := request().within(lead)
		leadFrom = at - 1
		next := clauseIntent(bare, s.question && !asked, at > len(s.words))
		switch {
		case asked && next == noIntent && !guidance().starts(bare) && !notVerb().starts(bare):
			next = wantsChange
		case wanted == noIntent && passiveRequest(bare):
			next = wantsChange
		case next == hintsChange && s.question && !asked, next == wantsChange && !asked && continues(head, joint, bare):
			continue
		case next == wantsChange && !asked && ourNeed().within(lead):
			next = hintsChange
		}
		wanted, head = max(wanted, next), bare
	}
	if wanted == noIntent && s.question && !request().within(s.words) && !tagQuestion().starts(s.words) {
		return wantsAnswer
	}
	return wanted
}

// continues reports whether what looks like an order only goes on with the
// clause before: "how does it parse and update the cache", "check for races and style".
func continues(head, joint, clause []word) bool {
	if len(head) == 0 || clause[0].key == "fix" || suggestion().starts(clause) || hasSuffix(clause[0].key, "ize", "ify") {
		return false
	}
	switch joinsVerbs := joint[0].key == "and" || joint[0].key == "or"; {
	case ownStory().starts(head) && (joinsVerbs || joint[0].key == "then"):
		return true
	case joint[0].key == "then", joint[0].key == punctuation && condition().starts(head):
		return false
	case joint[0].key == "just" && !imperative(head),
		joinsVerbs && (whWord().starts(head) || auxiliary().starts(head) || endsWith(howTo(), head)):
		return !pronoun().starts(clause[1:])
	case joinsVerbs && (whWord().within(head) || notVerb().starts(head)):
		return (len(clause) > 1 || joint[0].key == "or") && !object().starts(clause[1:])
	}
	return !transitive(clause) && (joint[0].text == "(" || joint[0].text == ":" || !imperative(head) ||
		opensList().within(head[1:]) || whWord().within(head))
}

// clauseIntent reads a clause that has no courtesy left. Only the last clause
// of a question can open with "do" and be no order.
func clauseIntent(clause []word, question, last bool) intent {
	doQuestion := question && last && (clause[0].key == "do" || clause[0].key == "have") && !pronoun().starts(clause[1:])
	switch {
	case planQuestion().starts(clause):
		return wantsPlan
	case reviewQuestion().starts(clause):
		return wantsReview
	case suggestion().starts(clause),
		len(clause) > 2 && clause[1].key == "about" && clause[0].key == "what" && hasSuffix(clause[2].key, "ing"):
		return wantsChange
	case whWord().starts(clause) && (question || directQuestion().starts(clause)),
		auxiliary().starts(clause) && (question || inversion().starts(clause)), doQuestion:
		return wantsAnswer
	case statement(clause):
		return wishIntent(clause)
	}
	return orderIntent(clause)
}

func orderIntent(clause []word) intent {
	end := intoFile().prefix(clause)
	switch {
	case doing().starts(clause), end > 0 && isDocument(clause[end-1].text):
		return wantsChange
	case planOrder().starts(clause):
		return wantsPlan
	case reviewOrder().starts(clause):
		return wantsReview
	case askOrder().starts(clause):
		return wantsAnswer
	case imperative(clause) && !guidance().starts(clause) && !wish().starts(clause):
		return wantsChange
	}
	return wishIntent(clause)
}

// wishIntent finds "it should return an error", but not "I want to know" or "the one that should".
func wishIntent(clause []word) intent {
	at, _ := wish().find(clause)
	if at < 0 || ownPlan().starts(clause) || hedge().within(clause[:at]) {
		return noIntent
	}
	return hintsChange
}
