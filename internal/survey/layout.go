package survey

import (
	"path"
	"slices"
	"strings"
)

// A layout tells the directories that a build writes from source directories of
// the same name, such as Rust's src/bin or a Java package named out.
type layout struct {
	excluded       []string
	projects       map[string]bool // directories with a manifest, beside which builds write
	goModule       bool
	pythonPackages map[string]bool
}

func newLayout(paths, excluded []string) layout {
	l := layout{excluded: excluded, projects: map[string]bool{".": true}, pythonPackages: map[string]bool{}}
	for _, name := range paths {
		if _, ok := ecosystemOf(name); ok {
			l.projects[path.Dir(name)] = true
		}
		switch path.Base(name) {
		case "go.mod":
			l.goModule = true
		case "__init__.py":
			l.pythonPackages[path.Dir(name)] = true
		}
	}
	return l
}

func (l layout) excludes(file File) bool {
	start := 0
	for dir := range strings.SplitSeq(path.Dir(file.Path), "/") {
		end := start + len(dir)
		if slices.Contains(l.excluded, dir) && (!mayBeSource(dir) || !l.holdsSource(file.Path[:end], file)) {
			return true
		}
		start = end + 1
	}
	return false
}

func mayBeSource(dir string) bool {
	return slices.Contains([]string{"bin", "out", "build", "target", "obj", "coverage"}, dir)
}

// holdsSource judges dir, which may be either, for one file below it.
func (l layout) holdsSource(dir string, file File) bool {
	switch {
	case file.Language == "Go" && l.goModule, l.pythonPackages[dir]: // no build writes these
		return true
	case l.projects[path.Dir(dir)]:
		return false
	case slices.Contains([]string{javaScript, "CSS", "HTML", ""}, file.Language): // what builds most often write
		return inDirectory(dir, func(above string) bool { return above == "src" })
	}
	return true
}
