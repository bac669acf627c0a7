package wordlist

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func TestEntries(t *testing.T) {
	lists := Read(fstest.MapFS{
		"words/a.txt": {Data: []byte("// Orders.\r\n[order]\r\naudit \r\n\r\nfind <faults> #\r\n")},
		"words/b.txt": {Data: []byte("[faults]\nbugs|\n  errors\n<more>\n[more]\nleaks")},
	})
	if diff := cmp.Diff([]string{"audit", "find bugs|errors|leaks #"}, lists.Entries("order")); diff != "" {
		t.Error(diff)
	}
}

// Lists are loaded at first use, so a misspelt name would otherwise panic only on some rare input.
func TestTheShippedListsAreThoseThatAreUsed(t *testing.T) {
	use := regexp.MustCompile(`\b(?:phrases|substrings|words)\("(\w+)"\)`)
	for _, dir := range []string{"../../sizing", "../../bot/slice"} {
		files := os.DirFS(dir)
		lists, used := Read(files), map[string]bool{}
		for _, entries := range lists {
			for _, entry := range entries {
				for _, named := range reference.FindAllString(entry, -1) {
					used[named[1:len(named)-1]] = true
				}
			}
		}
		sources, _ := fs.Glob(files, "*.go")
		for _, source := range sources {
			code, _ := fs.ReadFile(files, source)
			for _, match := range use.FindAllSubmatch(code, -1) {
				used[string(match[1])] = true
			}
		}
		if diff := cmp.Diff(slices.Sorted(maps.Keys(lists)), slices.Sorted(maps.Keys(used))); diff != "" || len(lists) == 0 {
			t.Errorf("%s has %d lists (-defined +used):\n%s", dir, len(lists), diff)
		}
	}
}
