package sizing

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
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

// These many words of substance make a description, in one clause or in a whole comment.
const (
	describingClause  = 3
	describingComment = 10
)

var (
	praise      = phrases("praise")
	thanking    = phrases("thanking")
	approval    = phrases("approval")
	reservation = phrases("reservation")
	verdict     = phrases("verdict")
	helpAlone   = phrases("helpAlone")
	ordering    = phrases("ordering")
	assent      = phrases("assent")
	unmended    = phrases("unmended")

	stopping   = phrases("stopping")
	ceasing    = phrases("ceasing")
	again      = phrases("again")
	continuing = phrases("continuing")

	emptyWord = phrases("emptyWord")
	progress  = phrases("progress")
	speaker   = phrases("speaker")
	pleading  = phrases("pleading")

	unspacedPraise   = substrings("unspacedPraise")
	unspacedPleading = substrings("unspacedPleading")
	unspacedDenial   = substrings("unspacedDenial")
)

// signs is what the clauses of a comment show.
type signs struct {
	order, question bool // plain signs of a request
	work            bool // an order for a change
	hint            bool // a sign that thanks or calling off outweigh
	substance       int  // how many words say what it is about, outside thanks
	remark          bool // beside thanks, it says something that could be meant to be acted on

	thanks, reservation bool
	callsOff, stops     bool
	repeats, status     bool
}

