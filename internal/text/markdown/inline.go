package markdown

import "strings"

// quotingTags are the HTML elements whose content is not the author's prose.
var quotingTags = [...]string{"code", "pre", "blockquote", "script", "style", "textarea", "samp", "tt"}

// An inlineScanner finds the code spans, comments and quoting elements of a
// document's blocks, in order.
type inlineScanner struct {
	// open is what an HTML block left open, to hide the blocks that follow.
	open element
}

// An element is a comment or a quoting tag that awaits its end.
type element struct {
	tag   string // empty for a comment
	depth int
}

func (s *inlineScanner) scan(block *Block, content string) {
	if s.open.depth > 0 {
		content = content[s.open.skip(content):]
	}
	if !strings.ContainsAny(content, "`<") {
		block.Text = strings.TrimSpace(content)
		block.Prose = block.Text
		return
	}

	var text, prose strings.Builder
	runs := backtickRuns(content)
	unclosed := map[string]bool{} // looking again for each would be quadratic
	for at := 0; at < len(content); {
		rest := content[at:]
		var length int
		role := words
		switch rest[0] {
		case '\\':
			length = min(2, len(rest))
		case '`':
			length = leadingBackticks(rest)
			if end, ok := runs.next(length, at+length); ok {
				block.Spans = append(block.Spans, strings.TrimSpace(content[at+length:end]))
				length, role = end+length-at, quoted
			}
		case '<':
			if length, role = s.tag(rest, block.Kind == HTML, unclosed); role == quoted {
				block.Spans = append(block.Spans, innerHTML(rest[:length]))
			}
		default:
			if length = strings.IndexAny(rest, "\\`<"); length < 0 {
				length = len(rest)
			}
		}
		switch role {
		case words:
			text.WriteString(rest[:length])
			prose.WriteString(rest[:length])
		case quoted:
			text.WriteString(rest[:length])
			prose.WriteString(CodeMark)
		case hidden:
		}
		at += length
	}
	block.Text, block.Prose = strings.TrimSpace(text.String()), strings.TrimSpace(prose.String())
}

// A role is what a piece of inline content is to its reader.
type role int

const (
	words role = iota
	quoted
	hidden
)

// tag measures the piece that starts at a "<". An element without an end runs
// on if it is in an HTML block, and is otherwise mere text.
func (s *inlineScanner) tag(rest string, inHTML bool, unclosed map[string]bool) (int, role) {
	e, role := element{depth: 1}, hidden
	if !strings.HasPrefix(rest, "<!--") {
		if e.tag, role = quotingTag(rest[1:]), quoted; e.tag == "" {
			return 1, words
		}
	}
	if unclosed[e.tag] {
		return 1, words
	}
	length := 2 + e.skip(rest[2:])
	if e.depth > 0 && !inHTML {
		unclosed[e.tag] = true
		return 1, words
	}
	s.open = e
	return length, role
}

// skip returns how much of s is within the element, and updates its depth.
func (e *element) skip(s string) int {
	if e.tag == "" {
		end := strings.Index(s, "-->")
		if end < 0 {
			return len(s)
		}
		e.depth = 0
		return end + len("-->")
	}
	for at := range len(s) {
		if s[at] != '<' {
			continue
		}
		name, closing := strings.CutPrefix(s[at+1:], "/")
		switch {
		case quotingTag(name) != e.tag:
		case !closing:
			e.depth++
		default:
			if e.depth--; e.depth == 0 {
				return min(len(s), at+len("</>")+len(e.tag))
			}
		}
	}
	return len(s)
}

// quotingTag returns the one of quotingTags that s starts with, or "".
func quotingTag(s string) string {
	for _, tag := range quotingTags {
		if len(s) > len(tag) && strings.EqualFold(s[:len(tag)], tag) && strings.IndexByte("> \t\n", s[len(tag)]) >= 0 {
			return tag
		}
	}
	return ""
}

func innerHTML(element string) string {
	_, inner, _ := strings.Cut(element, ">")
	if end := strings.LastIndex(inner, "</"); end >= 0 {
		inner = inner[:end]
	}
	return strings.TrimSpace(inner)
}

// runIndex holds, for each length, the offsets of the runs of that many backticks.
type runIndex map[int][]int

func backtickRuns(s string) runIndex {
	runs := runIndex{}
	for at := 0; ; {
		gap := strings.IndexByte(s[at:], '`')
		if gap < 0 {
			return runs
		}
		at += gap
		length := leadingBackticks(s[at:])
		runs[length] = append(runs[length], at)
		at += length
	}
}

// next returns the first run of a length at or after an offset, and forgets those before it.
func (r runIndex) next(length, from int) (int, bool) {
	offsets := r[length]
	for len(offsets) > 0 && offsets[0] < from {
		offsets = offsets[1:]
	}
	r[length] = offsets
	if len(offsets) == 0 {
		return 0, false
	}
	return offsets[0], true
}

func leadingBackticks(s string) int {
	return len(s) - len(strings.TrimLeft(s, "`"))
}
