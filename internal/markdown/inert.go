package markdown

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// Inert returns md looking the same but unable to set anything off when posted: it notifies
// nobody and holds no trigger phrase, /scopefit command or scopefit marker. The phrase is
// defused in code too, because claude-code-action does not exempt code. Other mentions in
// code, such as @Override, notify nobody and are left fit for copying.
func Inert(md, phrase string) string {
	if phrase != "" {
		md = regexp.MustCompile("(?i)"+regexp.QuoteMeta(strings.ToValidUTF8(phrase, "\ufffd"))).ReplaceAllStringFunc(md, splitAfterFirst)
	}
	return defuseMentions(defuseCommands(md))
}

func defuseMentions(md string) string {
	return mentions().ReplaceAllString(md, "${1}"+joiner+"${2}")
}

// mentions matches an at sign, however it is spelled, and the start of a name.
var mentions = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\B@|_@|&#0*64;|&#[xX]0*40;|&commat;)([A-Za-z0-9&<])`)
})

// defuseCommands breaks scopefit's slash commands and hidden markers. A path or URL
// that merely holds the name is left alone.
func defuseCommands(s string) string {
	return commands().ReplaceAllString(s, "${1}"+joiner+"${2}")
}

var commands = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)((?:^|[\s\p{Z}])/|<!--\s*/?)(scopefit)`)
})

func splitAfterFirst(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return s[:size] + joiner + s[size:]
}
