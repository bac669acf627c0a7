package pack

import (
	"cmp"
	"math"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/text/tokens"
)

// A size is an amount of text in each unit that can be limited. Its tokens are unscaled.
type size struct{ tokens, chars, bytes int }

func measure(s string) size {
	return size{tokens.Count(s), utf8.RuneCountInString(s), len(s)}
}

func (s size) plus(t size) size {
	return size{s.tokens + t.tokens, s.chars + t.chars, s.bytes + t.bytes}
}

func (s size) minus(t size) size {
	return size{s.tokens - t.tokens, s.chars - t.chars, s.bytes - t.bytes}
}

func (s size) percent(n int) size {
	share := func(whole int) int { return int(float64(whole) * float64(n) / 100) }
	return size{share(s.tokens), share(s.chars), share(s.bytes)}
}

func (s size) atMost(t size) size {
	return size{min(s.tokens, t.tokens), min(s.chars, t.chars), min(s.bytes, t.bytes)}
}

func (s size) within(limit size) bool { return s.atMost(limit) == s }

// holds is measure(text).within(s), without counting the tokens of what is plainly too long.
func (s size) holds(text string) bool { return len(text) <= s.bytes && measure(text).within(s) }

// size returns the most text that is within the limits.
func (o Options) size() size {
	const unlimited = 1 << 30
	most := min(o.Tokens, unlimited/8)
	unscaled := int(float64(most)/o.Factor) + 1
	for o.scale(unscaled) > most {
		unscaled--
	}
	return size{unscaled, cmp.Or(o.Chars, unlimited), cmp.Or(o.Bytes, unlimited)}
}

func (o Options) scale(unscaled int) int { return int(math.Round(float64(unscaled) * o.Factor)) }
