package markdown

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/scopefit/scopefit/internal/text"
)

// CommonMark's bounds on a link's label and on the parentheses in its address, which also keep the scan linear.
const (
	maxLabelBytes  = 4 * 999
	maxParentheses = 32
)

var (
	entity    = text.Pattern(`^&#(?:[0-9]{1,7}|[xX][0-9a-fA-F]{1,6});`)
	autolink  = text.Pattern("^<(?:[a-zA-Z][a-zA-Z0-9+.-]{1,31}:[^\\x00-\\x20<>]*|[\\w.!#$%&'*+/=?^`{|}~-]+@[a-zA-Z0-9.-]+)>")
	inlineTag = sync.OnceValue(func() *regexp.Regexp {
		const space, name = `[\s\v]`, `[a-zA-Z][a-zA-Z0-9-]*`
		const attribute = space + `+[a-zA-Z_:][\w.:-]*(?:` + space + `*=` + space + "*(?:[^\\s\"'=<>`]+|'[^']*'|\"[^\"]*\"))?"
		return regexp.MustCompile(`^<(?:` + name + `(?:` + attribute + `)*` + space + `*/?|/` + name + space + `*)>`)
	})
	linkEnd       = text.Pattern(`(?s)^(?:[\s\v]+` + titlePattern + `)?[\s\v]*\)`)
	bracedAddress = text.Pattern(`^<(?:[^<>\\\n]|\\.)*>`)
	linkLabel     = text.Pattern(`(?s)^\[(?:[^\[\]\\]|\\.)*\]`)
)

// A run is one pass over the text of a paragraph, a heading or a cell, by CommonMark's rules.
// Emphasis hides nothing, and is left as text.
type run struct {
	*page
	end      int
	openers  []opener
	linked   int             // links do not nest, so none starts before the end of the last
	unclosed map[string]bool // ends of HTML that the rest lacks; looking again for each would be quadratic
}

// An opener is a "[" or "![" that awaits its "]".
type opener struct {
	at    int // of the bracket
	image bool
}

func (p *page) inline(s span) {
	r := run{page: p, end: s.to, unclosed: map[string]bool{}}
	veiled := p.veil.depth > 0
	backticks := backtickRuns(p.text(s))
	// GitHub may take a backtick or a backslash as part of a bare address. From there on, neither protects anything.
	inAddress, unsure := false, false
	for at := s.from; at < s.to; {
		rest := p.content[at:s.to]
		length := 1
		unsure = unsure || inAddress && (rest[0] == '`' || rest[0] == '\\')
		switch {
		case rest[0] == '\\' && !unsure:
			length = min(2, len(rest))
		case rest[0] == '`' && !unsure:
			length = leadingBackticks(rest)
			if end, ok := backticks.next(length, at-s.from+length); ok {
				length += s.from + end - at
			}
		case rest[0] == '<':
			inAddress = false
			if raw := r.rawHTML(rest); raw > 0 {
				p.html(span{at, at + raw})
				at += raw
				continue
			}
			length = max(1, len(autolink().FindString(rest)))
		case strings.HasPrefix(rest, "!["):
			length, r.openers = 2, append(r.openers, opener{at + 1, true})
		case rest[0] == '[':
			r.openers = append(r.openers, opener{at, false})
		case rest[0] == ']':
			length = r.closeBracket(at) - at
		case rest[0] == '&':
			length = p.entity(span{at, s.to})
		default:
			if length = 1 + strings.IndexAny(rest[1:], "\\`<![]&"); length == 0 {
				length = len(rest)
			}
			word := rest[strings.LastIndexAny(rest[:length], blanks)+1 : length]
			inAddress = inAddress && len(word) == length || strings.Contains(word, "://") || strings.Contains(word, "www.")
		}
		if rest[0] != '`' {
			p.noteDollars(span{at, at + length})
		}
		p.literal(span{at, at + length})
		at += length
	}
	p.hideFormulas()
	if !veiled && p.veil.tag != "template" {
		p.veil = veil{} // the paragraph's end closes it
	}
}

