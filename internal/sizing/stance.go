package sizing

import (
	"strings"

	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A Stance is what a comment that mentions the agent wants of it.
type Stance int

// The stances. In doubt a comment Asks: a request that is dropped gets no reply.
const (
	Asks        Stance = iota
	AsksNothing        // it thanks, approves, or talks about the agent
	Stops
	Repeats // "try again", with no new work
	Amends  // "try again, and add a test"
)

var (
	praise      = phrases("praise")
	padding     = phrases("padding")
	ofTheWork   = phrases("ofTheWork")
	verdict     = phrases("verdict")
	reservation = phrases("reservation")
	signOff     = phrases("signOff")

	stopping   = phrases("stopping")
	again      = phrases("again")
	continuing = phrases("continuing")

	denial     = phrases("denial")
	refusing   = phrases("refusing")
	recalling  = phrases("recalling")
	governing  = phrases("governing")
	complement = phrases("complement")
	reporting  = phrases("reporting")
	predicate  = phrases("predicate")
)

// StanceOf reads a comment. The phrase need not be in it, as after a command.
func StanceOf(comment, phrase string) Stance {
	if spokenOf(comment, phrase) {
		return AsksNothing
	}
	comment = strings.NewReplacer("+1", "👍", ":thumbsup:", "👍", ":tada:", "🎉").Replace(comment)
	said := read(comment, phrase)
	if len(said.sentences) == 0 && strings.ContainsAny(comment, "👍🙏🎉❤👏✅💯") && !said.pasted {
		return AsksNothing
	}
	stance, praised, onlyPraise, work := Asks, false, !said.pasted, false
	for _, s := range said.sentences {
		for _, clause := range clauses(s.words) {
			bare := withoutCourtesy(clause)
			thanks, nothingElse := praises(clause)
			switch {
			case nothingElse && !s.question:
				praised = praised || thanks
				continue
			case stopping().starts(bare) && stance == Asks:
				stance = Stops
			case again().starts(bare):
				stance = Repeats
			case continuing().starts(bare):
				stance, work = Repeats, true
			case stance == Stops && !transitive(bare): // the reason, as in "stop, wrong branch"
			case len(bare) > 0 && !s.aside:
				work = work || clauseIntent(bare, s.question, false) == wantsChange
			}
			onlyPraise = false
		}
	}
	switch {
	case praised && onlyPraise:
		return AsksNothing
	case stance == Stops && work:
		return Asks
	case stance == Repeats && (work || approval().in(said.sentences)): // "looks good, continue" is to act on a plan
		return Amends
	}
	return stance
}

var approval = phrases("approval")

// praises reports whether a clause thanks or approves, and whether it does no more.
func praises(clause []word) (thanks, nothingElse bool) {
	if inversion().starts(clause) {
		return false, false
	}
	remark := withoutCourtesy(clause)
	for len(clause) > 0 && !signOff().starts(clause) {
		n := praise().prefix(clause)
		thanks = thanks || n > 0
		if n = max(n, padding().prefix(clause)); n == 0 {
			return false, ofTheWork().starts(remark) && endsWith(verdict(), remark) && !reservation().within(remark)
		}
		clause = clause[n:]
	}
	return thanks || praise().starts(clause), true
}

// spokenOf reports whether the comment has the phrase, and each time talks about the agent.
func spokenOf(comment, phrase string) bool {
	mentions := 0
	for line := range strings.Lines(markdown.Parse(comment).Prose()) {
		before := ""
		for at := indexFold(line, phrase); at >= 0 && mentions < MaxSentences; at = indexFold(line, phrase) {
			before, line = line[:at], line[at+len(phrase):]
			next, _, _ := strings.Cut(line, phrase)
			mentions++
			if !talksAbout(before, next) {
				return false
			}
		}
	}
	return mentions > 0
}

func talksAbout(before, after string) bool {
	var lead, rest splitter
	lead.addLine(before)
	rest.addLine("x" + after) // so that punctuation straight after the mention is kept
	rest.endSentence()
	governor, follows := clauses(lead.current.words), rest.sentences[0]
	head, tail := governor[len(governor)-1], follows.words[1:]
	goesOn := len(tail) > 0 && tail[0].key != punctuation && !courtesy().starts(tail)
	// "Why not ask" and "not what I want" refuse nothing.
	refused := (endsWith(refusing(), head) || denial().within(head) && complement().starts(tail)) && !whWord().within(head)
	return refused || endsWith(recalling(), head) || goesOn && endsWith(governing(), head) || reporting().starts(tail) ||
		predicate().starts(tail) && !follows.question && !inversion().starts(tail) && len(head) > courtesy().prefix(head)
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
