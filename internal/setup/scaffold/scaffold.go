// Package scaffold plans the files that init writes: workflows and a config for
// GitHub, and hooks and a skill for Claude Code.
//
// The new workflows come from the templates in package workflows. A user who has a
// workflow that answers mentions would lose its sign-in, tools and set-up steps, so
// those are carried over. The [Plan] lists what was carried, what was not, and what
// the new workflows allow that the old one did not.
//
// No file is overwritten. Only Claude Code's settings are updated, by adding to them.
package scaffold

import (
	"fmt"
	"io/fs"

	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// A Plan is what to write, and what the user should know about it.
type Plan struct {
	Files []File `json:"files"`
	// From is the workflow whose settings were carried over, or "".
	From       string   `json:"carried_from"`
	Carried    []string `json:"carried"`
	NotCarried []string `json:"not_carried"`
	// Widened lists what the new workflow grants or exposes that the old job did not.
	Widened []string `json:"widened"`
	// Before and After state the most that a run may use.
	Before string   `json:"limits_before"`
	After  string   `json:"limits_after"`
	Next   []string `json:"next"`
}

// NewPlan returns a plan to do nothing.
func NewPlan() Plan {
	return Plan{Files: []File{}, Carried: []string{}, NotCarried: []string{}, Widened: []string{}, Next: []string{}}
}

// A File is one file of a plan.
type File struct {
	setup.File
	Differs bool `json:"differs"` // kept, though it is not what init would write
}

// newFile plans to create a file, unless anything at all has its name.
func newFile(repo fs.FS, path, content string) File {
	file := File{File: setup.Edit(path, "", content)}
	if _, err := fs.Lstat(repo, path); err == nil {
		file.Change = setup.Keep
		file.Differs = readText(repo, path) != text.NormalizeLines(content)
	}
	return file
}

// Report lists the files, what became of the old workflow's settings, and what is left to do.
func (p Plan) Report(dryRun bool) doc.Doc {
	var files []string
	for _, file := range p.Files {
		line := fmt.Sprintf("%-6s  %s", file.Change, file.Path)
		if file.Differs {
			line += " (differs from what init writes; to start again, move it away)"
		}
		files = append(files, line)
	}
	limits := []string{p.After}
	if p.Before != "" {
		limits = []string{"before: " + p.Before, "now: " + p.After}
	}
	report := doc.Doc{
		doc.Lines(files...),
		setup.Section("Carried over from "+p.From, p.Carried...),
		setup.Section("Not carried over", p.NotCarried...),
		setup.Section("Wider than before", p.Widened...),
		setup.Section("Limits", limits...),
		setup.Section("Next", p.Next...),
	}
	if dryRun {
		report = append(report, doc.Lines("This was a dry run: nothing was written."))
	}
	return report
}

// maxFileBytes is the limit on a file that is read here.
const maxFileBytes = 1 << 20

// readText returns a file's text, or "" if it cannot.
func readText(repo fs.FS, path string) string {
	file, err := repo.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := text.Read(file, maxFileBytes)
	return content
}
