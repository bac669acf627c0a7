package sizing

import (
	"slices"
)

// A sign is what some words show of their writer's wishes. Signs combine with |.
type sign uint

const (
	order     sign = 1 << iota
	work           // the order is for a change
	weakOrder      // it has the shape of a short order, as idioms do: "pull the plug"
	query
	hint     // a description or a wish
	remark   // it says something that could be meant to be acted on
	goodNews // "the crash is gone": it describes nothing to do
	thanks
	approve
	reserve // "but", "still": thanks are not all that is meant
	callOff // it may be meant to end a run
	stop    // it can only be meant so
	regret  // an apology
	repeat
	checkIn // it asks how the run is doing
)

// describingClause is how many words of substance make a clause a description.
const describingClause = 3

// The lists are explained in words/stance.txt.
var (
	praise      = phrases("praise")
	thanking    = phrases("thanking")
	approval    = phrases("approval")
	reservation = phrases("reservation")
	denial      = phrases("denial")
	verdict     = phrases("verdict")
	ordering    = phrases("ordering")
	assent      = phrases("assent")
	mended      = phrases("mended")
	unmended    = phrases("unmended")
	stopping    = phrases("stopping")
	ceasing     = phrases("ceasing")
	again       = phrases("again")
	continuing  = phrases("continuing")
	emptyWord   = phrases("emptyWord")
	progress    = phrases("progress")
	speaker     = phrases("speaker")
	pleading    = phrases("pleading")
	causative   = phrases("causative")
	refraining  = phrases("refraining")
	apology     = phrases("apology")

	irregularPast = phrases("irregularPast")

	unspacedPraise   = substrings("unspacedPraise")
	unspacedPleading = substrings("unspacedPleading")
	unspacedDenial   = substrings("unspacedDenial")
)

// signs is what a comment has shown so far.
type signs struct {
	shown     sign
	substance int // how many words say what it is about, outside thanks
}

func (s *signs) add(more sign)     { s.shown |= more }
func (s signs) has(some sign) bool { return s.shown&some != 0 }

func (s *signs) read(said sentence) {
	if reservation().within(said.words) {
		s.add(reserve)
	}
	if approval().within(said.words) {
		s.add(approve)
	}
	if apology().within(said.words) && !bugWord().within(said.words) {
		s.add(regret)
	}
	calledOff := s.has(callOff)
	asked := false // a "could you" still waits for its verb
	for _, words := range clauses(said.words) {
		asked = asked || request().within(words)
		c := newClause(words, said.question, asked)
		if len(c.bare) == 0 || asked && courtesy().prefix(c.bare) == len(c.bare) && !assent().starts(c.bare) {
			continue
		}
		asked = false
		shown := c.sign()
		switch {
		case shown == stop && s.has(order):
			shown = callOff
		case shown == callOff && s.has(work) && len(c.about) > 1: // "fix it, and don't touch the tests"
			shown = hint
		case shown == order|work && s.has(regret) && !c.asked && !knownOrder(c.bare): // "sorry, hit the button too soon"
			shown = weakOrder
		}
		s.add(shown)
		if shown&(goodNews|thanks|stop|repeat) == 0 {
			s.substance += length(c.about)
		}
	}
	words, about := without(said.words), substance(said.words)
	asks := said.question || whWord().starts(words) || inversion().starts(words) || len(words) == 1 && words[0].key == "status"
	onlyCallsOff := s.has(callOff) && !calledOff && len(about) <= 1 // "can you quit?"
	switch {
	case asks && progress().within(words) && len(without(about, progress())) == 0:
		s.add(checkIn)
	case (said.question || inversion().starts(words) && len(words) > 3) && !onlyCallsOff:
		s.add(query)
	}
}

// A saidClause is a clause, with what is left of it as courtesy and grammar are taken away.
type saidClause struct {
	words    []word
	bare     []word // from its verb or subject on
	about    []word // its substance
	question bool
	asked    bool // it comes with "please" or "could you"
}

func newClause(words []word, question, asked bool) saidClause {
	bare := withoutCourtesy(words)
	if n := praise().prefix(bare); n > 0 && !thanking().starts(bare) && knownOrder(withoutCourtesy(bare[n:])) {
		bare = withoutCourtesy(bare[n:]) // "great add a test"
	}
	if len(bare) > 1 && bare[0].key == "to" && knownOrder(bare[1:]) {
		bare = bare[1:] // "I'd like @claude to fix it"
	}
	return saidClause{words, bare, substance(bare), question, asked}
}

