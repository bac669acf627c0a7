// Package wordlist reads named lists of words from text files that a person can edit:
//
//	// A comment has a line to itself.
//	[faults]
//	bugs|errors|
//	  leaks
//
//	[reviewOrder]
//	audit
//	find <faults>
//
// A name in brackets starts a list, and each line below it is one entry. An indented
// line continues the entry above. A name in angle brackets stands for the entries of
// that list, joined by "|". What an entry means is up to the package that uses it.
package wordlist

import (
	"io/fs"
	"regexp"
	"strings"
)

// Lists holds each list's entries by its name.
type Lists map[string][]string

// Read reads the files words/*.txt. They are embedded in the program, so a mistake in one panics.
func Read(files fs.FS) Lists {
	lists := Lists{}
	paths, _ := fs.Glob(files, "words/*.txt") // only a bad pattern is an error
	for _, path := range paths {
		content, err := fs.ReadFile(files, path)
		if err != nil {
			panic(err)
		}
		lists.add(string(content))
	}
	return lists
}

func (l Lists) add(content string) {
	var name string
	for line := range strings.Lines(content) {
		switch entry := strings.TrimSpace(line); {
		case entry == "" || strings.HasPrefix(entry, "//"):
		case line[0] == ' ' || line[0] == '\t':
			l[name][len(l[name])-1] += entry
		case entry[0] == '[':
			name = strings.Trim(entry, "[]")
			if l[name] != nil {
				panic("two word lists are named " + name)
			}
		default:
			l[name] = append(l[name], entry)
		}
	}
}

var reference = regexp.MustCompile(`<\w+>`)

// Entries returns a list, with the lists that it names written out.
func (l Lists) Entries(name string) []string {
	if l[name] == nil {
		panic("there is no word list named " + name)
	}
	var entries []string
	for _, entry := range l[name] {
		entries = append(entries, reference.ReplaceAllStringFunc(entry, func(named string) string {
			return strings.Join(l.Entries(strings.Trim(named, "<>")), "|")
		}))
	}
	return entries
}
