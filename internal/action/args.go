package action

import (
	"errors"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/text"
)

// splitWords reads claude_args as a shell would. A comment ends at its line's
// end, whereas claude-code-action would drop all that follows, our cap included.
func splitWords(args string) ([]string, error) {
	var words []string
	var word strings.Builder
	var open rune // the quote that is open
	var inWord, escaped, inComment bool
	for _, r := range text.NormalizeLines(args) + "\n" {
		switch {
		case inComment:
			inComment = r != '\n'
		case escaped:
			if open == '"' && !strings.ContainsRune("\"\\$`\n", r) {
				word.WriteByte('\\')
			}
			if escaped = false; r != '\n' {
				word.WriteRune(r)
				inWord = true
			}
		case r == '\\' && open != '\'':
			escaped = true
		case open != 0 && r == open:
			open = 0
		case open != 0:
			word.WriteRune(r)
		case r == '"' || r == '\'':
			open, inWord = r, true
		case r == '#' && !inWord:
			inComment = true
		case !unicode.IsSpace(r):
			word.WriteRune(r)
			inWord = true
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if open != 0 {
		return nil, errors.New("a " + string(open) + " is never closed")
	}
	if inWord {
		words = append(words, word.String())
	}
	return words, nil
}
