package pack

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// maxLabel is the most characters shown of an item's name, author or place.
const maxLabel = 200

// An entry is an item on its way into the prompt. Its Text is cleaned.
type entry struct {
	Item
	ours         marker
	size         size // Of its block; zero once dropped.
	tokensBefore int
	named        bool    // The task names the line that it is about, as a reply in a review thread does.
	passed       bool    // It is known to fit, so nothing retrieved may displace it.
	relevance    float64 // From 0 to 1, once ranked.
	recency      float64 // 1 for the newest of its name, falling towards 0.
	allowance    size
	action       Action
	reasons      []string
}

func newEntry(item Item) *entry {
	e := &entry{Item: item, ours: markerOf(item.Text)}
	switch {
	case item.Kind.isSource():
		e.Text = markdown.CleanSource(item.Text)
	case item.Own || item.Kind == Document:
		e.Text = markdown.CleanTrusted(item.Text)
	default:
		e.Text = markdown.Clean(item.Text)
	}
	if item.Title != "" { // It joins only now, or a title of three backticks would make code of a hidden comment.
		e.Text = strings.TrimSpace(markdown.CleanSource(item.Title) + "\n\n" + strings.TrimSpace(e.Text))
	}
	e.change(Kept, e.Text)
	e.tokensBefore = e.size.tokens
	return e
}

// admit makes the entries, and drops what no strategy may let in.
func (p *packer) admit() {
	named := map[string]bool{}
	for word := range strings.FieldsSeq(p.Task) {
		named[strings.TrimRight(strings.TrimLeft(word, "`'\"("), "`'\"),.:;?!")] = true
	}
	for _, item := range p.Items {
		e := newEntry(item)
		e.named = item.Line > 0 && named[e.place()]
		switch {
		case e.Kind == Comment && !p.Trigger.IsZero() && !e.At.Before(p.Trigger):
			e.drop("made after the request")
		case e.Kind == Comment && !p.Trigger.IsZero() && !e.Edited.Before(p.Trigger):
			e.drop("edited after the request")
		case strings.TrimSpace(e.Text) == "":
			e.drop("empty")
		}
		p.entries = append(p.entries, e)
	}
	newer := map[string]int{}
	for _, e := range slices.Backward(p.live()) {
		e.recency = 1 / float64(1+newer[e.Name])
		newer[e.Name]++
	}
}

// live returns the entries that have not been dropped, in the prompt's order.
func (p *packer) live() []*entry {
	return slices.DeleteFunc(slices.Clone(p.entries), func(e *entry) bool { return e.action == Dropped })
}

func (e *entry) change(action Action, text string, reasons ...string) {
	e.action, e.Text = action, text
	e.size = measure(e.block(action, text))
	e.reasons = append(e.reasons, reasons...)
}

func (e *entry) drop(reason string) {
	e.action, e.size, e.reasons = Dropped, size{}, []string{reason}
}

// block is how the entry would stand in the prompt after an action that left it this text.
// It starts and ends where a token does, so the sizes of blocks add up exactly.
func (e *entry) block(action Action, text string) string {
	heading := "### " + label(e.Name)
	if e.Index > 0 {
		heading += " " + strconv.Itoa(e.Index)
	}
	if e.Author != "" {
		heading += ", by " + label(e.Author)
	}
	if !e.At.IsZero() {
		heading += ", " + e.At.UTC().Format(time.DateOnly)
	}
	if e.Path != "" {
		heading += ", on " + label(e.place())
	}
	if action == Pruned || action == Summarised || action == Cut {
		heading += " (" + string(action) + ")"
	}
	return heading + "\n" + markdown.Fence(text, "") + "\n\n"
}

// place names the line that an item is about, or the whole file.
func (i Item) place() string {
	if i.Line > 0 {
		return i.Path + ":" + strconv.Itoa(i.Line)
	}
	return i.Path
}

// label keeps a name, which may be anybody's text, from passing for part of the prompt.
func label(name string) string {
	name = text.Truncate(name, maxLabel)
	unusual := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:", r)
	}
	if strings.ContainsFunc(name, unusual) {
		return markdown.Code(markdown.CleanSource(name))
	}
	return markdown.CleanSource(name)
}
