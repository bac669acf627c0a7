package config

import (
	"regexp"
	"strings"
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
