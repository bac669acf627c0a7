package markdown

import (
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/text"
)

// joiner (U+2060) has no width. Inside a mention, command or marker it leaves the text
// looking the same to a person and makes it mean nothing to a program.
const joiner = "\u2060"

// Escape returns s as one line of Markdown that shows s and does nothing else: no
// formatting, HTML, link, mention, issue reference or command. It is safe in a table cell.
func Escape(s string) string {
	runes := []rune(oneLine(s))
	var b strings.Builder
	for i, r := range runes {
		switch {
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == '&':
			b.WriteString("&amp;")
		case isMarkup(runes, i):
			b.WriteByte('\\')
			b.WriteRune(r)
		default:
			b.WriteRune(r)
		}
	}
	return defuseCommands(autolinks().ReplaceAllStringFunc(b.String(), splitAfterFirst))
}

// autolinks matches what GitHub links even when it is escaped with a backslash.
var autolinks = text.Pattern(`@|#\d|://|(?i:www\.|\bGH-\d)`)

// isMarkup reports whether the character at i could be read as Markdown syntax.
func isMarkup(line []rune, i int) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(line) && (unicode.IsLetter(line[i]) || unicode.IsDigit(line[i]))
	}
	switch line[i] {
	case '\\', '`', '*', '[', ']', '|', '~', '$', '#':
		return true
	case '_':
		return !inWord(i-1) || !inWord(i+1)
	case '-', '+', '=':
		return i == 0
	case '.', ')':
		const longestListNumber = 9
		return i > 0 && i <= longestListNumber && (i+1 == len(line) || line[i+1] == ' ') &&
			strings.Trim(string(line[:i]), "0123456789") == ""
	}
	return false
}

// Code returns s as a one-line code span that s cannot close. It is safe in a table cell,
// for which a pipe gets a backslash. Empty text gives an empty string.
func Code(s string) string {
	s = oneLine(s)
	if s == "" {
		return ""
	}
	// claude-code-action answers a mention that follows a space, even in code.
	s = strings.NewReplacer("|", `\|`, " @", " @"+joiner).Replace(defuseCommands(s))
	ticks := strings.Repeat("`", longestBacktickRun(s)+1)
	if len(ticks) > 1 {
		return ticks + " " + strings.Replace(s, "@", "@"+joiner, 1) + " " + ticks
	}
	return ticks + s + ticks
}

// Fence returns s, unchanged, as a fenced code block that s cannot close. The info string
// names the language and may be empty. The result does not end in a line break.
func Fence(s, info string) string {
	fence := strings.Repeat("`", max(3, longestBacktickRun(s)+1))
	info = strings.ReplaceAll(oneLine(info), "`", "")
	return fence + info + "\n" + strings.TrimSuffix(s, "\n") + "\n" + fence
}

func longestBacktickRun(s string) int {
	longest, run := 0, 0
	for i := range len(s) {
		run++
		if s[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

func oneLine(s string) string {
	return strings.Join(strings.Fields(withoutInvisible(s)), " ")
}