// sign gives the first reading that fits. The surest come first.
func (c saidClause) sign() sign {
	bare, about := c.bare, c.about
	run := eastAsianRun(sentence{words: bare})
	foreign := foreignIntent(sentence{words: bare, question: c.question}) != noIntent
	pleads := pleading().within(c.words) || unspacedPleading(run)
	grateful := slices.ContainsFunc(bare, func(w word) bool { return unspacedPraise(w.key) })
	praised := praise().within(c.words) && !inversion().starts(bare) || grateful
	plainThanks := thanking().starts(c.words) && !knownOrder(bare) || grateful && !pleads ||
		verdict().starts(bare[1:]) || praised && (len(about) == 0 && !denial().within(c.words) || bare[0].key == "have")

	switch {
	case stopping().starts(bare):
		return stop
	case again().starts(bare), ceasing().starts(bare) && len(bare) > 3 && endsWith(again(), bare[1:]) && !reservation().within(bare):
		return repeat
	case continuing().starts(bare):
		return repeat | work
	case unmended().within(bare) && bare[0].key != "dont" && !knownOrder(bare):
		return hint
	case ceasing().starts(bare) && !takesObject(bare), unspacedDenial(run), c.ordersInaction():
		return callOff
	case plainThanks && foreign && pleads: // "merci de corriger"
		return weakOrder
	case plainThanks && foreign && run == "":
		return thanks | remark
	case plainThanks:
		return thanks
	case knownOrder(bare) && !c.ownStory() && clauseIntent(bare, c.question, false) == wantsChange, foreign && !praised:
		return order | work
	case knownOrder(bare) && !c.ownStory():
		return order
	case !c.question && clauseIntent(bare, false, true) == wantsAnswer && len(without(about, progress())) > 0:
		return query
	case ceasing().starts(bare): // "stop logging passwords", but also "hold your horses"
		return hint
	case c.asked && imperative(bare) && len(about) > 0, !praised && !c.ownStory() && transitive(bare) && len(about) > 2:
		return order | work
	case !praised && !c.ownStory() && transitive(bare) && len(about) == 2:
		return weakOrder
	case wishIntent(bare) != noIntent && praised && len(about) == 1: // "a test would be good"
		return remark
	case wishIntent(bare) != noIntent && len(about) > 0, pleads && len(about) > 1:
		return hint
	case mended().within(bare) && !denial().within(bare):
		return goodNews
	case praised && (denial().within(c.words) || bugWord().within(about)):
		return remark
	case praised && (c.ownStory() || length(about) < describingClause):
		return thanks
	case assent().starts(bare), knownOrder(bare), bugWord().within(about):
		return hint
	case c.ownStory():
		return 0
	case length(about) >= describingClause && !praised:
		return hint
	case length(about) > 1, len(about) > 0 && (len(bare) > 4 || bare[0].key == "the"):
		return remark
	}
	return 0
}

// ordersInaction reports whether the clause has the shape of an order, but what it orders is to end
// or not to act: "make it stop", "take no further action". "Make the spinner stop" is work.
func (c saidClause) ordersInaction() bool {
	if !imperative(c.bare) && !knownOrder(c.bare) {
		return false
	}
	rest := c.bare[1:]
	about := substance(rest)
	return causative().starts(c.bare) && len(about) == 1 && ceasing().starts(about) ||
		refraining().starts(rest) && len(about) <= describingClause
}

// ownStory reports whether the writer tells of themselves: "I'll merge it", "tested locally".
// "We need to talk first" is worded like an order, and is given to nobody.
func (c saidClause) ownStory() bool {
	lead := c.words[:len(c.words)-len(c.bare)]
	return speaker().within(lead) && !c.asked || speaker().starts(c.bare) ||
		irregularPast().starts(c.bare) && pronoun().starts(c.bare[1:]) && len(c.about) <= describingClause ||
		pastTense(c.bare[0]) && (len(c.bare) == 1 || adverbial().starts(c.bare[1:]) || hasSuffix(c.bare[1].key, "ly"))
}

func pastTense(w word) bool {
	return len(w.key) > 4 && hasSuffix(w.key, "ed") && !hasSuffix(w.key, "eed", "bed")
}

// knownOrder reports whether a clause is an order whose verb we know to ask for work or an answer.
func knownOrder(clause []word) bool {
	noun := len(clause) > 1 && clause[1].key == "of" // "change of plans"
	return len(clause) > 0 && !noun && !statement(clause) && (changeVerb().starts(clause) || ordering().starts(clause) ||
		askOrder().starts(clause) || reviewOrder().starts(clause) || planOrder().starts(clause))
}

// takesObject tells "drop the unused column" and "stop logging passwords" from "drop it" and "wait for Kim".
func takesObject(clause []word) bool {
	rest := clause[ceasing().prefix(clause):]
	about := substance(rest)
	return len(about) > 0 && rest[0].key == "the" || len(about) > 1 && !notVerb().starts(rest) && !ceasing().starts(rest)
}
