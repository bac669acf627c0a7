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

// The encoder needs about a second for each megabyte of distinct words. So after
// exactBytes of them, [CountEach] gives it only one new word in sampleEvery.
const (
	exactBytes  = 512 << 10
	sampleEvery = 17
)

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
func Count(s string) int { return count([]string{s}, math.MaxInt)[0] }

// CountEach returns the [Count] of each text, if together they have at most 512 KB
// of distinct words. Further words are estimated from a sample of them.
func CountEach(texts []string) []int { return count(texts, exactBytes) }

// count encodes each distinct word once, since the encoder is slow and words repeat.
// Once exact bytes are spent, the words that it passes over cost as much for each
// byte as those that it samples.
func count(texts []string, exact int) []int {
	var words []string
	index := map[string]int{}
	firstSample, late := 0, 0
	for _, s := range texts {
		for word := range splitWords(s) {
			if _, known := index[word]; known {
				continue
			}
			if exact > 0 {
				exact, firstSample = exact-len(word), firstSample+1
			} else if late++; late%sampleEvery != 1 {
				continue
			}
			index[word], words = len(words), append(words, word)
		}
	}
	sizes := encodeAll(words)

	sampleTokens, sampleBytes := 0, 0
	for i := firstSample; i < len(words); i++ {
		sampleTokens, sampleBytes = sampleTokens+sizes[i], sampleBytes+len(words[i])
	}
	perByte := float64(sampleTokens) / float64(max(sampleBytes, 1))

	counts := make([]int, len(texts))
	for i, s := range texts {
		passedOver := 0
		for word := range splitWords(s) {
			if n, known := index[word]; known {
				counts[i] += sizes[n]
			} else {
				passedOver += len(word)
			}
		}
		counts[i] += int(math.Round(float64(passedOver) * perByte))
	}
	return counts
}

// encodeAll counts the tokens of each word, on every core if there are many.
func encodeAll(words []string) []int {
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
	return sizes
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
