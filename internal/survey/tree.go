// Package survey says what a repository holds: its source files by language, purpose,
// directory and package, its frameworks, its stack and how thoroughly it is tested.
//
// It works on a [Tree], a list of paths with a way to read a few of them, so a local
// checkout and GitHub's tree listing go through the same code.
package survey

import (
	"path"
	"strings"
)

// HeadBytes is how much of a file's start is searched for a mark that it is generated.
const HeadBytes = 2048

// A Tree is a repository's files.
type Tree struct {
	// Paths lists the regular files, relative to the root, with forward slashes.
	Paths []string
	// Read returns the text of a file. It is called only for a few manifests, CLAUDE.md
	// and .gitattributes, and may be nil when only the names are known.
	Read func(path string) (string, error)
	// Head returns up to HeadBytes of a file's start. It is called for every source file,
	// from several goroutines, so it is nil where each read would be a request.
	Head func(path string) ([]byte, error)
	// Truncated says that Paths is only part of the repository.
	Truncated bool
	// Warnings are what the lister could not do or wants known.
	Warnings []string
}

// text returns a file's text, or nothing when it cannot be read: a manifest only
// refines what its name has already said.
func (t Tree) text(name string) string {
	if t.Read == nil {
		return ""
	}
	text, err := t.Read(name)
	if err != nil {
		return ""
	}
	return text
}

func depth(name string) int { return strings.Count(name, "/") }

// lowerBase returns a path's last element in lower case.
func lowerBase(name string) string { return strings.ToLower(path.Base(name)) }

func hasAnySuffix(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}
