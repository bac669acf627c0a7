package pack

import (
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxUnit is the most bytes in a unit, and so the coarsest that a cut can be.
	maxUnit = 240
	// smallUnit takes its place where there is no room for a unit that long.
	smallUnit = 80
	// GapMark stands where text was taken out.
	GapMark = "[… cut …]"
)

// A passage is a text in the units that an excerpt takes or leaves: lines, and the
// sentences of long lines.
type passage []unit

type unit struct {
	text       string // With its line end and any blank lines after it.
	startsLine bool
	fence      *fence // The code block that it is in. The fence lines themselves are not units.
}

type fence struct{ opener, marks string }

func newPassage(text string) passage { return inUnits(text, maxUnit) }

func inUnits(text string, most int) passage {
	var (
		units passage
		open  *fence
		blank int // Bytes of blank lines since the last unit.
	)
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		switch marks := fenceMarks(trimmed); {
		case trimmed == "":
			if blank++; blank == 1 && len(units) > 0 && units[len(units)-1].fence == open {
				units[len(units)-1].text += "\n"
			}
		case open == nil && marks != "":
			open = &fence{opener: trimmed[:unitLength(trimmed, maxUnit)], marks: marks}
		case open != nil && marks == trimmed && strings.HasPrefix(marks, open.marks):
			open = nil
		default:
			blank = 0
			for rest := line; rest != ""; {
				n := unitLength(rest, most)
				units = append(units, unit{text: rest[:n], startsLine: rest == line, fence: open})
				rest = rest[n:]
			}
		}
	}
	return units
}

// fenceMarks returns the backticks or tildes with which a trimmed line opens or closes a code block.
func fenceMarks(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") || len(line)-len(info) > maxUnit/2 {
		return ""
	}
	return line[:len(line)-len(info)]
}

// unitLength ends a unit of a long line after a sentence, else after a word, else
// between two characters, where the second is no accent on the first.
func unitLength(line string, most int) int {
	if len(line) <= most {
		return len(line)
	}
	const shortest = 20
	for _, ends := range [][]string{{". ", "! ", "? ", "。"}, {" "}} {
		for _, end := range ends {
			if i := strings.LastIndex(line[:most], end); i >= shortest {
				return i + len(end)
			}
		}
	}
	whole := 0
	for n := most; n > 0; n-- {
		if !utf8.RuneStart(line[n]) {
			continue
		}
		if r, _ := utf8.DecodeRuneInString(line[n:]); !unicode.IsMark(r) {
			return n
		}
		whole = max(whole, n)
	}
	return max(whole, 1)
}

// endsFirst prefers the start of the passage and, half as much, its end.
func (p passage) endsFirst() []int {
	order := make([]int, 0, len(p))
	for head, tail := 0, len(p)-1; head <= tail; {
		if len(order)%3 == 1 {
			order = append(order, tail)
			tail--
		} else {
			order = append(order, head)
			head++
		}
	}
	return order
}

// excerpt returns the longest beginning of preference that fits, put back in the order
// of the text, or "" if there is none.
func (p passage) excerpt(preference []int, fits func(string) bool) string {
	take := func(n int) string { return p.join(slices.Sorted(slices.Values(preference[:n]))) }
	// Doubling first keeps the work in proportion to the excerpt, not to the passage.
	low, high := 0, 1
	for high <= len(preference) && fits(take(high)) {
		low, high = high, 2*high
	}
	high = min(high, len(preference)+1)
	n := low + sort.Search(high-low-1, func(i int) bool { return !fits(take(low + 1 + i)) })
	if n == 0 {
		return ""
	}
	return take(n)
}

// join writes the chosen units, marking each gap and fencing each piece of a code block.
func (p passage) join(chosen []int) string {
	var (
		b    strings.Builder
		open *fence
		next int
	)
	endLine := func() {
		if b.Len() > 0 && !strings.HasSuffix(b.String(), "\n") {
			b.WriteByte('\n')
		}
	}
	writeLine := func(line string) {
		endLine()
		b.WriteString(line + "\n")
	}
	for _, i := range chosen {
		u := p[i]
		if open != nil && open != u.fence {
			writeLine(open.marks)
		}
		if i > next && u.startsLine {
			writeLine(GapMark)
		}
		if u.fence != nil && u.fence != open {
			writeLine(u.fence.opener)
		}
		if i > next && !u.startsLine {
			// On the same line, so that the middle of a line cannot turn into a fence.
			b.WriteString(GapMark + " ")
		}
		b.WriteString(u.text)
		open, next = u.fence, i+1
	}
	if open != nil {
		writeLine(open.marks)
	}
	if next < len(p) {
		writeLine(GapMark)
	}
	return strings.TrimRight(b.String(), "\n")
}
