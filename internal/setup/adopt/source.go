package adopt

import (
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A source is a YAML file with the place of each node in its bytes. The parser
// tells only where a node starts, by line and character.
type source struct {
	text  string
	root  *yaml.Node
	lines []int // where each starts
}

const (
	byteOrderMark = "\uFEFF"
	blanks        = " \t\r\n"
)

func newSource(text string) (source, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		return source{}, err
	}
	s := source{text: text, root: &doc, lines: []int{len(text) - len(strings.TrimPrefix(text, byteOrderMark))}}
	if len(doc.Content) > 0 {
		s.root = doc.Content[0]
	}
	for i, r := range text {
		// The parser counts all that YAML 1.1 calls a line break.
		if strings.ContainsRune("\n\r\u0085\u2028\u2029", r) && !strings.HasPrefix(text[i:], "\r\n") {
			s.lines = append(s.lines, i+utf8.RuneLen(r))
		}
	}
	return s, nil
}

// start is where a node starts, with its anchor and tag.
func (s source) start(n *yaml.Node) int {
	if n.Line > len(s.lines) {
		return len(s.text)
	}
	at := s.lines[n.Line-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(s.text[at:])
		at += size
	}
	return at
}

// body is where a node starts after its anchor and tag.
func (s source) body(n *yaml.Node) int {
	at := s.start(n)
	for s.at(at, "&!") {
		for at < len(s.text) && !s.at(at, blanks) {
			at++
		}
		at = s.skip(at, blanks)
	}
	return at
}

// end is just past a node's last byte.
func (s source) end(n *yaml.Node) int {
	switch {
	case n.Kind == yaml.AliasNode:
		return s.start(n) + len("*"+n.Value)
	case n.Kind == yaml.ScalarNode:
		return s.scalarEnd(n)
	case len(n.Content) == 0:
		return s.past(s.skip(s.past(s.body(n)), blanks))
	case isFlow(n):
		return s.past(s.skip(s.end(n.Content[len(n.Content)-1]), blanks+","))
	}
	return s.end(n.Content[len(n.Content)-1])
}

func (s source) scalarEnd(n *yaml.Node) int {
	at := s.body(n)
	switch {
	case isQuoted(n):
		return s.closingQuote(at)
	case isBlock(n):
		header := s.text[at:s.lineEnd(at)]
		at = s.lineEnd(s.pastText(s.lineEnd(at), n.Value))
		// Blank lines that the value keeps are part of it too.
		kept := strings.Count(n.Value[len(strings.TrimRight(n.Value, blanks)):], "\n")
		if indicators, _, _ := strings.Cut(header, "#"); !strings.Contains(indicators, "-") {
			kept--
		}
		for range kept {
			at = s.lineEnd(s.nextLine(at))
		}
		return at
	case n.Value == "":
		return s.start(n)
	}
	return s.pastText(at, n.Value)
}

// pastText passes over a value that is written without escapes, and so differs
// from its source in white space alone.
func (s source) pastText(at int, value string) int {
	for i := range len(value) {
		if !strings.Contains(blanks, value[i:i+1]) {
			at = s.past(at + max(0, strings.IndexByte(s.text[at:], value[i])))
		}
	}
	return at
}

func (s source) closingQuote(open int) int {
	for at := open + 1; at < len(s.text); at++ {
		switch quote := s.text[open]; {
		case quote == '"' && s.text[at] == '\\', quote == '\'' && strings.HasPrefix(s.text[at:], "''"):
			at++
		case s.text[at] == quote:
			return at + 1
		}
	}
	return len(s.text)
}

// inside is the span of a scalar without its quotes or its block header.
func (s source) inside(n *yaml.Node) (from, to int) {
	from, to = s.body(n), s.end(n)
	switch {
	case isQuoted(n):
		return from + 1, to - 1
	case isBlock(n):
		return s.lineEnd(from), to
	}
	return min(from, to), to
}

// dash is where the "-" of an item of a block list stands.
func (s source) dash(list *yaml.Node, i int) int {
	if i == 0 {
		return s.body(list)
	}
	return s.skip(s.end(list.Content[i-1]), blanks)
}

// at reports whether one of the characters stands at that place.
func (s source) at(at int, chars string) bool {
	return at < len(s.text) && strings.IndexByte(chars, s.text[at]) >= 0
}

func (s source) past(at int) int { return min(at+1, len(s.text)) }

// skip passes over comments and the characters.
func (s source) skip(at int, chars string) int {
	for s.at(at, chars+"#") {
		if s.at(at, "#") {
			at = s.lineEnd(at)
		} else {
			at++
		}
	}
	return at
}

func (s source) lineStart(at int) int { return strings.LastIndexAny(s.text[:at], "\r\n") + 1 }

func (s source) lineEnd(at int) int {
	if i := strings.IndexAny(s.text[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(s.text)
}

func (s source) nextLine(at int) int {
	if at = s.lineEnd(at); strings.HasPrefix(s.text[at:], "\r\n") {
		at++
	}
	return s.past(at)
}

// previousEnd is the end of the line before.
func (s source) previousEnd(at int) int {
	if at = s.lineStart(at); strings.HasSuffix(s.text[:at], "\r\n") {
		at--
	}
	return max(0, at-1)
}

func (s source) line(at int) string { return s.text[s.lineStart(at):s.lineEnd(at)] }

func (s source) isBlankLine(at int) bool { return strings.Trim(s.line(at), blanks) == "" }

// commentColumn is the indentation of a line that is a comment, else -1.
func (s source) commentColumn(at int) int {
	line := s.line(at)
	if rest := strings.TrimLeft(line, " "); strings.HasPrefix(rest, "#") {
		return len(line) - len(rest)
	}
	return -1
}

// lineBreak is the one in use just above a place.
func (s source) lineBreak(at int) string {
	if above := s.text[s.previousEnd(at):s.lineStart(at)]; above != "" {
		return above
	}
	return "\n"
}

// An edit replaces a span of a source.
type edit struct {
	from, to int
	text     string
}

func insert(at int, text string) edit { return edit{at, at, text} }

// apply makes the edits; those at one place keep their order. It reports false if two overlap.
func (s source) apply(edits []edit) (string, bool) {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		if e.from < done || e.to < e.from {
			return "", false
		}
		out.WriteString(s.text[done:e.from] + e.text)
		done = e.to
	}
	return out.String() + s.text[done:], true
}