// entity decodes a numeric entity at the start of s, which could else spell an invisible character. It returns the length dealt with.
func (p *page) entity(s span) int {
	found := entity().FindString(p.text(s))
	if found != "" && p.veil.depth == 0 {
		p.hide(span{s.from, s.from + len(found)}, html.UnescapeString(found))
	}
	return max(1, len(found))
}

// rawHTML measures what Markdown passes on to the browser at a "<", if anything.
func (r *run) rawHTML(rest string) int {
	var end string
	switch {
	case strings.HasPrefix(rest, "<!--"):
		end = "-->"
	case strings.HasPrefix(rest, "<![CDATA["):
		end = "]]>"
	case strings.HasPrefix(rest, "<?"):
		end = "?>"
	case strings.HasPrefix(rest, "<!") && startsWithLetter(rest[2:]):
		end = ">"
	default:
		return len(inlineTag().FindString(rest))
	}
	if !r.unclosed[end] {
		if i := strings.Index(rest[2:], end); i >= 0 {
			return 2 + i + len(end)
		}
	}
	r.unclosed[end] = true
	return 0
}

// closeBracket deals with the link, image or citation that a "]" ends, and returns where the text goes on.
func (r *run) closeBracket(at int) int {
	after := at + 1
	if len(r.openers) == 0 {
		return after
	}
	open := r.openers[len(r.openers)-1]
	r.openers = r.openers[:len(r.openers)-1]
	if !open.image && open.at < r.linked {
		return after
	}
	words := span{open.at + 1, at}
	address, length, isLink := r.target(r.text(words), r.content[after:r.end])
	if !isLink {
		if label, cites := strings.CutPrefix(r.text(words), "^"); cites && len(label) <= maxLabelBytes {
			if note := r.footnotes[normalLabel(label)]; note != nil {
				r.hide(span{words.from + 1, at}, r.cite(note))
			}
		}
		return after
	}
	if open.image {
		r.hide(words, "")
	} else {
		r.linked = at
	}
	kept := ""
	if r.trusted && address != "" && r.veil.depth == 0 && (open.image || strings.TrimSpace(r.text(words)) != "") {
		kept = "(" + address + ")"
	}
	r.hide(span{after, after + length}, kept)
	return after + length
}

// target measures what follows a link's words: "(address title)", "[label]", or nothing where the words are the label.
func (r *run) target(words, rest string) (address string, length int, ok bool) {
	if inner, found := strings.CutPrefix(rest, "("); found {
		inner = strings.TrimLeft(inner, blanks+"\v\f")
		address = addressAt(inner)
		if end := linkEnd().FindString(inner[len(address):]); end != "" {
			return address, len(rest) - len(inner) + len(address) + len(end), true
		}
	}
	if len(r.labels) == 0 {
		return "", 0, false
	}
	label := linkLabel().FindString(rest)
	if len(label) > len("[]") {
		words = label[1 : len(label)-1]
	}
	return "", len(label), len(words) <= maxLabelBytes && r.labels[normalLabel(words)]
}

// addressAt returns the link destination that s starts with.
func addressAt(s string) string {
	if strings.HasPrefix(s, "<") {
		return bracedAddress().FindString(s)
	}
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			if i+1 < len(s) && strings.IndexByte(`\()`, s[i+1]) >= 0 {
				i++
			}
		case '(':
			if depth++; depth > maxParentheses {
				return ""
			}
		case ')':
			if depth--; depth < 0 {
				return s[:i]
			}
		case ' ', '\t', '\n':
			return s[:i]
		}
	}
	return ""
}

// cite returns the number that the page shows in place of a footnote's label.
func (p *page) cite(note *footnote) string {
	if p.numbers[note] == 0 {
		number := len(p.numbers) + 1
		p.numbers[note], p.unread = number, append(p.unread, note)
	}
	return strconv.Itoa(p.numbers[note])
}
