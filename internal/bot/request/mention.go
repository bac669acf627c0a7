package request

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

const (
	space     = `\s\v\p{Z}\x{FEFF}` // JavaScript's \s
	eastAsian = `\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\x{3001}-\x{303F}\x{FF01}-\x{FF0F}\x{FF1A}-\x{FF1F}`

	beforeMention = `(?:^|[` + space + eastAsian + `])[*_(\[]*`
	// A full stop ends a mention, unless it makes a domain of it.
	afterMention = `[*_)\]]*(?:$|[` + space + eastAsian + `,!?;:—…]|\.(?:$|[^\pL\pN]|[` + eastAsian + `]|(?-i:\p{Lu}\p{Ll})))|\]\(`
)

// mention finds the phrase in the author's own prose: quotes, code and HTML
// comments do not count. It returns the trigger as claude-code-action must be
// told it. That wants white space round its phrase, so for "**@claude**" it is all of that.
func mention(body, phrase string) (trigger string, found bool) {
	if !strings.Contains(strings.ToLower(body), strings.ToLower(phrase)) {
		return "", false
	}
	bounded, err := regexp.Compile(`(?i)` + beforeMention + `(` + regexp.QuoteMeta(phrase) + `)(?:` + afterMention + `)`)
	if err != nil || !bounded.MatchString(markdown.Parse(body).Prose()) {
		return "", false
	}
	at := bounded.FindStringSubmatchIndex(body)
	switch {
	case at == nil:
		return "", false
	case actionHears(body, phrase):
		return phrase, true
	}
	before, after := body[:at[2]], body[at[3]:]
	unspaced := func(r rune) bool { return !unicode.IsSpace(r) }
	return body[len(strings.TrimRightFunc(before, unspaced)) : len(body)-len(strings.TrimLeftFunc(after, unspaced))], true
}

// actionHears is claude-code-action's own test for its phrase.
func actionHears(body, phrase string) bool {
	bounded, err := regexp.Compile(`(?i)(?:^|[` + space + `])` + regexp.QuoteMeta(phrase) + `(?:$|[` + space + `.,!?;:])`)
	return err == nil && bounded.MatchString(body)
}

// IsOurs reports whether scopefit wrote the text. With a personal token its
// writes come back under a person's name, so the sender alone cannot tell.
// A quoted marker does not count, and a forged one only silences the forger.
func IsOurs(body string) bool {
	const marker = "<!-- scopefit:"
	return strings.HasPrefix(body, marker) || strings.Contains(body, "\n"+marker)
}

// agentReply matches the comment that claude-code-action keeps, which bears a
// person's name if it has their token.
var agentReply = text.Pattern(`^\s*(?:\*\*Claude (?:finished|encountered an error)|Claude Code is working)|(?m:^\[View job run\]\()`)

// quotedMail matches where a mail program starts the message that is replied
// to, if it does not mark that as a quote. Only the English forms are matched
// by their words; the others have an address, which GitHub may have starred out.
var quotedMail = sync.OnceValue(func() *regexp.Regexp {
	const (
		header  = `\**\pL[\pL -]{0,20}[:：]`
		address = `[^\s@]@[^\s@]+\.[^\s@]`
	)
	return regexp.MustCompile(`(?mi)^(?:-{3,} ?(?:original|forwarded) message ?-{3,}` +
		`|(?:_{10,}\n+)?(?:\**from:.*\n\**(?:sent|date):|` + header + `.*` + address + `.*\n` + header + `.*\d.*\n` + header + `)` +
		`|(?:on .*\d.*\n?.*wrote|.*\d.*` + address + `.*)[:：][ \t]*\n\s*[^>\s])`)
})

// ownWords is a comment less the mail that it replies to.
func ownWords(body string) string {
	for _, at := range quotedMail().FindAllStringIndex(body, 10) {
		// A mail that is pasted as code is part of what its sender says.
		if before := body[:at[0]]; strings.Count(before, "```")%2 == 0 {
			return strings.TrimSpace(before)
		}
	}
	return body
}

// mailLines matches what a mail program adds to a reply: a signature below "-- ", a line
// that names the program, and the line with a time that introduces the quoted message.
var mailLines = text.Pattern(`(?mi)^-- \n(?:[^>\n].*\n?|\n)*` +
	`|^(?:sent (?:from|with|via)|get outlook for) .{1,50}$` +
	`|^.*\d:\d\d.*\n?.*(?:wrote|[^\s@]@[^\s@]+\..*)[:：]\s*\n(>)`)

// withoutMailLines leaves the words that tell what a sender wants. With the rest, a
// "stop" that is sent by mail would read as a description of work.
func withoutMailLines(body string) string { return mailLines().ReplaceAllString(body, "\n$1") }
