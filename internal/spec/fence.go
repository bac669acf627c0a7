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

// maskTagsBeforeFences lets a fence open right below a tag such as <interfaces>, in a plan of <task> elements.
//
// By CommonMark the tag starts a block of HTML that takes in the opening fence. The closing
// fence then opens a code block, which hides the tasks that follow.
func maskTagsBeforeFences(source string) string {
	if !strings.Contains(source, "</task>") {
		return source
	}
	lines := strings.SplitAfter(source, "\n")
	var tags []int // the lines that start with one, since the last blank line or fence
	for i, line := range lines {
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "":
			tags = nil
		case strings.HasPrefix(trimmed, "<") && !strings.HasPrefix(trimmed, "<!--"):
			tags = append(tags, i)
		case strings.HasPrefix(trimmed, "```") && !strings.HasPrefix(line, "    "):
			for _, n := range tags {
				lines[n] = strings.Replace(lines[n], "<", "(", 1)
			}
			tags = nil
		}
	}
	return strings.Join(lines, "")
}
