package pack

import (
	"slices"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A marker says which of scopefit's own comments a text is, if any.
type marker int

const (
	notOurs marker = iota
	ourReport
	ourAnswer // The agent's final message, which a follow-up builds on.
)

func markerOf(text string) marker {
	switch {
	case strings.Contains(text, "<!-- scopefit:answer"):
		return ourAnswer
	case strings.Contains(text, "<!-- scopefit"):
		return ourReport
	}
	return notOurs
}

// prune drops the entries that say nothing new, and takes the noise out of the others.
func (p *packer) prune() {
	if p.passed {
		return
	}
	p.allotted = false
	task := strings.ToLower(p.Task)
	texts := map[string]bool{}
	earlier := map[string]bool{} // The lines that a reply might quote.
	for _, e := range p.live() {
		if e.Kind.isSource() {
			continue
		}
		key := e.place() + "\n" + normalise(e.Text)
		if reason := e.noise(task); reason != "" {
			e.drop(reason)
		} else if texts[key] {
			e.drop("a duplicate")
		} else {
			texts[key] = true
			e.trim(earlier)
		}
	}
}

// noise says why a comment is not worth a place, or returns "". A bot's remark on a line
// of code is a review, which people ask to have addressed.
func (e *entry) noise(task string) string {
	bot := strings.TrimSuffix(strings.ToLower(e.Author), "[bot]")
	switch {
	case e.Kind != Comment, e.ours == ourAnswer, e.Bot && bot == "claude":
		return ""
	case e.ours == ourReport:
		return "scopefit's own comment"
	case e.Bot && e.Path == "" && (bot == "" || !strings.Contains(task, bot)):
		return "a bot's comment"
	case isMeToo(e.Text):
		return "only a +1"
	}
	return ""
}

// isMeToo recognises a comment made only of agreement, thanks or asking for news.
func isMeToo(text string) bool {
	const longest = 100
	if len(text) > longest {
		return false
	}
	telling := false
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for _, word := range words {
		switch word {
		case "too", "same", "bump", "ping", "following", "subscribe", "subscribing", "update", "updates", "news", "progress", "eta",
			"thanks", "thank", "thx", "thumbsup", "upvote":
			telling = true
		case "1", "10", "100", "1000":
			telling = telling || strings.Contains(text, "+")
		case "me", "us", "i", "we", "m", "am", "here", "any", "on", "for", "this", "the", "issue", "problem", "you", "please", "pls",
			"is", "there", "also", "have", "having", "seeing", "facing", "need":
		default:
			return false
		}
	}
	return telling || len(words) == 0 && !strings.ContainsAny(text, "👎❌")
}

// trim takes quoted replies and empty form sections out of an entry, and folds its logs.
func (e *entry) trim(earlier map[string]bool) {
	lines := strings.Split(e.Text, "\n")
	var blocks []markdown.Block
	if len(lines) > 1 || strings.Contains(e.Text, ">") { // Many comments are one line, which is not worth parsing.
		blocks = markdown.Parse(e.Text).Blocks
	}
	var kept, reasons []string
	next := 0 // The first line not yet copied.
	replace := func(from, to markdown.Block, reason string, with ...string) {
		kept = append(append(kept, lines[next:from.StartLine-1]...), with...)
		next = to.EndLine
		if !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	for i, block := range blocks {
		following := blocks[i+1:]
		switch {
		case block.StartLine <= next:
		case e.Kind == Comment && isMailTrailer(block, following):
			replace(block, following[0], "removed a quoted reply")
		case e.Kind == Comment && block.Kind == markdown.Quote && repeats(block, earlier):
			replace(block, block, "removed a quoted reply")
		case block.Kind == markdown.Heading && len(following) > 0 && isNoResponse(following[0]):
			replace(block, following[0], "removed an empty section")
		case block.Kind == markdown.Heading && e.Kind == Subject && endsSection(block, following):
			replace(block, block, "removed an empty section")
		case isLongLog(block):
			replace(block, block, "folded a log", foldLog(lines[block.StartLine-1:block.EndLine])...)
		}
	}
	for _, line := range lines {
		earlier[normalise(line)] = true
	}
	if len(reasons) == 0 {
		return
	}
	text := strings.Trim(strings.Join(append(kept, lines[next:]...), "\n"), "\n")
	if strings.TrimSpace(text) == "" || e.Kind == Comment && isMeToo(text) {
		e.drop("nothing of its own")
	} else {
		e.change(Pruned, text, reasons...)
	}
}

// normalise makes texts equal that differ only in case, spacing and leading quote marks.
func normalise(s string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.TrimLeft(s, "> \t"))), " ")
}

// repeats reports whether most of a quote is in the thread already. A quote from
// elsewhere, such as an error message or a manual, is news.
func repeats(quote markdown.Block, earlier map[string]bool) bool {
	known, total := 0, 0
	for line := range strings.Lines(quote.Source) {
		line = normalise(line)
		total += len(line)
		if earlier[line] {
			known += len(line)
		}
	}
	return 2*known >= total
}

// isMailTrailer recognises the "On …, somebody wrote:" and quote that end a reply by mail.
func isMailTrailer(block markdown.Block, following []markdown.Block) bool {
	return len(following) == 1 && following[0].Kind == markdown.Quote &&
		strings.HasPrefix(block.Text, "On ") && strings.HasSuffix(block.Text, "wrote:")
}

// isNoResponse recognises what GitHub puts under a field of an issue form that was left empty.
func isNoResponse(block markdown.Block) bool {
	return block.Kind == markdown.Paragraph && strings.EqualFold(strings.Trim(block.Text, "_* "), "No response")
}

// endsSection reports whether the next heading of a template follows with nothing between.
func endsSection(heading markdown.Block, following []markdown.Block) bool {
	return heading.Level > 1 && len(following) > 0 && following[0].Kind == markdown.Heading && following[0].Level <= heading.Level
}
