package tokens

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type class uint8

const (
	end class = iota
	letter
	number
	space
	symbol
)

// classify returns the class and length of the first character of s.
func classify(s string) (class, int) {
	if s == "" {
		return end, 0
	}
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case unicode.IsLetter(r):
		return letter, size
	case unicode.IsNumber(r):
		return number, size
	case unicode.IsSpace(r):
		return space, size
	}
	return symbol, size
}

// skip returns the offset in s at which the run of class c that starts at from ends.
func skip(s string, from int, c class) int {
	for {
		next, size := classify(s[from:])
		if next != c {
			return from
		}
		from += size
	}
}

// pieceLength returns the length of the first piece of s, which is not empty. No token
// spans two pieces. It follows cl100k's pattern, one alternative after another:
//
//	(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+
func pieceLength(s string) int {
	if n := contractionLength(s); n > 0 {
		return n
	}
	first, size := classify(s)
	second, _ := classify(s[size:])
	switch {
	case first == number:
		return numberLength(s)
	case first == letter, second == letter && s[0] != '\r' && s[0] != '\n':
		return skip(s, size, letter)
	case first == symbol, second == symbol && s[0] == ' ':
		return len(s) - len(strings.TrimLeft(s[skip(s, size, symbol):], "\r\n"))
	}
	return spaceLength(s)
}

func contractionLength(s string) int {
	if s[0] != '\'' {
		return 0
	}
	for _, ending := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
		if len(s) >= len(ending) && strings.EqualFold(s[:len(ending)], ending) {
			return len(ending)
		}
	}
	return 0
}

func numberLength(s string) int {
	n := 0
	for range 3 {
		c, size := classify(s[n:])
		if c != number {
			break
		}
		n += size
	}
	return n
}

// spaceLength takes white space up to its last line break; failing that, all but the
// last character, which goes with the word after it.
func spaceLength(s string) int {
	run := s[:skip(s, 0, space)]
	if i := strings.LastIndexAny(run, "\r\n"); i >= 0 {
		return i + 1
	}
	if _, last := utf8.DecodeLastRuneInString(run); len(run) < len(s) && last < len(run) {
		return len(run) - last
	}
	return len(run)
}