// toSomeoneElse matches a sentence that opens with a mention.
var toSomeoneElse = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.!?] +@\w[^.!?\n]*[?!]?`) })

// StanceOf reads a comment. The phrase need not be in it, as after a command.
func StanceOf(comment, phrase string) Stance {
	address := AddressOf(comment, phrase)
	if address != Asks {
		return address
	}
	comment = toSomeoneElse().ReplaceAllStringFunc(comment, func(sentence string) string {
		if indexFold(sentence, phrase) >= 0 {
			return sentence
		}
		return sentence[:1]
	})
	spaced := strings.NewReplacer("+1", "👍", "、", ", ", "，", ", ", "؟", "?", phrase+".", phrase+". ")
	said := read(spaced.Replace(comment), phrase)
	if len(said.sentences) == 0 && !said.pasted && strings.ContainsFunc(comment, isEmoji) || onlyEmojiCodes(comment, phrase) {
		return AsksNothing
	}
	if len(said.sentences) == 1 && !said.pasted && helpAlone().prefix(said.sentences[0].words) == len(said.sentences[0].words) {
		return WantsHelp
	}
	found := signs{hint: said.pasted || len(said.sentences) == 0}
	for _, s := range said.sentences {
		if !s.aside {
			found.readSentence(s)
		}
	}
	return found.stance(approval().in(said.sentences))
}

func (s signs) stance(approves bool) Stance {
	pleased := s.thanks && !s.reservation
	switch {
	case s.repeats && (s.work || approves): // "looks good, continue" is to act on a plan
		return Amends
	case s.repeats:
		return Repeats
	case s.stops && !s.work:
		return Stops
	case s.stops, s.callsOff && (s.order || s.question || s.substance >= 2*describingComment):
		return Hints
	case s.callsOff:
		return Unclear
	case s.order, s.question:
		return Asks
	case s.status && s.substance < describingComment:
		return WantsStatus
	case pleased && !s.hint && !s.remark:
		return AsksNothing
	case !pleased && (s.hint || s.substance >= describingComment):
		return Hints
	}
	return Unclear
}

func (s *signs) readSentence(said sentence) {
	s.reservation = s.reservation || reservation().within(said.words)
	calledOff := s.callsOff
	for _, clause := range clauses(said.words) {
		s.readClause(clause, said)
	}
	words, about := without(said.words), substance(said.words)
	asks := said.question || whWord().starts(words) || inversion().starts(words) || len(words) == 1 && words[0].key == "status"
	switch {
	case asks && progress().within(words) && len(without(about, progress())) == 0:
		s.status = true
	case (said.question || inversion().starts(words) && len(words) > 3) && (s.callsOff == calledOff || len(about) > 1): // but not "can you stop?"
		s.question = true
	}
}

func (s *signs) readClause(clause []word, in sentence) {
	bare := withoutCourtesy(clause)
	if n := praise().prefix(bare); n > 0 && !thanking().starts(bare) && knownOrder(withoutCourtesy(bare[n:])) {
		bare = withoutCourtesy(bare[n:]) // "great add a test"
	}
	if len(bare) > 1 && bare[0].key == "to" && knownOrder(bare[1:]) {
		bare = bare[1:] // "I'd like @claude to fix it"
	}
	if len(bare) == 0 {
		return
	}
	about := substance(bare)
	run := eastAsianRun(sentence{words: bare})
	gratitude := slices.ContainsFunc(bare, func(w word) bool { return unspacedPraise(w.key) })
	praised := praise().within(clause) && !inversion().starts(bare) || gratitude
	foreign := foreignIntent(sentence{words: bare, question: in.question}) != noIntent
	pleads := pleading().within(clause) || unspacedPleading(run)
	// "We need to talk first" is worded like an order, and is given to nobody.
	ourOwn := speaker().within(clause[:len(clause)-len(bare)]) && !request().within(clause) || speaker().starts(bare)

	switch {
	case stopping().starts(bare) && !s.order:
		s.stops = true
	case again().starts(bare), ceasing().starts(bare) && len(bare) > 3 && again().prefix(bare[len(bare)-2:]) == 2 && !reservation().within(bare):
		s.repeats = true
	case continuing().starts(bare):
		s.repeats = true
		s.work = true
	case unmended().within(bare) && bare[0].key != "dont" && !knownOrder(bare):
		s.hint = true
		s.substance += length(about)
	case ceasing().starts(bare) && !takesObject(bare), unspacedDenial(run):
		s.callsOff = true
	case thanking().starts(clause) && !knownOrder(bare), praised && len(about) == 0, gratitude && !pleads,
		len(bare) > 1 && verdict().starts(bare[1:]), praised && bare[0].key == "have":
		s.thanks = true
		s.hint = s.hint || foreign && run == "" // "merci de corriger" asks, and "merci d'avoir corrigé" does not
		s.reservation = s.reservation || foreign && pleads
		return
	case knownOrder(bare) && !ourOwn, foreign && !praised:
		s.order = true
		s.work = s.work || clauseIntent(bare, in.question, false) == wantsChange
	case !in.question && clauseIntent(bare, false, true) == wantsAnswer && len(without(about, progress())) > 0:
		s.question = true
	case ceasing().starts(bare): // "stop logging passwords", but also "hold your horses"
		s.hint = true
	case !praised && !ourOwn && len(about) > 1 && transitive(bare), request().within(clause) && imperative(bare) && len(about) > 0:
		s.order = true
		s.work = s.work || !s.stops || transitive(bare)
	case praised:
		s.thanks = true
		return
	case assent().starts(bare), wishIntent(bare) != noIntent && len(about) > 0, knownOrder(bare),
		bugWord().within(about), pleads && len(about) > 1,
		!ourOwn && length(about) >= describingClause:
		s.hint = true
	}
	s.substance += length(about)
	s.remark = s.remark || !ourOwn && (length(about) > 1 || len(about) > 0 && len(bare) > 4)
}

// knownOrder reports whether a clause is an order whose verb we know to ask for work or an answer.
func knownOrder(clause []word) bool {
	return len(clause) > 0 && !statement(clause) && (changeVerb().starts(clause) || ordering().starts(clause) ||
		askOrder().starts(clause) || reviewOrder().starts(clause) || planOrder().starts(clause))
}

// takesObject tells "drop the unused column" and "stop logging passwords" from "drop it" and "wait for Kim".
func takesObject(clause []word) bool {
	rest := clause[ceasing().prefix(clause):]
	about := substance(rest)
	return len(about) > 0 && rest[0].key == "the" || len(about) > 1 && !notVerb().starts(rest) && !ceasing().starts(rest)
}

// substance is the words that say what a clause is about: all but those of grammar, of
// courtesy, and those for the run and the conversation themselves.
func substance(words []word) []word {
	return without(words, emptyWord(), notVerb(), courtesy(), praise(), pleading())
}

func without(words []word, sets ...*phraseSet) (kept []word) {
	for len(words) > 0 {
		skip := 0
		if key := words[0].key; key != name && key != link && key != number {
			for _, set := range sets {
				skip = max(skip, set.prefix(words))
			}
		}
		if skip == 0 && words[0].key != punctuation {
			kept = append(kept, words[0])
		}
		words = words[max(skip, 1):]
	}
	return kept
}

// length counts words. Those of one or two Latin letters are grammar in most languages, and count half.
// A script with no spaces has about a word to three letters.
func length(words []word) int {
	halves := 0
	for _, w := range words {
		switch letters := []rune(w.key); {
		case unspaced(letters[len(letters)-1]) || unicode.In(letters[0], unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
			halves += 2 * len(letters) / 3
		case len(letters) <= 2 && unicode.In(letters[0], unicode.Latin, unicode.Cyrillic):
			halves++
		default:
			halves += 2
		}
	}
	return halves / 2
}

func isEmoji(r rune) bool { return unicode.Is(unicode.So, r) }

// onlyEmojiCodes matches "@claude +1" and "@claude :tada:".
func onlyEmojiCodes(comment, phrase string) bool {
	words := slices.DeleteFunc(strings.Fields(comment), func(w string) bool { return strings.EqualFold(w, phrase) })
	return len(words) > 0 && !slices.ContainsFunc(words, func(w string) bool {
		return w != "+1" && (len(w) < 3 || w[0] != ':' || w[len(w)-1] != ':')
	})
}
