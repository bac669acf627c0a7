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

const negators = "no|not|never|nothing|dont|doesnt|didnt|isnt|arent|wasnt|cant|cannot|wont|wouldnt|shouldnt|couldnt"

var (
	praise = phrases(
		"thanks|thank|thx|ty|tysm|cheers you? again?", "lgtm|sgtm|approved|appreciated|kudos|merged|merging|closing", "appreciate|love it|this",
		"great|good|nice|perfect|awesome|excellent|amazing|brilliant|fantastic|cool|helpful work|job|catch|one|stuff|find|fix?", "well done",
		"works|worked", "that|this|you fixed|solved|did it|the trick?", "exactly what i|we needed|wanted",
		"gracias|danke|merci|obrigado|obrigada|grazie|спасибо|谢谢|謝謝|感谢|ありがとう|ありがとうございます|감사합니다|고마워",
	)
	padding = phrases(
		"ok|okay|wow|that|this|it|thats|its|all|is|was|now|very|really|much|many|super|looks|sounds|seems|perfectly|claude", "a lot|ton", "to|for me", "did a",
	)
	// Beside thanks, a remark on the work that ends in a verdict asks for nothing, unless it holds a reservation.
	ofTheWork = phrases("that|thats|this|it|its|everything|youre")
	verdict   = phrases(
		"right|correct|fine|good|great|perfect|helpful|useful|clear|works|worked|passes|pass|helps|helped now|again?", "makes sense",
		"a ~1 help", "answers my|the question",
	)
	reservation = phrases(negators, whWords, "if|once|until|unless|only|too|almost|nearly|mostly|would|should|must|could|can|will|to|on|in|at|for|from")
	// Whatever follows these in their clause asks for nothing.
	signOff = phrases(
		"thanks|thank|thx you? ..3 for", "thanks|thx a ~1 $", "for the|your|that|this ~3 $", "for fixing|helping|catching|doing|looking|taking",
		"ill take|merge|handle|do|test|try|review", "i|we will|can take|merge|handle|do", "merging|closing",
	)

	stopping = phrases(
		"stop|cancel|abort|halt it|this|that|working|everything? right? now|immediately? $", "stop|cancel|abort the|this|that|your current? run|job|task|work $",
		"stop working|work on it|this|that issue|pr? now? $", "stop what|whatever youre|you are? doing",
	)
	again = phrases(
		"try|run|do|go it|this|that? again", "try once|one more", "again $", "retry|rerun|continue|resume it|this|that? $", "keep going", "carry|go on $",
		"continue|resume|pick up? from? where", "continue|resume the|your review $",
		"retry|rerun|continue|resume with? turns|budget|max|mode|model|effort",
	)
	continuing = phrases("continue|resume")

	// What stands just before a mention that is spoken of, and not to.
	denial    = phrases(negators + " ..1 $")
	refusing  = phrases("dont|not|never|no|without|stop|avoid ..3 ask*|ping*|tag*|mention*|use*|call*|bother*|involve*|let|want|need", "no need for|of", "without")
	recalling = phrases("asked|told|pinged|tagged|mentioned|used|tried")
	governing = phrases("as|by|from|with|what|when|since|because|than|whether", "thanks to")
	// What follows such a mention.
	complement = phrases("to|with|about")
	reporting  = phrases("said|says|wrote|thinks|suggested")
	predicate  = phrases("is|was|has|had|did|does|didnt|doesnt|made|got|keeps|already|fixed|broke|missed|added|changed")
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

var approval = phrases("lgtm|sgtm|approved", "looks|sounds good|great")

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
