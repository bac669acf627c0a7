package sizing

import (
	"slices"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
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
	helpAlone  = phrases("helpAlone")
	mailItself = phrases("mailItself")

	// nameLine matches a line that holds only a name or a farewell: "Mark Lee", "Best regards,".
	nameLine = text.Pattern(`^[-–—~ ]*(?:(?:\p{Lu}[\p{Ll}'.-]* ?){1,3}|(?:\pL+ ?){1,3},)$`)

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
	if (stance == Asks || stance == Hints || stance == Amends || stance == Repeats) && mayBeSigned(comment, phrase) {
		return Unclear
	}
	return stance
}

// mayBeSigned reports whether a comment's first line asks for no run, and what stands below it may be only
// the signature or small print of a mail. A request goes straight on, where a signature opens with a name.
func mayBeSigned(comment, phrase string) bool {
	opening, below, _ := strings.Cut(strings.TrimSpace(comment), "\n")
	if strings.TrimSpace(below) == "" || indexFold(below, phrase) >= 0 {
		return false
	}
	next, _, _ := strings.Cut(strings.TrimSpace(markdown.Parse(below).Prose()), "\n")
	next = strings.TrimSpace(next)
	smallPrint := slices.ContainsFunc(read(next, phrase).sentences, func(s sentence) bool { return mailItself().within(s.words) })
	switch stanceOfWords(opening, phrase) {
	case Stops:
		return true
	case Unclear: // it may introduce what follows
		return smallPrint || nameLine().MatchString(next)
	case AsksNothing, WantsHelp, WantsStatus:
		goesOn := stanceOfWords(next, phrase)
		isSentence := strings.TrimRight(next, ".:!?") != next
		return smallPrint || nameLine().MatchString(next) ||
			goesOn != Asks && goesOn != Amends && goesOn != Repeats && (goesOn != Hints || !isSentence)
	}
	return false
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
	case s.has(regret) && s.substance < describingComment:
		return Unclear
	case s.has(weakOrder), !pleased && (s.has(hint) || s.substance >= describingComment):
		return Hints
	}
	return Unclear
}

func isEmoji(r rune) bool { return unicode.Is(unicode.So, r) }
