package survey

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Patterns is a list of git's path patterns, as in .gitignore and .gitattributes.
// The last one that matches decides.
type Patterns []pattern

type pattern struct {
	prefix          string // The directory of the file that holds the pattern, with a slash.
	glob            string
	anchored        bool // The glob is for the whole path below prefix, not for the last element.
	directoriesOnly bool
	verdict         bool
}

// WithIgnoreFile returns p followed by the patterns of the .gitignore in dir.
func (p Patterns) WithIgnoreFile(dir, text string) Patterns {
	p = slices.Clip(p)
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \r\n")
		if strings.HasSuffix(line, `\`) {
			line += " "
		}
		if line == "" || line[0] == '#' {
			continue
		}
		glob, negated := strings.CutPrefix(line, "!")
		p = append(p, newPattern(dir, glob, !negated))
	}
	return p
}

func newPattern(dir, glob string, verdict bool) pattern {
	p := pattern{verdict: verdict}
	if dir != "." {
		p.prefix = dir + "/"
	}
	glob, p.directoriesOnly = strings.CutSuffix(glob, "/")
	p.anchored = strings.Contains(glob, "/")
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // To git, dir/** does not match dir itself.
	}
	p.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(glob, "/"))
	return p
}

// Match returns the verdict on a path, and whether any pattern gave one.
func (p Patterns) Match(name string, isDirectory bool) (verdict, matched bool) {
	for _, pattern := range slices.Backward(p) {
		if (isDirectory || !pattern.directoriesOnly) && pattern.matches(name) {
			return pattern.verdict, true
		}
	}
	return false, false
}

func (p pattern) matches(name string) bool {
	name, below := strings.CutPrefix(name, p.prefix)
	if !below {
		return false
	}
	if !p.anchored {
		name = path.Base(name)
	}
	return doublestar.MatchUnvalidated(p.glob, name)
}
