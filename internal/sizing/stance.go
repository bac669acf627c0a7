package sizing

import (
	"slices"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/text"
)

// A Stance is what a comment that mentions the agent wants of it.
type Stance int

// The stances. A run needs a sign of a request, so a comment that shows none is Unclear.
const (
	Asks        Stance = iota // it gives an order, or puts a question
	Hints                     // it may well be a request: a bare mention, a description, or words that we do not know
	Unclear                   // the person is to be asked back
	AsksNothing               // it thanks, approves, or talks about the agent
	Stops
	Repeats // "try again", with no new work
	Amends  // "try again, and add a test"
	WantsHelp
	WantsStatus
)

// describingComment is how many words of substance make a comment a description.
const describingComment = 10

var (
	helpAlone = phrases("helpAlone")

	// toSomeoneElse matches a sentence that opens with a mention.
	toSomeoneElse = text.Pattern(`[.!?] +@\w[^.!?\n]*[?!]?`)
	// applause matches what is typed for an emoji.
	applause = text.Pattern(`\B(?:\+1\b|:[\w+-]+:\B)`)
)

// StanceOf reads a comment. The phrase need not be in it, as after a command.
func StanceOf(comment, phrase string) Stance {
	address := AddressOf(comment, phrase)
	if address == AsksNothing {
		return AsksNothing
	}
	stance := stanceOfWords(comment, phrase)
	if address == Unclear && stance != AsksNothing {
		return Unclear
	}
	opening, _, goesOn := strings.Cut(strings.TrimSpace(comment), "\n\n")
	if goesOn && (stance == Asks || stance == Hints) && stanceOfWords(opening, phrase) == Stops {
		return Unclear // what follows the stop may be new work, or only the signature of a mail
	}
	return stance
}

func stanceOfWords(comment, phrase string) Stance {
	comment = toSomeoneElse().ReplaceAllStringFunc(comment, func(sentence string) string {
		if indexFold(sentence, phrase) >= 0 {
			return sentence
		}
		return sentence[:1]
	})
	comment = applause().ReplaceAllString(comment, "👍")
	spaced := strings.NewReplacer("、", ", ", "，", ", ", "؟", "?", "\uFE0F", "", phrase+".", phrase+". ")
	said := read(spaced.Replace(comment), phrase)
	var found signs
	switch {
	case said.pasted:
		found.add(hint)
	case len(said.sentences) == 0 && strings.ContainsFunc(comment, isEmoji):
		return AsksNothing
	case len(said.sentences) == 0:
		return Hints
	case len(said.sentences) == 1 && helpAlone().prefix(said.sentences[0].words) == len(said.sentences[0].words):
		return WantsHelp
	}
	for _, s := range slices.DeleteFunc(said.sentences, func(s sentence) bool { return s.aside }) {
		found.read(s)
	}
	return found.stance()
}

func (s signs) stance() Stance {
	pleased := s.has(thanks) && !s.has(reserve)
	switch {
	case s.has(repeat) && s.has(work|approve): // "looks good, continue" is to act on a plan
		return Amends
	case s.has(repeat):
		return Repeats
	case s.has(stop) && !s.has(work|weakOrder):
		return Stops
	case s.has(stop), s.has(callOff) && (s.has(order|query) || s.substance >= 2*describingComment):
		return Hints
	case s.has(callOff):
		return Unclear
	case s.has(order | query), s.has(weakOrder) && s.substance >= describingComment:
		return Asks
	case s.has(checkIn) && s.substance < describingComment:
		return WantsStatus
	case pleased && !s.has(weakOrder|hint|remark):
		return AsksNothing
	case s.has(weakOrder), !pleased && (s.has(hint) || s.substance >= describingComment):
		return Hints
	}
	return Unclear
}

func isEmoji(r rune) bool { return unicode.Is(unicode.So, r) }
