package adopt

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The edits here come in pairs: what one adds, the other takes out to the byte.

// written returns an entry as it stands in the file.
func (s source) written(e entry) string { return s.text[s.start(e.key):s.end(e.value)] }

func (s source) replaceEntry(e entry, text string) edit {
	return edit{s.start(e.key), s.end(e.value), text}
}

// withComments is the span of an entry with the comments just above it, and the one that ends its line.
func (s source) withComments(e entry) (from, to int) {
	from, to = s.start(e.key), s.end(e.value)
	if isFlow(e.parent) {
		return from, to
	}
	column := from - s.lineStart(from)
	previous := 0 // the end of the value before, whose own lines may look like comments
	if e.index > 0 {
		previous = s.end(e.parent.Content[e.index-1])
	}
	for above := s.previousEnd(from); above > previous && s.commentColumn(above) == column; above = s.previousEnd(from) {
		from = s.lineStart(above) + column
	}
	return from, s.lineEnd(to)
}

// writtenWithComments returns that span.
func (s source) writtenWithComments(e entry) string {
	from, to := s.withComments(e)
	return s.text[from:to]
}

// addEntry adds to a mapping after one of its values, or else at its end.
func (s source) addEntry(mapping, after *yaml.Node, text string) edit {
	if len(mapping.Content) == 0 {
		return insert(s.past(s.body(mapping)), text)
	}
	if after == nil {
		after = mapping.Content[len(mapping.Content)-1]
	}
	if isFlow(mapping) {
		return insert(s.end(after), ", "+text)
	}
	return insert(s.lineEnd(s.end(after)), s.styleOf(mapping).newLine()+text)
}

func (s source) removeEntry(e entry) edit {
	siblings := e.parent.Content
	switch {
	case len(siblings) == 2:
		return s.replaceEntry(e, "")
	case e.index == 0:
		return edit{from: s.start(e.key), to: s.start(siblings[2])}
	case isFlow(e.parent):
		return edit{from: s.end(siblings[e.index-1]), to: s.end(e.value)}
	}
	return edit{from: s.previousEnd(s.start(e.key)), to: s.lineEnd(s.end(e.value))}
}

// surround adds an item before and an item after one of a list. Comments stay
// with the item that they describe, and blank lines part the new ones as they do the old.
func (s source) surround(list *yaml.Node, i int, before, after string) []edit {
	item := list.Content[i]
	if isFlow(list) {
		return []edit{insert(s.start(item), before+", "), insert(s.end(item), ", "+after)}
	}
	dash := s.dash(list, i)
	top, bottom := s.lineStart(dash), s.lineEnd(s.end(item))
	column, lineBreak := dash-top, s.lineBreak(dash)
	for top > 0 && s.commentColumn(s.previousEnd(top)) == column {
		top = s.lineStart(s.previousEnd(top))
	}
	for at := s.nextLine(bottom); at < len(s.text) && (s.isBlankLine(at) || s.commentColumn(at) > column); at = s.nextLine(at) {
		if !s.isBlankLine(at) {
			bottom = s.lineEnd(at)
		}
	}
	above, below := lineBreak, lineBreak
	if s.isBlankLine(s.previousEnd(top)) {
		if above += lineBreak; !s.isBlankLine(bottom) {
			below += lineBreak
		}
	}
	bullet := strings.Repeat(" ", column) + "- "
	if !isFlow(item) {
		bullet += strings.Repeat(" ", max(0, s.styleOf(item).column-len(bullet)))
	}
	return []edit{insert(top, bullet+before+above), insert(bottom, below+bullet+after)}
}

// removeBefore takes out an item that [source.surround] put before another.
func (s source) removeBefore(list *yaml.Node, i int) edit {
	if isFlow(list) {
		return edit{from: s.start(list.Content[i]), to: s.start(list.Content[i+1])}
	}
	to := s.nextLine(s.end(list.Content[i]))
	if s.isBlankLine(to) {
		to = s.nextLine(to)
	}
	return edit{from: s.lineStart(s.dash(list, i)), to: to}
}

// removeAfter takes out an item that [source.surround] put after another.
func (s source) removeAfter(list *yaml.Node, i int) edit {
	previous := s.end(list.Content[i-1])
	if isFlow(list) {
		return edit{from: previous, to: s.end(list.Content[i])}
	}
	from := s.previousEnd(s.dash(list, i))
	if from > previous && s.isBlankLine(from) {
		from = s.previousEnd(from)
	}
	return edit{from: from, to: s.lineEnd(s.end(list.Content[i]))}
}

// A style is how the entries of a mapping are written.
type style struct {
	flow      bool
	column    int
	lineBreak string
}

func (s source) styleOf(mapping *yaml.Node) style {
	st := style{flow: isFlow(mapping), lineBreak: s.lineBreak(s.start(mapping))}
	if len(mapping.Content) > 0 {
		st.column = mapping.Content[0].Column - 1
	}
	return st
}

// deeper is the style of a mapping that is nested in one of this style.
func (st style) deeper() style {
	st.column += 2
	return st
}

func (st style) newLine() string { return st.lineBreak + strings.Repeat(" ", st.column) }

func (st style) mapping(entries ...string) string {
	if st.flow {
		return "{ " + strings.Join(entries, ", ") + " }"
	}
	return strings.Join(entries, st.newLine())
}

// under writes a mapping as the value of a key.
func (st style) under(key string, entries ...string) string {
	if st.flow {
		return key + ": " + st.mapping(entries...)
	}
	return key + ":" + st.newLine() + st.mapping(entries...)
}

// entry writes a text on one line, in quotes only where it needs them.
func (st style) entry(key, value string) string {
	var read yaml.Node
	plain := !st.flow || !strings.ContainsAny(value, ",[]{}?:")
	if plain && yaml.Unmarshal([]byte("key: "+value), &read) == nil && len(read.Content) > 0 {
		if n := find(read.Content[0], "key").value; n != nil && n.Value == value && n.Tag != "!!null" {
			return key + ": " + value
		}
	}
	return key + ": " + strconv.Quote(value) // YAML has all of Go's escapes
}
