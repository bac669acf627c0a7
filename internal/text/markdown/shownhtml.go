package markdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/scopefit/scopefit/internal/text"
)

var (
	// renderedTags keep their names, which give structure. GitHub drops all others, and a name can be a sentence.
	renderedTags = strings.Fields(`a b blockquote br caption code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img ins kbd
		li ol p pre q s samp span strike strong sub summary sup table tbody td tfoot th thead tr tt ul var`)
	// escapedTags are shown as text, by GFM's tag filter.
	escapedTags = strings.Fields(`iframe noembed noframes plaintext script style textarea title xmp`)
	// veilingTags show nothing of their content: GitHub removes it, or a browser does not draw it.
	veilingTags = strings.Fields(`audio math noscript rp svg template video`)
)

var (
	// browserTag is looser than Markdown's rule: in a block of HTML, only the browser's counts.
	browserTag = sync.OnceValue(func() *regexp.Regexp {
		const attribute = `[^\s/>][^\s/>=]*(?:\s*=\s*(?:"[^"]*(?:"|$)|'[^']*(?:'|$)|[^\s>]*))?`
		return regexp.MustCompile(`^</?([^\s/>]+)(?:[\s/]+|` + attribute + `)*`)
	})
	webAddress = text.Pattern(`\s(?:href|src)=["']https?://[^\s"'<>]*["']`)
)

// A veil is an open element that hides its content.
type veil struct {
	tag   string
	depth int
}

// literal takes text that the page shows as it is, unless it lies under a veil.
func (p *page) literal(s span) {
	if p.veil.depth > 0 {
		p.hide(s, "")
	}
}

// html reads raw HTML as a browser does.
func (p *page) html(s span) {
	for s.from < s.to {
		rest := p.text(s)
		var length int
		switch {
		case rest[0] == '&':
			length = p.entity(s)
			p.noteDollars(span{s.from, s.from + length})
			p.literal(span{s.from, s.from + length})
		case rest[0] != '<' || !opensMarkup(rest[1:]):
			if length = 1 + strings.IndexAny(rest[1:], "<&"); length == 0 {
				length = len(rest)
			}
			p.noteDollars(span{s.from, s.from + length})
			p.literal(span{s.from, s.from + length})
		case startsWithLetter(strings.TrimPrefix(rest[1:], "/")):
			length = p.tag(s)
		default:
			length = p.comment(s)
		}
		s.from += length
	}
}

// opensMarkup reports whether a "<" before s is more than text.
func opensMarkup(s string) bool {
	name := strings.TrimPrefix(s, "/")
	escaped := slices.ContainsFunc(escapedTags, func(tag string) bool {
		return len(name) > len(tag) && strings.EqualFold(name[:len(tag)], tag) && strings.IndexByte(blanks+">", name[len(tag)]) >= 0
	})
	return !escaped && (startsWithLetter(s) || s != "" && strings.IndexByte("/!?", s[0]) >= 0)
}

func startsWithLetter(s string) bool { return s != "" && 'a' <= s[0]|0x20 && s[0]|0x20 <= 'z' }

// comment hides a comment, or the declaration or processing instruction that a browser takes for one.
func (p *page) comment(s span) (length int) {
	rest, end := p.text(s), ">"
	if strings.HasPrefix(rest, "<!--") {
		end = "-->"
	}
	i := strings.Index(rest[2:], end)
	if i < 0 {
		return p.leftOpen(s)
	}
	length = 2 + i + len(end)
	p.hide(span{s.from, s.from + length}, "")
	return length
}

// leftOpen ends the text at markup that swallows an unknown part of the blocks after it.
func (p *page) leftOpen(s span) (length int) {
	if strings.TrimSpace(p.src[s.to:]) == "" {
		p.hide(s, "")
	} else {
		p.giveUp(s.from)
	}
	return s.to - s.from
}

func (p *page) tag(s span) (length int) {
	match := browserTag().FindStringSubmatch(p.text(s))
	if length = len(match[0]) + len(">"); s.from+length > s.to {
		return p.leftOpen(s)
	}
	name, opening := strings.ToLower(match[1]), "<"
	if match[0][1] == '/' {
		opening = "</"
	}
	kept := ""
	switch {
	case p.veil.depth > 0 && name != p.veil.tag:
	case p.veil.depth > 0 && opening == "</":
		p.veil.depth--
	case name == "pre" && p.hidesDrawings() && isDrawn(language(match[0])):
		p.veil = veil{name, p.veil.depth + 1}
		kept = sourceLeftOut
	case p.veil.depth > 0 && name == "pre":
		p.veil.depth++
	case p.trusted:
		kept = opening + match[1] + webAddress().FindString(match[0]) + ">"
	case slices.Contains(veilingTags, name) && opening == "<":
		p.veil = veil{name, p.veil.depth + 1}
	case slices.Contains(renderedTags, name):
		kept = opening + name + ">"
	}
	p.hide(span{s.from, s.from + length}, kept)
	return length
}
