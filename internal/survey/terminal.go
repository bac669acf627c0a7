package survey

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// The tree of a survey shows only the largest directories.
const (
	treeDirectories    = 12
	treeSubdirectories = 5
	listedPackages     = 20
)

// Terminal renders the report for a terminal, without its warnings.
func (r Report) Terminal() string {
	counts := fmt.Sprintf("%s of code: %s source, %s test",
		text.Count(r.Files, "file"), text.Commas(r.SourceFiles), text.Commas(r.TestFiles))
	var packages []Group
	for _, p := range r.Packages {
		packages = append(packages, p.Group)
	}
	report := doc.Doc{
		doc.Paragraph(doc.Plain(counts)),
		doc.Table("ll",
			doc.Row("", ""),
			doc.Row("Languages", cmp.Or(tallies(r.Languages, func(language string) string { return language }), "none")),
			doc.Row("Frameworks", cmp.Or(strings.Join(r.Frameworks, ", "), "none recognised")),
			doc.Row("Stack", r.Project.Stack+" ("+r.Project.StackFrom+")"),
			doc.Row("TDD level", r.Project.TDD+" ("+r.Project.TDDFrom+")"),
			doc.Row("Not code", text.Count(r.OtherFiles, "file")),
			doc.Row("Left out", strings.TrimSuffix(text.Count(r.Excluded, "file")+": "+tallies(r.ExcludedBy, exclusionName), ": ")),
		),
		groupTable("Directory", directoryTree(r.Directories)),
		groupTable("Package", largest(packages, listedPackages)),
	}.Terminal()

	notes := slices.Concat(r.Notes[:len(r.Notes)-len(r.Warnings)], []string{r.Project.StackWarning, r.Project.TDDWarning})
	if notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" }); len(notes) > 0 {
		report += "\n" + strings.Join(notes, "\n") + "\n"
	}
	return report
}

// tallies lists counts with their names, the largest first.
func tallies[K ~string](counts map[K]int, name func(K) string) string {
	var parts []string
	for _, key := range slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		parts = append(parts, text.Commas(counts[key])+" "+name(key))
	}
	return strings.Join(parts, ", ")
}

func exclusionName(kind Kind) string {
	if kind == InExcludedDirectory {
		return "vendored or built"
	}
	return string(kind)
}

// directoryTree picks the rows of the tree, with each path as it is to be shown.
func directoryTree(directories []Group) []Group {
	var top, rows []Group
	children := map[string][]Group{}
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
func largest(groups []Group, n int) []Group {
	slices.SortStableFunc(groups, func(a, b Group) int { return b.Files - a.Files })
	if len(groups) <= n {
		return groups
	}
	rest := Group{Path: text.Commas(len(groups)-n+1) + " more"}
	for _, group := range groups[n-1:] {
		rest.SourceFiles += group.SourceFiles
		rest.TestFiles += group.TestFiles
	}
	return append(groups[:n-1], rest)
}

func groupTable(heading string, groups []Group) doc.Block {
	rows := [][]doc.Text{doc.Row(heading, "Source", "Test")}
	for _, g := range groups {
		rows = append(rows, doc.Row(text.Truncate(g.Path, 60), text.Commas(g.SourceFiles), text.Commas(g.TestFiles)))
	}
	return doc.Table("lrr", rows...)
}
