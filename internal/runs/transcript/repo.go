package transcript

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// Bounds on the search of a working tree. A search that ends early reports nothing.
const (
	MaxSourceBytes = 2 << 20 // of a source, or of a file that is searched
	maxSearchBytes = 512 << 20
	maxSearchFiles = 200_000
	maxRepoSources = 10
)

// notInRepo keeps the findings whose path or symbol the repository lacks too.
func notInRepo(repo fs.FS, findings []Finding) []Finding {
	if repo == nil {
		return findings
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool {
		_, err := fs.Stat(repo, f.Path)
		return f.symbol == "" && err == nil
	})
	files, size := 0, 0
	err := fs.WalkDir(repo, ".", func(file string, entry fs.DirEntry, err error) error {
		switch files++; {
		case len(findings) == 0 || files > maxSearchFiles || size > maxSearchBytes:
			findings = nil
			return fs.SkipAll
		case err != nil && file == ".":
			return err
		case err != nil, entry.IsDir() && oneOf(entry.Name(), ".git node_modules .venv"):
			return fs.SkipDir
		}
		var content string
		if entry.Type().IsRegular() && slices.ContainsFunc(findings, func(f Finding) bool { return f.symbol != "" }) {
			content = readFile(repo, file)
			size += len(content)
		}
		findings = slices.DeleteFunc(findings, func(f Finding) bool {
			if f.symbol == "" {
				return endsWithPath(file, f.Path)
			}
			return hasWord(file, f.symbol) || hasWord(content, f.symbol)
		})
		return nil
	})
	if err != nil {
		return nil
	}
	return findings
}

func hasWord(s, word string) bool {
	for from := 0; ; {
		i := strings.Index(s[from:], word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || !isWordByte(s[start-1])) && (end == len(s) || !isWordByte(s[end])) {
			return true
		}
		from = end
	}
}

// readFile gives nothing for a file that is unreadable, too large, or a
// link, which could lead out of the tree.
func readFile(repo fs.FS, name string) string {
	if info, err := fs.Lstat(repo, name); err != nil || !info.Mode().IsRegular() || info.Size() > MaxSourceBytes {
		return ""
	}
	data, _ := fs.ReadFile(repo, name)
	content, _ := text.Decode(data)
	return content
}

// repoSources is the README and the files that the message itself names.
func repoSources(repo fs.FS, said []clause, root string) []Source {
	if repo == nil {
		return nil
	}
	names := []string{"README.md"}
	for _, c := range said {
		for _, m := range c.paths(root) {
			if len(names) < maxRepoSources && !slices.Contains(names, m.name) {
				names = append(names, m.name)
			}
		}
	}
	var sources []Source
	for _, name := range names {
		if content := readFile(repo, name); content != "" {
			sources = append(sources, Source{name, content})
		}
	}
	return sources
}
