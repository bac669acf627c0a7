package text

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Commas writes n with thousands separators: "12,345".
func Commas(n int) string { return inThousands(strconv.Itoa(n)) }

func inThousands(digits string) string {
	first := strings.IndexFunc(digits, unicode.IsDigit)
	for i := len(digits) - 3; i > first; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Dollars writes an amount to the cent: "$1,234.50". One too large to hold its cents gets an exponent.
func Dollars(amount float64) string {
	const mostExactCents = 1 << 53
	cents := math.Round(100 * amount)
	if math.IsNaN(cents) || math.Abs(cents) >= mostExactCents {
		return fmt.Sprintf("$%g", amount)
	}
	whole, fraction, _ := strings.Cut(fmt.Sprintf("%.2f", math.Abs(cents)/100), ".")
	sign := ""
	if cents < 0 {
		sign = "-"
	}
	return sign + "$" + inThousands(whole) + "." + fraction
}

// Count writes n with a noun whose plural adds an "s": "1 file", "1,200 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Commas(n) + " " + noun
}

// Bytes writes a size limit in the largest unit that divides it: "10 MB".
func Bytes(n int) string {
	switch {
	case n > 0 && n%(1<<30) == 0:
		return fmt.Sprintf("%d GB", n>>30)
	case n > 0 && n%(1<<20) == 0:
		return fmt.Sprintf("%d MB", n>>20)
	case n > 0 && n%(1<<10) == 0:
		return fmt.Sprintf("%d KB", n>>10)
	}
	return Count(n, "byte")
}

// List joins items as a sentence does: List(items, "or") is "a, b or c".
func List(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Truncate shortens s to at most limit characters, the last of them "…".
func Truncate(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	for offset := range s {
		if limit--; limit == 0 {
			return s[:offset] + "…"
		}
	}
	return ""
}

// Printable makes someone else's text safe as part of one terminal line: white
// space becomes a blank, and control and direction characters become U+FFFD.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return utf8.RuneError
		}
		return r
	}, s)
}

// HasAnyPrefix reports whether s starts with one of the prefixes.
func HasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// Nearest returns the choice that word is most likely a misspelling of.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(Truncate(word, 100))
	nearest, least := "", 0
	for _, choice := range choices {
		distance := 2 * editDistance(word, strings.ToLower(choice))
		if strings.Contains(word, choice) || strings.Contains(choice, word) {
			distance = min(distance, 3) // "max_turns" for "turns": nearer than two typos
		}
		if nearest == "" || distance < least {
			nearest, least = choice, distance
		}
	}
	return nearest
}

// editDistance is the Levenshtein distance, over bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
