package sizing

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A reading is a text less what weighs nothing: quotes, code, logs pasted
// without a fence, and an issue form's boilerplate.
type reading struct {
	sentences []sentence
	pasted    bool // it holds code or logs
}

var (
	reportSection = phrases("reportSection")
	formSection   = phrases("formSection")
	pledge        = phrases("pledge")
	phaseName     = phrases("phaseName")
)

// A reader keeps track of the section that a block is in.
type reader struct {
	splitter
	trigger      string
	report, form bool
	pasted       bool
}

func read(src, trigger string) reading {
	r := reader{trigger: trigger}
	blocks := markdown.Parse(src).Blocks
	for i := range blocks {
		r.addBlock(&blocks[i])
	}
	return reading{r.sentences, r.pasted}
}

// readTitle reads a title as one line of prose, even if it starts as a list or
// a quote would, or looks like a log.
func readTitle(title, trigger string) []sentence {
	const lead = "."
	r := reader{trigger: trigger}
	block := markdown.Parse(lead + " " + strings.Join(strings.Fields(title), " ")).Blocks[0]
	r.spans = block.Spans
	r.addLine(r.withoutTrigger(block.Prose))
	r.endSentence()
	return r.sentences
}

func (r *reader) addBlock(block *markdown.Block) {
	r.pasted = r.pasted || block.Kind == markdown.CodeBlock || block.Kind == markdown.Plain
	if block.Prose == "" || r.form && block.Task != markdown.NoTask {
		return
	}
	r.spans = block.Spans
	r.current.place = place{listed: block.Kind == markdown.ListItem, task: block.Task == markdown.OpenTask}
	prose := r.withoutTrigger(block.Prose)
	if block.Kind == markdown.HTML {
		prose = withoutTags(prose)
	}
	toOther := !r.current.addressed && strings.HasPrefix(prose, "@")

	first := len(r.sentences)
	inFrame := false // the line after a Python frame is its source
	for line := range strings.Lines(prose) {
		line = strings.TrimSpace(line)
		switch {
		case inFrame || !r.current.listed && !r.current.addressed && block.Kind != markdown.Table && pastedLine(line):
			inFrame = strings.HasPrefix(line, `File "`)
			r.pasted = true
			r.takeSpans(line)
		case block.Kind == markdown.Heading || block.Kind == markdown.Paragraph && !r.current.addressed && labelLine(line):
			r.addLabel(line, block.Level)
		default:
			if first, _ := utf8.DecodeRuneInString(line); !unicode.IsLower(first) {
				r.endSentence() // a hard-wrapped sentence goes on in lower case
			}
			r.current.step = r.report && !r.current.addressed
			r.current.aside = toOther || attachment(line)
			r.addLine(line)
		}
	}
	r.endSentence()

	if added := r.sentences[first:]; len(added) > 0 && pledge().starts(added[0].words) &&
		(block.Task != markdown.NoTask || block.Prose == "_No response_") {
		r.sentences = r.sentences[:first]
	}
}

// addLabel adds a heading, which opens a section.
func (r *reader) addLabel(line string, level int) {
	r.endSentence()
	first := len(r.sentences)
	r.current.label = true
	r.current.level = level
	r.addLine(line)
	r.endSentence()
	r.current.label = false
	r.current.level = 0
	r.report, r.form = reportSection().in(r.sentences[first:]), formSection().in(r.sentences[first:])
	if phaseName().in(r.sentences[first:]) {
		r.report = false
	}
}

// withoutTrigger drops the trigger phrase and any /scopefit command, and notes
// that the paragraph had one.
func (r *reader) withoutTrigger(prose string) string {
	if r.trigger == "" {
		return prose
	}
	var kept strings.Builder
	for line := range strings.Lines(prose) {
		if strings.HasPrefix(line, "/scopefit ") {
			r.current.addressed = true
			line = withoutCommand(line)
		} else if at := indexFold(line, r.trigger); at >= 0 {
			r.current.addressed = true
			line = line[:at] + " , " + withoutOptions(strings.TrimLeft(line[at+len(r.trigger):], " /")) // as in "@claude /review"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

func withoutCommand(line string) string {
	fields := strings.Fields(line)
	return withoutOptions(strings.Join(fields[min(2, len(fields)):], " ") + "\n")
}

// withoutOptions drops words such as "turns=9" from the start of a line.
func withoutOptions(line string) string {
	for {
		first, rest, found := strings.Cut(line, " ")
		if !found || !strings.Contains(first, "=") {
			return line
		}
		line = rest
	}
}

func indexFold(s, part string) int {
	for at := 0; at+len(part) <= len(s); at++ {
		if (s[at]|' ' == part[0]|' ' || s[at] >= utf8.RuneSelf) && strings.EqualFold(s[at:at+len(part)], part) {
			return at
		}
	}
	return -1
}

func withoutTags(html string) string {
	inTag := false
	return strings.Map(func(r rune) rune {
		if inTag || r == '<' {
			inTag = r != '>'
			return ' '
		}
		return r
	}, html)
}

// labelLine matches "**Describe the bug**" and "Steps to reproduce:".
func labelLine(line string) bool {
	const longest = 80
	if len(line) > longest {
		return false
	}
	bold := strings.HasPrefix(line, "**") && strings.HasSuffix(strings.TrimSuffix(line, ":"), "**") && strings.Count(line, "**") == 2
	return bold || strings.HasSuffix(line, ":") && strings.Count(line, " ") < 3 && !imperativeLine(line)
}

func imperativeLine(line string) bool {
	var sp splitter
	sp.addLine(line)
	return plainlyAsks(sp.current.words)
}

// plainlyAsks leaves out the orders that might be a noun, as a heading's are.
func plainlyAsks(words []word) bool {
	if words = withoutCourtesy(words); len(words) == 0 {
		return false
	}
	wanted := clauseIntent(words, false, true)
	return wanted != noIntent && (wanted != wantsChange || transitive(words))
}

// attachment matches a line that is one image or one link.
func attachment(line string) bool {
	return strings.HasPrefix(line, "<img ") && strings.HasSuffix(line, ">") ||
		strings.HasPrefix(strings.TrimPrefix(line, "!"), "[") && strings.HasSuffix(line, ")") && strings.Count(line, "](") == 1
}
