package workflow

import (
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// generatedNotice matches a comment that speaks of its own file. One that only mentions generated code does not match.
var generatedNotice = text.Pattern(
	`(?i:\bthis (file|workflow) (is|was|has been|will be) (\w+ )?(auto-?)?(generated|managed by|synced|overwritten))` +
		`|^\W*(Code generated|(?i:auto-?generated|automatically generated)|Generated|GENERATED)` +
		`(?i:\W*$|\.| (by|from|with|using|file|workflow)\b)` +
		`|@generated\b` +
		`|(?i:\b(do not|don't) (edit|modify)(\W*$|[.!]| -| (it|this (file|workflow)|directly|manually|by hand)\b))`)

// Generated reports whether a tool writes the file, so that an edit to it would be lost.
// The comments at its top say so, or it has the name that gh-aw gives to what it compiles.
func (w Workflow) Generated() bool {
	if strings.HasSuffix(w.Path, ".lock.yml") {
		return true
	}
	for line := range strings.Lines(strings.TrimPrefix(w.Source, "\uFEFF")) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "#"):
			if generatedNotice().MatchString(line) {
				return true
			}
		case line != "" && line != "---" && !strings.HasPrefix(line, "name:"):
			return false
		}
	}
	return false
}
