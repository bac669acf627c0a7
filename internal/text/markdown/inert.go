package markdown

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/text"
)

// Inert returns md looking the same but unable to set anything off when posted: it notifies
// nobody and holds no trigger phrase, /scopefit command or scopefit marker. The phrase is
// defused in code too, because claude-code-action does not exempt code. Other mentions in
// code, such as @Override, notify nobody and are left fit for copying where that is certain.
func Inert(md, phrase string) string {
	if phrase != "" {
		md = regexp.MustCompile("(?i)"+regexp.QuoteMeta(strings.ToValidUTF8(phrase, "\ufffd"))).ReplaceAllStringFunc(md, splitAfterFirst)
	}
	return defuseMentions(defuseCommands(md))
}

// Restore undoes [Inert], for comparing text that was posted with its source. It is not for posting again.
func Restore(md string) string { return strings.ReplaceAll(md, joiner, "") }

func defuseMentions(md string) string {
	if !mentions().MatchString(md) {
		return md
	}
	md = text.NormalizeLines(md)
	lines := strings.Split(md, "\n")
	spared := make([]bool, len(lines))
	for _, block := range Parse(md).Blocks {
		if block.Kind == Plain || block.Kind == FrontMatter {
			break // From here on, GitHub may see other blocks than we do.
		}
		if block.Kind == CodeBlock || mentionsOnlyInSpans(block) {
			for i := block.StartLine; i <= block.EndLine; i++ {
				spared[i-1] = true
			}
		}
	}
	for i, line := range lines {
		if !spared[i] {
			lines[i] = mentions().ReplaceAllStringFunc(line, defuseMention)
		}
	}
	return strings.Join(lines, "\n")
}

// mentionsOnlyInSpans errs towards no: a tag or a link can take a backtick for its own,
// and what looked like a code span is then text.
func mentionsOnlyInSpans(block Block) bool {
	return (block.Kind == Paragraph || block.Kind == ListItem || block.Kind == Heading) && len(block.Spans) > 0 &&
		!strings.ContainsAny(block.Prose, "@&<[\\") && !strings.Contains(block.Prose, "://") && !strings.Contains(block.Prose, "www.")
}

// mentions matches an at sign, however it is spelled, with the start of a name; or else
// a web address up to its at sign, which is no mention and would be broken by a joiner.
var mentions = sync.OnceValue(func() *regexp.Regexp {
	const (
		address = `(?:^|[ (])https?://[a-z0-9-]+(?:\.[a-z0-9-]+)+/[A-Za-z0-9./-]*@`
		// After a letter it is part of a mail address, unless the letter ends a link.
		atSign = `\B@|_@|(?:www\.|://)[^\s@&]*@|&#0*64;|&#[xX]0*40;|&commat;`
	)
	return regexp.MustCompile(address + `|(?:` + atSign + `)[A-Za-z0-9&<]`)
})

func defuseMention(match string) string {
	if strings.HasSuffix(match, "@") {
		return match
	}
	last := len(match) - 1
	return match[:last] + joiner + match[last:]
}

// defuseCommands breaks scopefit's slash commands and hidden markers. A path or URL
// that merely holds the name is left alone.
func defuseCommands(s string) string {
	return commands().ReplaceAllString(s, "${1}"+joiner+"${2}")
}

var commands = text.Pattern(`(?i)((?:^|[\s\p{Z}\x{FEFF}])[*_]*/|<!--\s*/?)(scopefit)`)

func splitAfterFirst(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return s[:size] + joiner + s[size:]
}
