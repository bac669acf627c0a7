package agent

import (
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// A word is one piece of claude_args.
type word struct {
	start, end int    // of the part that takes effect
	raw        string // as written
	text       string // as the agent gets it, except that a $VARIABLE is not emptied
	meant      string // text, with what was dropped from it as a comment
	cut        bool   // a # inside it starts a comment
	lost       bool   // a comment has started before it
}

const (
	blanks  = `\s\v\p{Z}\x{FEFF}` // JavaScript's \s
	dropped = '\f'                // masks a comment line
	opaque  = 'x'                 // masks an expression
)

var (
	expression  = text.Pattern(`\$\{\{(?:'[^']*'|[^'])*?\}\}`)
	commentLine = text.Pattern(`(?m)^[\t\r\p{Zs}\x{FEFF}]*#.*\n?`)
	// A comment, a word by the rules of the npm package shell-quote, or a stray quote.
	token     = text.Pattern(`#.*|(?:\\['" \t]|[^'"` + blanks + `]|"(?:\\"|[^"])*?"|'(?:\\'|[^'])*?')+|['"]`)
	plainWord = text.Pattern(`^[\w=./:,-]+$`)
)

// mask hides, byte for byte, what is gone before the words are split: GitHub
// replaces expressions, and claude-code-action drops each line that starts
// with #, even inside quotes.
func mask(s string) string {
	fill := func(c rune) func(string) string {
		return func(found string) string { return strings.Repeat(string(c), len(found)) }
	}
	return commentLine().ReplaceAllStringFunc(expression().ReplaceAllStringFunc(s, fill(opaque)), fill(dropped))
}

// split goes on after the line of a comment, to tell what is lost to it.
func split(s string) (words []word, err error) {
	masked, lost := mask(s), false
	for _, span := range token().FindAllStringIndex(masked, -1) {
		switch found := masked[span[0]:span[1]]; {
		case found[0] == '#':
			lost = true
		case found == `"` || found == `'`:
			err = fmt.Errorf("a %s is never closed", found)
		case found != `\`: // which continues a line in a shell
			w := unquote(s[span[0]:span[1]], found)
			w.start, w.end, w.lost = span[0], span[0]+w.end, lost
			words, lost = append(words, w), lost || w.cut
		}
	}
	return words, err
}

func unquote(raw, masked string) word {
	w := word{raw: raw, end: len(raw)}
	var text, meant []byte
	var open byte // the quote that is open
	for i := 0; i < len(raw); i++ {
		switch c := masked[i]; {
		case open != 0 && c == open:
			open = 0
			continue
		case open == 0 && (c == '"' || c == '\''):
			open = c
			continue
		case c == '\\' && (open == 0 || open == '"' && strings.IndexAny(masked[i+1:], `"\$`) == 0):
			if i++; i == len(raw) {
				continue
			}
		case c == '#' && open == 0 && !w.cut:
			w.cut, w.end = true, i
		}
		meant = append(meant, raw[i])
		if !w.cut && masked[i] != dropped {
			text = append(text, raw[i])
		}
	}
	w.text, w.meant = string(text), string(meant)
	return w
}

// Quote makes one word of claude_args. Its line ends become blanks, so that
// none of it is a comment line, and a blank parts a backslash from the quote
// that it would escape.
func Quote(s string) string {
	if plainWord().MatchString(s) {
		return s
	}
	s = strings.NewReplacer("\n", " ", "\r", " ").Replace(s)
	if strings.HasSuffix(s, `\`) {
		s += " "
	}
	if expression().MatchString(s) { // its own single quotes must stay as they are
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s) + `"`
	}
	return "'" + strings.NewReplacer(`\'`, `\ '\''`, "'", `'\''`).Replace(s) + "'"
}

// SplitTools cuts a list of tools at the commas and blanks that are outside
// parentheses and expressions, and leaves out comments.
func SplitTools(list string) []string {
	var tools []string
	depth, start, comment := 0, 0, false
	for i, c := range mask(list) + "," {
		switch {
		case comment || c == '#' && i == start:
			comment, start = c != '\n', i+1
		case c == '(':
			depth++
		case c == ')':
			depth = max(0, depth-1)
		case i == len(list) || depth == 0 && strings.ContainsRune(", \t\r\n\f", c):
			if i > start {
				tools = append(tools, list[start:i])
			}
			start = i + 1
		}
	}
	return tools
}
