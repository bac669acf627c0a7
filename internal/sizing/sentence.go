package sizing

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A sentence is a run of the author's words.
type sentence struct {
	words    []word
	question bool
	place
}

// A place is where in its text a sentence stands.
type place struct {
	label     bool // in a heading, or a line that acts as one
	level     int  // of a heading, from 1 to 6
	listed    bool // opens a list item or a table row
	task      bool // opens an unticked task
	step      bool // under a heading such as "Steps to reproduce": a report, not a wish
	addressed bool // in a paragraph that has the trigger phrase
	aside     bool // an attachment, or in a paragraph that opens with a mention of someone else
}

// A word is matched by its key: itself in lower case, or its class.
type word struct {
	key     string
	text    string // as written, of a name, a link, punctuation or a contraction
	capital bool   // it starts with one, as the name of a language or a product does
}

// The keys of the classes of word.
const (
	name        = "@" // code, a path or an identifier
	number      = "#"
	punctuation = ","
	link        = "://" // a URL or an issue number
)

// A splitter cuts prose into sentences and words.
type splitter struct {
	spans     []string // what the code marks still to come stand for
	current   sentence
	sentences []sentence
}

// MaxSentences is how many sentences of a text are read for their words. The
// longest issue on GitHub holds about a thousand ordinary ones.
const MaxSentences = 10_000

func (sp *splitter) addLine(line string) {
	for field := range strings.FieldsSeq(line) {
		for field != "" && len(sp.sentences) < MaxSentences {
			// Chinese and Japanese end sentences with no space after.
			length := len(field)
			if i := strings.IndexAny(field, "。？！"); i >= 0 {
				length = i + len("。")
			}
			sp.addField(field[:length])
			field = field[length:]
		}
	}
}

func (sp *splitter) addField(field string) {
	core := strings.TrimLeftFunc(field, func(r rune) bool { return !inWord(r) && !strings.ContainsRune("./#@", r) })
	if strings.ContainsAny(field[:len(field)-len(core)], "([—–") {
		sp.pause("(")
	}
	trimmed := strings.TrimRightFunc(core, func(r rune) bool { return !inWord(r) && r != '/' })
	tail := core[len(trimmed):]
	sp.addWord(trimmed)

	switch {
	case strings.ContainsAny(tail, "?？") || field == "?":
		sp.current.question = true
		sp.endSentence()
	case strings.ContainsAny(tail, ".!。！") && !abbreviation(trimmed):
		sp.endSentence()
	case strings.ContainsAny(tail, ",;:)]，：") || core == "" && strings.ContainsAny(field, "-,;:|+"):
		sp.pause(tail)
	case field == "&":
		sp.add("and", "")
	}
}

func (sp *splitter) addWord(s string) {
	switch {
	case s == "" || s[0] == '@': // a mention addresses; it does not ask
	case strings.Trim(s, ".") == "":
	case strings.Contains(s, markdown.CodeMark):
		sp.add(name, sp.takeSpans(s))
	case strings.Contains(s, "://") || issueNumber(s):
		sp.add(link, s)
	case strings.Trim(s, "0123456789.") == "":
		sp.add(number, "")
	case s == "/":
		sp.pause(s)
	case abbreviation(s):
	case identifier(s):
		sp.add(name, s)
	default:
		initial, _ := utf8.DecodeRuneInString(s)
		s = strings.ToLower(s)
		if stem, again := strings.CutPrefix(s, "re-"); again {
			s = "re" + stem
		}
		if strings.ContainsAny(s, "'’") {
			written := s
			if s = strings.ReplaceAll(strings.ReplaceAll(s, "'", ""), "’", ""); s != "" && !strings.ContainsFunc(s, outsideWord) {
				sp.add(s, written)
				return
			}
		}
		for part := range strings.FieldsFuncSeq(s, outsideWord) {
			sp.current.words = append(sp.current.words, word{key: part, capital: unicode.IsUpper(initial)})
		}
	}
}

// takeSpans uses up a span for each code mark in s, and returns the last.
func (sp *splitter) takeSpans(s string) (last string) {
	if n := min(strings.Count(s, markdown.CodeMark), len(sp.spans)); n > 0 {
		last, sp.spans = sp.spans[n-1], sp.spans[n:]
	}
	return last
}

func (sp *splitter) add(key, text string) {
	sp.current.words = append(sp.current.words, word{key: key, text: text})
}

func (sp *splitter) pause(mark string) {
	if words := sp.current.words; len(words) > 0 && words[len(words)-1].key != punctuation {
		sp.add(punctuation, mark)
	}
}

func (sp *splitter) endSentence() {
	if len(sp.current.words) > 0 {
		sp.sentences = append(sp.sentences, sp.current)
		sp.current.listed, sp.current.task = false, false
	}
	sp.current = sentence{place: sp.current.place}
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || string(r) == markdown.CodeMark
}

func outsideWord(r rune) bool { return !inWord(r) }

func abbreviation(s string) bool {
	return strings.EqualFold(s, "e.g") || strings.EqualFold(s, "i.e") || s == "vs" || s == "cf"
}

// issueNumber matches #12 and owner/name#12.
func issueNumber(s string) bool {
	_, digits, found := strings.Cut(s, "#")
	return found && digits != "" && strings.Trim(digits, "0123456789") == ""
}

// identifier matches a.b, a/b, a_b, a::b, f(x) and camelCase.
func identifier(s string) bool {
	if strings.ContainsAny(s, `./\_(`) || strings.Contains(s, "::") {
		return !strings.ContainsFunc(s, unspaced)
	}
	first, size := utf8.DecodeRuneInString(s)
	return unicode.IsLower(first) && strings.IndexFunc(s[size:], unicode.IsUpper) > 0 && !strings.HasSuffix(s, "OS")
}

// unspaced reports whether r is of a script that puts no spaces between words.
func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}
