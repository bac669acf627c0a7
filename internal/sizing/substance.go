package sizing

import "unicode"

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
