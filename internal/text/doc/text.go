package doc

import (
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// Text is words on one line, ready for a terminal and for Markdown.
type Text struct{ terminal, markdown string }

// String gives the words as a terminal shows them.
func (t Text) String() string { return t.terminal }

// Markdown gives the words as Markdown.
func (t Text) Markdown() string { return t.markdown }

// Plain is anybody's words, shown exactly as they are.
func Plain(s string) Text {
	words := strings.TrimSpace(s)
	before, after, _ := strings.Cut(s, words)
	// Escape trims its input, and a blank beside the next Text must stay.
	return Text{text.Printable(s), blank(before) + markdown.Escape(words) + blank(after)}
}

func blank(space string) string { return strings.Repeat(" ", min(len(space), 1)) }

// Code is a name, path or command in code type.
func Code(s string) Text { return Text{text.Printable(s), markdown.Code(s)} }

// Prose is a sentence of ours, in which backticks mark code.
func Prose(s string) Text {
	parts := strings.Split(s, "`")
	for i, part := range parts {
		switch inCode := i%2 == 1 && i < len(parts)-1; {
		case inCode && isCommand(part):
			parts[i] = "`" + part + "`"
		case inCode:
			parts[i] = markdown.Code(part)
		default:
			parts[i] = Plain(part).markdown
		}
	}
	return Text{text.Printable(s), strings.Join(parts, "")}
}

// ProseWithIssues is [Prose] in which GitHub links each "#12" and "owner/name#12".
func ProseWithIssues(s string) Text {
	var parts []Text
	done := 0
	for _, at := range codeOrIssue().FindAllStringIndex(s, -1) {
		if found := s[at[0]:at[1]]; found[0] != '`' {
			parts = append(parts, Prose(s[done:at[0]]), Text{found, found})
			done = at[1]
		}
	}
	return Join(append(parts, Prose(s[done:]))...)
}

var codeOrIssue = text.Pattern("`[^`]*`" + `|([\w-]+/[\w.-]+)?#\d+`)

// isCommand reports whether code is a command that we offer. It must stay fit to
// copy, so it gets none of the invisible characters that defuse one; in code it starts nothing.
func isCommand(code string) bool {
	return strings.HasPrefix(code, "/scopefit ") && !strings.ContainsAny(code[1:], "/@|<\r\n")
}

// Strong makes words bold in Markdown.
func Strong(t Text) Text { return Text{t.terminal, "**" + t.markdown + "**"} }

// Link makes words a link in Markdown, if the address is one that cannot break
// out of a link. A terminal shows only the words.
func Link(label Text, address string) Text {
	if !text.HasAnyPrefix(address, "https://", "http://") || strings.ContainsAny(address, " \t\r\n<>()|\"\\") {
		return label
	}
	return Text{label.terminal, "[" + label.markdown + "](" + address + ")"}
}

// Join puts pieces of text one after another.
func Join(parts ...Text) Text {
	var joined Text
	for _, part := range parts {
		joined.terminal += part.terminal
		joined.markdown += part.markdown
	}
	return joined
}

// Each makes a Text of each string, as in Each(Plain, "a", "b").
func Each(as func(string) Text, all ...string) []Text {
	texts := make([]Text, len(all))
	for i, s := range all {
		texts[i] = as(s)
	}
	return texts
}
