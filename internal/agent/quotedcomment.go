package agent

import "strings"

// QuotedComment finds the first line, counted from 0, that stands inside quotes and starts with #.
// Its author meant it as text, such as a heading, but claude-code-action drops it as a comment.
func (a Args) QuotedComment() (line int, found bool) {
	masked, checked := mask(a.text), 0
	for _, comment := range commentLine().FindAllStringIndex(a.text, -1) {
		start := comment[0]
		if masked[start] != dropped {
			continue // it is inside an expression
		}
		for _, piece := range token().FindAllString(masked[checked:start], -1) {
			if opens := piece == `"` || piece == `'`; opens && strings.Contains(a.text[start:], piece) {
				return strings.Count(a.text[:start], "\n"), true
			}
		}
		checked = comment[1]
	}
	return 0, false
}
