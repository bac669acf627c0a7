package spec

import "strings"

// maskInnerFences keeps a quoted Markdown file in one code block.
//
// Plans often give such a file in a "markdown" fence with fences of the same length
// inside. By CommonMark the first of those ends it, and the headings of the quoted
// file become the plan's own. The author and the agent both read them as nested.
// A fence that never closes on that reading is left to CommonMark.
func maskInnerFences(source string) string {
	if !strings.Contains(source, "```markdown") && !strings.Contains(source, "```md") {
		return source
	}
	lines := strings.SplitAfter(source, "\n")
	var (
		outer           int   // the length of the open fence, or 0
		inner           []int // the lines of the fences within it
		quotes, inInner bool
	)
	for i, line := range lines {
		line = strings.TrimSpace(line)
		info := strings.TrimLeft(line, "`")
		switch length := len(line) - len(info); {
		case length < max(3, outer), strings.Contains(info, "`"):
		case outer == 0:
			outer, quotes = length, info == "markdown" || info == "md"
		case info != "":
			if quotes {
				inner, inInner = append(inner, i), true
			}
		// A bare fence opens a block if text follows at once, and closes the file if not.
		case inInner, len(inner) > 0 && i+1 < len(lines) && strings.TrimSpace(lines[i+1]) != "":
			inner, inInner = append(inner, i), !inInner
		default:
			for _, n := range inner {
				lines[n] = strings.ReplaceAll(lines[n], "`", "'")
			}
			outer, inner = 0, nil
		}
	}
	return strings.Join(lines, "")
}
