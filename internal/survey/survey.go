package survey

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
)

// directoryDepth is how many levels of directories a report counts separately.
const directoryDepth = 2

// A Report is the survey of one repository.
type Report struct {
	// Files is SourceFiles plus TestFiles. With OtherFiles and Excluded it makes up the tree.
	Files       int            `json:"files"`
	Languages   map[string]int `json:"languages"`
	SourceFiles int            `json:"source_files"`
	TestFiles   int            `json:"test_files"`
	Directories []Group        `json:"directories"`
	Frameworks  []string       `json:"frameworks"`
	Packages    []Package      `json:"packages"`
	OtherFiles  int            `json:"other_files"`
	Excluded    int            `json:"excluded"`
	ExcludedBy  map[Kind]int   `json:"excluded_by"`
	Project     Project        `json:"project"`
	// Notes ends with the Warnings, which say why the counts may be off.
	Notes    []string `json:"notes"`
	Warnings []string `json:"warnings"`
}

// A Group counts the code in and below a directory. The path "." counts only the files
// at the root.
type Group struct {
	Path        string `json:"path"`
	Files       int    `json:"files"`
	SourceFiles int    `json:"source_files"`
	TestFiles   int    `json:"test_files"`
}

func (g *Group) add(file File) {
	g.Files++
	if file.Kind == Test {
		g.TestFiles++
	} else {
		g.SourceFiles++
	}
}

// Survey counts and describes the files of a tree.
func Survey(tree Tree, cfg config.Survey) Report {
	cache := manifestCache{fetch: tree.Read, texts: map[string]string{}}
	tree.Read = cache.read
	files := Classify(tree, cfg)
	report := Report{
		Languages:   map[string]int{},
		ExcludedBy:  map[Kind]int{},
		Directories: directories(files),
		Frameworks:  frameworks(tree, files),
		Packages:    packages(tree, files),
		Project:     detect(tree, files, cfg),
	}
	report.Warnings = warnings(tree, files, cache.failed)
	var total Group
	for _, file := range files {
		switch {
		case file.Kind.IsCode():
			total.add(file)
			report.Languages[file.Language]++
		case file.Kind.IsExcluded():
			report.Excluded++
			report.ExcludedBy[file.Kind]++
		default:
			report.OtherFiles++
		}
	}
	report.Files, report.SourceFiles, report.TestFiles = total.Files, total.SourceFiles, total.TestFiles
	report.Notes = append(notes(report, cfg), report.Warnings...)
	return report
}

// A manifestCache makes sure that no file is fetched twice, and remembers the failures.
type manifestCache struct {
	fetch  func(string) (string, error)
	texts  map[string]string
	failed []string
}

func (c *manifestCache) read(name string) (string, error) {
	text, known := c.texts[name]
	if !known && c.fetch != nil {
		var err error
		if text, err = c.fetch(name); err != nil || lowerBase(name) == "package.json" && !json.Valid([]byte(text)) {
			c.failed = append(c.failed, name)
		}
		c.texts[name] = text
	}
	return text, nil
}

// directories lists each directory before those inside it.
func directories(files []File) []Group {
	groups := map[string]*Group{}
	count := func(dir string, file File) {
		if groups[dir] == nil {
			groups[dir] = &Group{Path: dir}
		}
		groups[dir].add(file)
	}
	for _, file := range files {
		if !file.Kind.IsCode() {
			continue
		}
		if depth(file.Path) == 0 {
			count(".", file)
		}
		for i, level := 0, 0; i < len(file.Path) && level < directoryDepth; i++ {
			if file.Path[i] == '/' {
				count(file.Path[:i], file)
				level++
			}
		}
	}
	sorted := make([]Group, 0, len(groups))
	for _, dir := range slices.SortedFunc(maps.Keys(groups), func(a, b string) int { return cmp.Compare(a+"/", b+"/") }) {
		sorted = append(sorted, *groups[dir])
	}
	return sorted
}

func notes(report Report, cfg config.Survey) []string {
	notes := []string{}
	switch {
	case report.Files == 0:
		notes = append(notes, "Small project: no source files were found.")
	case report.Files < cfg.SmallBelow:
		notes = append(notes, fmt.Sprintf("Small project: fewer than %d files of code.", cfg.SmallBelow))
	case report.Files > cfg.LargeAbove:
		notes = append(notes, fmt.Sprintf("Large project: more than %d files of code. All are counted; review them in groups, by directory or package.", cfg.LargeAbove))
	}
	if report.TestFiles > report.SourceFiles {
		share := 100 * float64(report.TestFiles) / float64(report.Files)
		notes = append(notes, fmt.Sprintf("Test-heavy: %.0f%% of the files are tests.", share))
	}
	return notes
}

func warnings(tree Tree, files []File, unreadManifests []string) []string {
	warnings := append([]string{}, tree.Warnings...)
	if tree.Truncated {
		warnings = append(warnings, "The file listing is truncated, so every count is a lower bound. Scan a checkout, or a part of one, for exact counts.")
	}
	var unreadable []string
	for _, file := range files {
		if file.Kind == Unreadable {
			unreadable = append(unreadable, file.Path)
		}
	}
	if len(unreadable) > 0 {
		warnings = append(warnings, "Left out as unreadable: "+someOf(unreadable)+". Check the permissions.")
	}
	if len(unreadManifests) > 0 {
		warnings = append(warnings, "Could not read or parse "+someOf(unreadManifests)+", so the frameworks, packages or stack may be off.")
	}
	return warnings
}

func someOf(paths []string) string {
	const named = 5
	if len(paths) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:named], ", "), len(paths)-named)
	}
	return strings.Join(paths, ", ")
}
