package markdown

import (
	"html"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Clean removes from s what a reader of the rendered page cannot see but a model would
// read: HTML comments, invisible characters, image alt text, link titles and descriptive
// HTML attributes. It decodes numeric entities for printable ASCII, drops the others, and
// masks GitHub tokens. Like claude-code-action's sanitiser it does not spare code, since
// text that only looks like a code block would then get through.
func Clean(s string) string {
	s = withoutHTMLComments(withoutInvisible(s))
	for _, rule := range cleaningRules() {
		if strings.Contains(s, rule.hint) {
			s = rule.apply(s)
		}
	}
	return maskTokens(s)
}

// CleanSource is [Clean] for a diff or a source file, which people read unrendered. It
// removes only invisible characters and GitHub tokens: taking out more would let an
// author hide code from the model between <!-- and -->.
func CleanSource(s string) string {
	return maskTokens(withoutInvisible(s))
}

func maskTokens(s string) string {
	for _, pattern := range githubTokens() {
		s = pattern.ReplaceAllLiteralString(s, "[REDACTED_GITHUB_TOKEN]")
	}
	return s
}

// githubTokens assumes no length, since an installation token may hold a JWT.
// Two patterns that each start with a literal are much quicker than one that does not.
var githubTokens = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`gh[pousr]_[A-Za-z0-9_-]{20,}(?:\.[A-Za-z0-9_-]{10,})*`),
		regexp.MustCompile(`github_pat_[A-Za-z0-9_]{11,}`),
	}
})

// A cleaningRule is skipped, for speed, when the text does not hold its hint.
type cleaningRule struct {
	hint  string
	apply func(string) string
}

var cleaningRules = sync.OnceValue(func() []cleaningRule {
	replace := func(pattern, with string) func(string) string {
		re := regexp.MustCompile(pattern)
		return func(s string) string { return re.ReplaceAllString(s, with) }
	}
	within := func(pattern string, change func(string) string) func(string) string {
		re := regexp.MustCompile(pattern)
		return func(s string) string { return re.ReplaceAllStringFunc(s, change) }
	}
	const (
		title     = `(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\([^()]*\))`
		tag       = `<[a-zA-Z](?:[^<>"']|"[^"]*"|'[^']*')*>`
		attribute = `(?i)\s(?:alt|title|aria-label|placeholder|data-[\w-]+)\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)`
	)
	return []cleaningRule{
		{"![", replace(`!\[(?:[^\[\]]|\[[^\[\]]*\])*\]([(\[])`, "![]$1")},
		{"](", replace(`(\]\([^\s()]*)\s+`+title+`\s*\)`, "$1)")},
		{"]:", replace(`(?m)^( {0,3}\[[^\[\]\n]+\]:[ \t]*\S+)\s+`+title+`[ \t]*$`, "$1")},
		{"=", within(tag, replace(attribute, ""))},
		{"&#", within(`&#(?:[0-9]+|[xX][0-9a-fA-F]+);`, printableEntity)},
	}
})

func printableEntity(entity string) string {
	if c := html.UnescapeString(entity); len(c) == 1 && c[0] >= ' ' && c[0] <= '~' {
		return c
	}
	return ""
}

// withoutInvisible drops control, zero-width, direction and tag characters and bad bytes,
// and makes every line end a line feed. A log's colour codes go whole.
func withoutInvisible(s string) string {
	if strings.Contains(s, "\x1b[") {
		s = colourCodes().ReplaceAllLiteralString(s, "")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r == '\n', r == '\t':
			return r
		case unicode.IsControl(r), r > unicode.MaxASCII && isInvisible(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(strings.ToValidUTF8(s, ""), "\r\n", "\n"))
}

var colourCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*[mK]`) })

func isInvisible(r rune) bool {
	const emojiStyle = '\ufe0f' // The one variation selector that everyday text needs.
	return r != emojiStyle && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// withoutHTMLComments also drops everything after a comment that starts a line and is
// never closed, as a browser does.
func withoutHTMLComments(s string) string {
	var kept strings.Builder
	for {
		before, inside, opened := strings.Cut(s, "<!--")
		if !opened {
			break
		}
		_, after, closed := strings.Cut(inside, "-->")
		if !closed {
			break
		}
		kept.WriteString(before)
		s = after
	}
	for line := range strings.Lines(s) {
		if strings.HasPrefix(strings.TrimLeft(line, " \t>"), "<!--") {
			break
		}
		kept.WriteString(line)
	}
	return kept.String()
}
