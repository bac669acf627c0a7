package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
)

// The tree of a survey shows only the largest directories.
const (
	treeDirectories    = 12
	treeSubdirectories = 5
	listedPackages     = 20
)

// Survey renders a survey for a terminal, without its warnings.
func Survey(r survey.Report) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s of code: %s source, %s test\n\n", text.Count(r.Files, "file"), text.Commas(r.SourceFiles), text.Commas(r.TestFiles))

	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "Languages\t%s\n", cmp.Or(tallies(r.Languages, func(language string) string { return language }), "none"))
	fmt.Fprintf(w, "Frameworks\t%s\n", cmp.Or(strings.Join(r.Frameworks, ", "), "none recognised"))
	fmt.Fprintf(w, "Stack\t%s (%s)\n", r.Project.Stack, text.Printable(r.Project.StackFrom))
	fmt.Fprintf(w, "TDD level\t%s (%s)\n", r.Project.TDD, text.Printable(r.Project.TDDFrom))
	fmt.Fprintf(w, "Not code\t%s\n", text.Count(r.OtherFiles, "file"))
	fmt.Fprintf(w, "Left out\t%s\n", strings.TrimSuffix(text.Count(r.Excluded, "file")+": "+tallies(r.ExcludedBy, exclusionName), ": "))
	w.Flush()

	writeGroups(&b, "Directory", directoryTree(r.Directories))
	var packages []survey.Group
	for _, p := range r.Packages {
		packages = append(packages, p.Group)
	}
	writeGroups(&b, "Package", largest(packages, listedPackages))

	notes := slices.Concat(r.Notes[:len(r.Notes)-len(r.Warnings)], []string{r.Project.StackWarning, r.Project.TDDWarning})
	if notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" }); len(notes) > 0 {
		b.WriteString("\n" + strings.Join(notes, "\n") + "\n")
	}
	return b.String()
}

// tallies lists counts with their names, the largest first.
func tallies[K ~string](counts map[K]int, name func(K) string) string {
	var parts []string
	for _, key := range slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		parts = append(parts, text.Commas(counts[key])+" "+name(key))
	}
	return strings.Join(parts, ", ")
}

func exclusionName(kind survey.Kind) string {
	if kind == survey.InExcludedDirectory {
		return "vendored or built"
	}
	return string(kind)
}

// directoryTree picks the rows of the tree, with each path as it is to be shown.
func directoryTree(directories []survey.Group) []survey.Group {
	var top, rows []survey.Group
	children := map[string][]survey.Group{}
	for _, dir := range directories {
		parent, name := path.Split(dir.Path)
		dir.Path = name + "/"
		if parent == "" {
			top = append(top, dir)
		} else {
			children[parent] = append(children[parent], dir)
		}
	}
	for _, dir := range largest(top, treeDirectories) {
		rows = append(rows, dir)
		inside := largest(children[dir.Path], treeSubdirectories)
		for i, child := range inside {
			branch := "├─ "
			if i == len(inside)-1 {
				branch = "└─ "
			}
			child.Path = branch + child.Path
			rows = append(rows, child)
		}
	}
	return rows
}

// largest returns at most n groups by size, the last of them standing for all that did not fit.
func largest(groups []survey.Group, n int) []survey.Group {
	slices.SortStableFunc(groups, func(a, b survey.Group) int { return b.Files - a.Files })
	if len(groups) <= n {
		return groups
	}
	rest := survey.Group{Path: text.Commas(len(groups)-n+1) + " more"}
	for _, group := range groups[n-1:] {
		rest.SourceFiles += group.SourceFiles
		rest.TestFiles += group.TestFiles
	}
	return append(groups[:n-1], rest)
}

func writeGroups(b *strings.Builder, heading string, groups []survey.Group) {
	if len(groups) == 0 {
		return
	}
	w := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "\n%s\t%7s\t%7s\n", heading, "Source", "Test")
	for _, group := range groups {
		fmt.Fprintf(w, "%s\t%7s\t%7s\n", text.Printable(text.Truncate(group.Path, 60)), text.Commas(group.SourceFiles), text.Commas(group.TestFiles))
	}
	w.Flush()
}
