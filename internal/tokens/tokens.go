// Package tokens counts text in tiktoken's cl100k_base tokens, offline.
package tokens

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
)

// maxPiece is the most bytes that the encoder gets at once: it is quadratic on an unbroken run.
const maxPiece = 512

// minShare is the fewest pieces that are worth a goroutine.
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

// CountEach returns the [Count] of each text. It uses every core on many or long ones.
func CountEach(texts []string) []int {
	type piece struct {
		text       string
		of, tokens int
	}
	var pieces []piece
	for i, s := range texts {
		for s != "" {
			n := pieceLength(s)
			pieces, s = append(pieces, piece{text: s[:n], of: i}), s[n:]
		}
	}
	var workers sync.WaitGroup
	for share := range slices.Chunk(pieces, max(minShare, len(pieces)/runtime.GOMAXPROCS(0)+1)) {
		count := func() {
			for i := range share {
				share[i].tokens = len(encoder().EncodeOrdinary(share[i].text))
			}
		}
		if len(share) < minShare {
			count()
		} else {
			workers.Go(count)
		}
	}
	workers.Wait()
	counts := make([]int, len(texts))
	for _, p := range pieces {
		counts[p.of] += p.tokens
	}
	return counts
}

// pieceLength cuts before a word's leading space or at the start of a line, which no
// token spans. With neither in reach it cuts anyway, which may cost a token or two.
func pieceLength(s string) int {
	if len(s) <= maxPiece {
		return len(s)
	}
	for i := maxPiece; i > 1; i-- {
		if before := s[i-1]; before != ' ' && before != '\n' {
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
