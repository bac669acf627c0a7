// Package tokens counts text in tiktoken's cl100k_base tokens, offline.
package tokens

import (
	"iter"
	"math"
	"runtime"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
)

// maxPiece is the most bytes that the encoder gets at once: it is quadratic on an unbroken run.
const maxPiece = 512

// minShare is the fewest words that are worth a goroutine.
const minShare = 64

// encoder takes about 0.1 s and 25 MB to load, so it waits for the first count.
var encoder = sync.OnceValue(func() *tiktoken.Tiktoken {
	tiktoken.SetBpeLoader(embedded{})
	e, err := tiktoken.GetEncoding(tiktoken.MODEL_CL100K_BASE)
	if err != nil {
		panic(err) // The vocabulary is part of the binary.
	}
	return e
})

// Count returns the number of cl100k tokens in s. Special tokens such as
// <|endoftext|> are ordinary text. It is safe for concurrent use.
func Count(s string) int { return CountEach([]string{s})[0] }

// CountEach returns the [Count] of each text. The encoder is slow and words
// repeat, so it sees each distinct word once, on every core if there are many.
func CountEach(texts []string) []int {
	var words []string
	index := map[string]int{}
	for _, s := range texts {
		for word := range splitWords(s) {
			if _, known := index[word]; !known {
				index[word], words = len(words), append(words, word)
			}
		}
	}

	sizes := make([]int, len(words))
	var workers sync.WaitGroup
	share := max(minShare, len(words)/runtime.GOMAXPROCS(0)+1)
	for from := 0; from < len(words); from += share {
		workers.Go(func() {
			for i := from; i < min(from+share, len(words)); i++ {
				sizes[i] = len(encoder().EncodeOrdinary(words[i]))
			}
		})
	}
	workers.Wait()

	counts := make([]int, len(texts))
	for i, s := range texts {
		for word := range splitWords(s) {
			counts[i] += sizes[index[word]]
		}
	}
	return counts
}

func splitWords(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := s; rest != ""; {
			n := wordLength(rest)
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// wordLength cuts before a word's leading space or at the start of a line, which no
// token spans. With neither in reach it cuts anyway, which may cost a token or two.
func wordLength(s string) int {
	for i := 1; i < min(len(s), maxPiece+1); i++ {
		if before := s[i-1]; before != '\n' && (before != ' ' || i == 1) {
			continue
		}
		if r, _ := utf8.DecodeRuneInString(s[i:]); unicode.IsSpace(r) {
			continue
		}
		if s[i-1] == ' ' {
			return i - 1
		}
		return i
	}
	if len(s) <= maxPiece {
		return len(s)
	}
	n := maxPiece
	for n > maxPiece-utf8.UTFMax && !utf8.RuneStart(s[n]) {
		n--
	}
	return n
}

// Scaled returns Count(s) multiplied by factor and rounded. cl100k is not Claude's
// tokenizer and counts low; the factor makes up for that.
func Scaled(s string, factor float64) int {
	return int(math.Round(float64(Count(s)) * factor))
}
