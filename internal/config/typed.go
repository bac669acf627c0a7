package config

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/text"
)

// unquoted drops the curly quotes that a phone or a word processor puts round
// a value, and that YAML takes as part of it.
func unquoted(value string) string {
	const curly = "“”‘’„‚«»「」＂"
	value = strings.TrimSpace(value)
	inner := strings.TrimLeft(value, curly)
	if bare := strings.TrimRight(inner, curly+`"'`); inner != value && bare != inner {
		return strings.TrimSpace(bare)
	}
	return value
}

// unpasted undoes what copying from a web page adds: no-break spaces and the
// lines of a code fence. Line numbers stay as they are.
func unpasted(source string) string {
	return regexp.MustCompile("(?m)^```\\w*$").ReplaceAllString(strings.ReplaceAll(source, "\u00a0", " "), "")
}

// commaSeparated splits "epic, tracking", but not the glob "docs/{a,b}/*".
func commaSeparated(value string) []string {
	depth := 0
	return strings.FieldsFunc(value, func(r rune) bool {
		switch {
		case strings.ContainsRune("{([", r):
			depth++
		case strings.ContainsRune("})]", r):
			depth--
		}
		return depth == 0 && strings.ContainsRune(",，、", r)
	})
}

// salvaged reads the trigger line by line from a file with mistakes in it, so
// that a person who asks in the repository's own words is told of them.
func (t Trigger) salvaged(data []byte) Trigger {
	source, _ := text.Decode(data[:min(len(data), MaxBytes)])
	section := regexp.MustCompile(`(?m)^trigger\b.*(?:\n(?:[ \t#].*)?$)*`).FindString(source)
	set := func(field *string, key, within string) {
		setting := regexp.MustCompile(`(?m)^[^#\n]*?\b(?:` + key + `)[ \t]*[:：][ \t]*["']?([^\s"'{#][^"'#,}\n]*)`)
		if match := setting.FindStringSubmatch(within); match != nil {
			*field = unquoted(match[1])
		}
	}
	set(&t.Phrase, "trigger|trigger_phrase", source)
	set(&t.Phrase, "phrase", source) // whose indent may be the mistake
	set(&t.Label, "label", section)
	set(&t.Assignee, "assignee", section)
	return t
}

// onlyExtends is what can be used of a file that is not YAML: the name of its parent, which may set the trigger.
func onlyExtends(source string) *yaml.Node {
	var doc yaml.Node
	line := regexp.MustCompile(`(?m)^_?extends: .*`).FindString(source)
	if yaml.Unmarshal([]byte(line), &doc) != nil || len(doc.Content) == 0 {
		return nil
	}
	return doc.Content[0]
}
