// Package tokens counts text in tiktoken's cl100k_base tokens, offline.
//
// Only counts are needed, so the package carries its own small counter: a general
// encoder spends a third of a second building tables at every start and is quadratic
// on a long unbroken run. The tests hold the counts equal to tiktoken-go's.
package tokens

import "math"

// Count returns the number of cl100k tokens in s. Special tokens such as
// <|endoftext|> are ordinary text. It is safe for concurrent use.
func Count(s string) int {
	if s == "" {
		return 0
	}
	m := merger{ranks: vocabulary()}
	total := 0
	for s != "" {
		n := pieceLength(s)
		total += m.count(s[:n])
		s = s[n:]
	}
	return total
}

// Scaled returns Count(s) multiplied by factor and rounded. cl100k is not Claude's
// tokenizer and counts low; the factor makes up for that.
func Scaled(s string, factor float64) int {
	return int(math.Round(float64(Count(s)) * factor))
}
