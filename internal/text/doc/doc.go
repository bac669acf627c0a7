// Package doc builds a report once and shows it either in a terminal or as Markdown.
//
// A [Doc] is a list of blocks: headings, paragraphs, lists and tables. Blocks are
// made of [Text], and the only way to get a Text is through a function that says
// what the words are, such as [Plain] or [Code]. Each of those escapes its words
// for both forms, so a name that a stranger chose can never become a link, a
// mention or a control code.
package doc

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A Doc is a report. Empty blocks are left out of it.
type Doc []Block

// A Block is one part of a [Doc], set off from the others by a blank line.
type Block struct{ terminal, markdown string }

// Terminal renders the document as plain text that ends in a line break.
func (d Doc) Terminal() string { return d.join(func(b Block) string { return b.terminal }) }

// Markdown renders the document as GitHub's Markdown that ends in a line break.
func (d Doc) Markdown() string { return d.join(func(b Block) string { return b.markdown }) }

func (d Doc) join(form func(Block) string) string {
	var parts []string
	for _, block := range d {
		if part := strings.TrimRight(form(block), "\n"); part != "" {
			parts = append(parts, part+"\n")
		}
	}
	return strings.Join(parts, "\n")
}

// Heading is a title. Level is the number of hashes that it has in Markdown.
func Heading(level int, title ...Text) Block {
	t := Join(title...)
	return Block{t.terminal, strings.Repeat("#", level) + " " + t.markdown}
}

// Paragraph is running text, which a terminal shows in lines of limited width.
func Paragraph(parts ...Text) Block {
	t := Join(parts...)
	return Block{wrap("", t.terminal), t.markdown}
}

// List is a list with bullets.
func List(items ...Text) Block {
	var b Block
	for _, item := range items {
		b.terminal += wrap("- ", item.terminal) + "\n"
		b.markdown += "- " + item.markdown + "\n"
	}
	return b
}

// ShortList is a [List] of the first few items, which says how many more there are.
func ShortList(most int, items ...Text) Block {
	if more := len(items) - most; more > 0 {
		items = append(items[:most:most], Plain(fmt.Sprintf("and %d more", more)))
	}
	return List(items...)
}

// Verbatim is code or a drawing, whose lines and indentation are kept.
func Verbatim(language, lines string) Block {
	var indented strings.Builder
	for line := range strings.Lines(lines) {
		indented.WriteString(strings.TrimRight("    "+text.Printable(line), " ") + "\n")
	}
	return Block{indented.String(), markdown.Fence(lines, language)}
}

// Fold is detail that Markdown hides until its title is clicked. A terminal shows it.
func Fold(title string, inside ...Block) Block {
	body := Doc(inside)
	if body.Markdown() == "" {
		return Block{}
	}
	return Block{
		terminal: text.Printable(title) + "\n\n" + body.Terminal(),
		markdown: "<details><summary>" + markdown.Escape(title) + "</summary>\n\n" + body.Markdown() + "\n</details>",
	}
}

// RawMarkdown is Markdown that is known to be safe, such as a hidden marker. A terminal leaves it out.
func RawMarkdown(source string) Block { return Block{markdown: source} }

// wrap breaks words into lines that line up after the prefix.
func wrap(prefix, words string) string {
	const width = 100
	lines, indent := []string{prefix}, strings.Repeat(" ", len(prefix))
	for i, word := range strings.Fields(words) {
		switch last := len(lines) - 1; {
		case i == 0:
			lines[last] += word
		case utf8.RuneCountInString(lines[last]+word) < width:
			lines[last] += " " + word
		default:
			lines = append(lines, indent+word)
		}
	}
	return strings.Join(lines, "\n")
}
