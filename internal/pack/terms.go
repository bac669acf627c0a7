package pack

import (
	"bytes"
	"iter"
	"unicode"
	"unicode/utf8"
)

// maxTerm is the most bytes in a term; longer ones are hashes and encoded data.
const maxTerm = 64

// terms yields the search terms of s: its words in lower case without their endings.
// An identifier gives its parts and then itself, so parseHTTPHeader gives "pars", "http",
// "header" and "parsehttpheader", as parse_http_header does. Scripts that put no space
// between words give each pair of characters. A term is valid until the next one.
func terms(s string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		t := termScanner{yield: yield}
		var previous rune
		for i, r := range s {
			if t.stopped {
				return
			}
			switch {
			case r == '_':
				t.endPart()
			case isUnspaced(r):
				t.endWord()
				if isUnspaced(previous) {
					t.emit(utf8.AppendRune(utf8.AppendRune(t.scratch[:0], previous), r))
				}
			case unicode.IsLetter(r), unicode.IsDigit(r), r > unicode.MaxASCII && unicode.IsMark(r):
				if unicode.IsUpper(r) && startsPart(previous, s[i+utf8.RuneLen(r):]) {
					t.endPart()
				}
				t.word = utf8.AppendRune(t.word, unicode.ToLower(r))
			default:
				t.endWord()
			}
			previous = r
		}
		t.endWord()
	}
}

// startsPart reports whether a capital begins a new part of an identifier:
// the H of parseHTTP, and the second H of HTTPHeader, but not the L of URLs.
func startsPart(previous rune, rest string) bool {
	if !unicode.IsUpper(previous) {
		return true
	}
	isLower := func(i int) bool { return i < len(rest) && rest[i] >= 'a' && rest[i] <= 'z' }
	return isLower(0) && (rest[0] != 's' || isLower(1))
}

func isUnspaced(r rune) bool {
	return r >= 0x0e00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

type termScanner struct {
	yield     func([]byte) bool
	stopped   bool
	word      []byte // The identifier so far, in lower case, without underscores.
	partStart int
	parts     int
	scratch   [maxTerm]byte
}

func (t *termScanner) endPart() {
	if t.partStart < len(t.word) {
		t.emit(t.word[t.partStart:])
		t.partStart = len(t.word)
		t.parts++
	}
}

func (t *termScanner) endWord() {
	t.endPart()
	if t.parts > 1 {
		t.emit(t.word)
	}
	t.word, t.partStart, t.parts = t.word[:0], 0, 0
}

func (t *termScanner) emit(word []byte) {
	if len(word) > 1 && len(word) <= maxTerm && !t.stopped {
		t.stopped = !t.yield(stem(word))
	}
}

// stem takes off the commonest English endings, so that cache, caches, cached and
// caching are one term, and retry, retries and retried another.
func stem(word []byte) []byte {
	const shortest = 3
	cut := func(ending string) bool {
		n := len(word) - len(ending)
		found := n >= shortest && string(word[n:]) == ending
		if found {
			word = word[:n]
		}
		return found
	}
	if !bytes.HasSuffix(word, []byte("ss")) {
		cut("s")
	}
	if cut("ing") || cut("ed") {
		if n := len(word); n > shortest && word[n-1] == word[n-2] && bytes.IndexByte([]byte("lsfz"), word[n-1]) < 0 {
			word = word[:n-1]
		}
	} else {
		cut("e")
	}
	_ = cut("y") || cut("i")
	return word
}
