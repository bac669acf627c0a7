package survey

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/scopefit/scopefit/internal/config"
)

// A Kind is what a file is for, or why it is left out.
type Kind string

// The kinds of file that are kept.
const (
	Source Kind = "source"
	Test   Kind = "test"
	Other  Kind = "other" // Documents, build scripts and data.
)

// The kinds of file that are left out.
const (
	InExcludedDirectory Kind = "directory"
	Lock                Kind = "lock"
	Bundled             Kind = "bundled"
	Declaration         Kind = "declaration"
	Binary              Kind = "binary"
	Generated           Kind = "generated"
	Settings            Kind = "settings"
	Unreadable          Kind = "unreadable"
)

// IsCode reports whether files of this kind are counted as source or tests.
func (k Kind) IsCode() bool { return k == Source || k == Test }

// IsExcluded reports whether files of this kind are left out.
func (k Kind) IsExcluded() bool { return !k.IsCode() && k != Other }

// A File is one path of a tree, classified.
type File struct {
	Path     string
	Kind     Kind
	Language string // Empty unless the name is that of a source file.
}

// Classify gives every file of the tree its kind, in the tree's order.
func Classify(tree Tree, cfg config.Survey) []File {
	files := make([]File, len(tree.Paths))
	layout := newLayout(tree.Paths, cfg.ExcludeDirectories)
	for i, name := range tree.Paths {
		files[i] = byName(name, layout)
	}
	keepOwnDeclarations(files)
	attributes := generatedAttributes(tree, files)
	// Opening each file is most of a survey's time, and on a cold disk most of that is waiting.
	const readers = 8
	var reading sync.WaitGroup
	for batch := range slices.Chunk(files, 1+len(files)/readers) {
		reading.Go(func() {
			for i, file := range batch {
				batch[i].Kind = byMarks(tree, file, attributes)
			}
		})
	}
	reading.Wait()
	return files
}

// byMarks corrects the kind that a file's name gave it. What .gitattributes says goes before what the file says.
func byMarks(tree Tree, file File, attributes Patterns) Kind {
	if file.Kind.IsExcluded() {
		return file.Kind
	}
	generated, stated := attributes.Match(file.Path, false)
	if generated {
		return Generated
	}
	if file.Kind.IsCode() && tree.Head != nil {
		if kind := byContent(tree, file); kind != Generated || !stated {
			return kind
		}
	}
	return file.Kind
}

// SourcePaths returns the paths that are source or test files, judged by name alone.
func SourcePaths(paths []string, cfg config.Survey) []string {
	var code []string
	for _, file := range Classify(Tree{Paths: paths}, cfg) {
		if file.Kind.IsCode() {
			code = append(code, file.Path)
		}
	}
	return code
}

// IsTest reports whether a path is that of a test, or of a test's data.
func IsTest(name string) bool { return purpose(name) == Test }

func byName(name string, layout layout) File {
	base := lowerBase(name)
	file := File{Path: name, Language: Language(base)}
	switch {
	case layout.excludes(file):
		file.Kind = InExcludedDirectory
	case isLockFile(base):
		file.Kind = Lock
	case hasAnySuffix(base, ".min.js", ".min.mjs", ".min.css", ".bundle.js", ".js.map", ".css.map"):
		file.Kind = Bundled
	case hasAnySuffix(base, ".d.ts", ".d.mts", ".d.cts"):
		file.Kind = Declaration
	case isBinaryExtension(path.Ext(base)):
		file.Kind = Binary
	case hasGeneratedName(base):
		file.Kind = Generated
	case hasAnySuffix(base, ".json", ".jsonc", ".json5", ".yml", ".yaml", ".toml"):
		file.Kind = Settings
	case file.Language == "":
		file.Kind = Other
	default:
		file.Kind = purpose(name)
	}
	return file
}

// inDirectory reports whether any directory above the file satisfies is.
func inDirectory(name string, is func(dir string) bool) bool {
	for {
		dir, rest, found := strings.Cut(name, "/")
		if !found || is(dir) {
			return found
		}
		name = rest
	}
}

func isLockFile(base string) bool {
	switch base {
	case "go.sum", "go.work.sum", "npm-shrinkwrap.json", "package.resolved":
		return true
	}
	return hasAnySuffix(base, ".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl")
}

// purpose tells tests from other source by the conventions of the common languages.
func purpose(name string) Kind {
	base := path.Base(name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	lower := strings.ToLower(stem)
	switch {
	case path.Ext(base) == ".go" && !inDirectory(name, isTestDirectory):
		if strings.HasSuffix(stem, "_test") {
			return Test
		}
		return Source
	case lower == "conftest", lower == "tests", strings.HasPrefix(lower, "test_"),
		hasAnySuffix(lower, "_test", "_tests", "_unittest", "-test", "-tests", ".test", ".spec", ".cy", ".e2e", ".e2e-spec"),
		hasAnySuffix(base, "_spec.rb", "_spec.lua"), base == "spec_helper.rb", isTestClass(stem), inDirectory(name, isTestDirectory):
		return Test
	}
	return Source
}

// isTestClass recognises UserTest, UserTests and TestUser, but not Latest, useABTest or Testimonial.
func isTestClass(stem string) bool {
	if rest, found := strings.CutPrefix(stem, "Test"); found && rest != "" && unicode.IsUpper(rune(rest[0])) {
		return true
	}
	return hasAnySuffix(stem, "Test", "Tests") && unicode.IsUpper(rune(stem[0]))
}

func isTestDirectory(dir string) bool {
	switch strings.ToLower(dir) {
	case "test", "tests", "__tests__", "__mocks__", "testdata", "e2e", "cypress":
		return true
	}
	return hasAnySuffix(dir, "Tests", ".Test", "androidTest")
}

// keepOwnDeclarations counts .d.ts files as source in a project that mostly consists of them.
func keepOwnDeclarations(files []File) {
	lead := 0
	for _, file := range files {
		switch file.Kind {
		case Declaration:
			lead++
		case Source:
			lead--
		}
	}
	for i, file := range files {
		if lead > 0 && file.Kind == Declaration {
			files[i].Kind = purpose(file.Path)
		}
	}
}
