package sizing

import (
	"embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/scopefit/scopefit/internal/text/wordlist"
)

//go:embed words/*.txt
var wordFiles embed.FS

var wordLists = sync.OnceValue(func() wordlist.Lists { return wordlist.Read(wordFiles) })

// A phraseSet finds any of several phrases among a sentence's words. Regular
// expressions over as many alternatives would take milliseconds an issue; this
// takes at most one map look-up a word.
//
// Each entry of a list in the folder words is a phrase: a list of terms with spaces between:
//
//	fix|debug*  one of these words; * adds the regular inflections
//	the|a?      the same, or nothing
//	@  #  ,     a name (code, path or identifier), a number, punctuation
//	^           any word that starts with a capital
//	~3          up to three words of one noun phrase
//	..3         up to three words of any kind
//	$           the end of a clause
//
// The first term must be a word, a name or a number.
type phraseSet struct {
	byFirst map[string][]phrase // the rest of each phrase, by its first word
	// lengths has, for each initial, a bit for the length of each first word.
	// It spares most words even the map.
	lengths [256]uint32
}

func lengthBit(key string) uint32 { return 1 << (len(key) % 32) }

type phrase []term

type term struct {
	words    map[string]bool
	optional bool
	gap      int
	loose    bool // the gap may hold any word
	end      bool
}

// phrases compiles the word list of that name when it is first used.
func phrases(list string) func() *phraseSet {
	return sync.OnceValue(func() *phraseSet {
		set := &phraseSet{byFirst: map[string][]phrase{}}
		for _, source := range wordLists().Entries(list) {
			var p phrase
			for field := range strings.FieldsSeq(source) {
				p = append(p, compileTerm(field))
			}
			for word := range p[0].words {
				set.byFirst[word] = append(set.byFirst[word], p[1:])
				set.lengths[word[0]] |= lengthBit(word)
			}
		}
		return set
	})
}

func compileTerm(source string) term {
	if source == "$" {
		return term{end: true}
	}
	if gap, err := strconv.Atoi(strings.TrimLeft(source, "~.")); err == nil {
		return term{gap: gap, loose: source[0] == '.'}
	}
	t := term{words: map[string]bool{}}
	source, t.optional = strings.CutSuffix(source, "?")
	for word := range strings.SplitSeq(source, "|") {
		word, inflected := strings.CutSuffix(word, "*")
		t.words[word] = true
		if inflected {
			for _, form := range inflections(word) {
				t.words[form] = true
			}
		}
	}
	return t
}

// inflections errs towards more forms: those that are not words match nothing.
func inflections(word string) []string {
	stem, last := word[:len(word)-1], word[len(word)-1:]
	switch last {
	case "e":
		return []string{word + "s", word + "d", stem + "ing"}
	case "y":
		return []string{word + "s", word + "ed", word + "ing", stem + "ies", stem + "ied"}
	}
	return []string{word + "s", word + "es", word + "ed", word + "ing", word + last + "ed", word + last + "ing"}
}

// prefix returns the length of the longest phrase that words start with, or 0.
func (set *phraseSet) prefix(words []word) int {
	if len(words) == 0 || !set.mayStart(words[0].key) {
		return 0
	}
	longest := 0
	for _, rest := range set.byFirst[words[0].key] {
		if n, ok := rest.match(words[1:]); ok {
			longest = max(longest, 1+n)
		}
	}
	return longest
}

func (set *phraseSet) mayStart(key string) bool { return set.lengths[key[0]]&lengthBit(key) != 0 }

func (set *phraseSet) starts(words []word) bool { return set.prefix(words) > 0 }

// find returns where the first phrase in words starts and ends, or -1 twice.
func (set *phraseSet) find(words []word) (start, end int) {
	for i := range words {
		if !set.mayStart(words[i].key) {
			continue
		}
		if n := set.prefix(words[i:]); n > 0 {
			return i, i + n
		}
	}
	return -1, -1
}

func (set *phraseSet) within(words []word) bool {
	start, _ := set.find(words)
	return start >= 0
}

func (set *phraseSet) in(sentences []sentence) bool {
	return slices.ContainsFunc(sentences, func(s sentence) bool { return set.within(s.words) })
}

// count returns how many of the sentences hold a phrase.
func (set *phraseSet) count(sentences []sentence) int {
	n := 0
	for _, s := range sentences {
		if set.within(s.words) {
			n++
		}
	}
	return n
}

func (p phrase) match(words []word) (length int, ok bool) {
	if len(p) == 0 {
		return 0, true
	}
	t, rest := p[0], p[1:]
	switch {
	case t.end:
		return 0, len(words) == 0 || words[0].key == punctuation
	case t.gap > 0:
		for skip := 0; skip <= min(t.gap, len(words)); skip++ {
			if n, ok := rest.match(words[skip:]); ok {
				return skip + n, true
			}
			if !t.loose && skip < len(words) && endsNounPhrase(words[skip].key) {
				break
			}
		}
		return 0, false
	case len(words) > 0 && (t.words[words[0].key] || words[0].capital && t.words["^"]):
		if n, ok := rest.match(words[1:]); ok {
			return 1 + n, true
		}
	}
	if t.optional {
		return rest.match(words)
	}
	return 0, false
}

func endsNounPhrase(key string) bool {
	switch key {
	case punctuation, "and", "or", "but", "then", "so", "if", "when", "where", "which", "because", "is", "are", "was",
		"in", "on", "at", "to", "for", "from", "with", "without", "by", "about", "into", "after", "before":
		return true
	}
	return false
}
