// Package scaffold plans the files that set a repository up: workflows and a
// config for GitHub, hooks and a skill for Claude Code. It reads a checkout
// and says what to write; the caller writes it.
package scaffold

import (
	"io/fs"

	"github.com/scopefit/scopefit/internal/text"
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

// A Change is what becomes of one file.
type Change string

// The changes. Only Claude Code's settings are ever updated, by adding to them.
const (
	Create Change = "create"
	Update Change = "update"
	Keep   Change = "keep"
)

// A File is one file of a plan.
type File struct {
	Path    string `json:"path"` // in the repository, with slashes
	Change  Change `json:"change"`
	Differs bool   `json:"differs"` // kept, though it is not what init would write
	Content string `json:"-"`
}

// newFile plans to create a file, unless anything at all has its name.
func newFile(repo fs.FS, path, content string) File {
	file := File{Path: path, Change: Create, Content: content}
	if _, err := fs.Lstat(repo, path); err == nil {
		file.Change, file.Differs = Keep, readText(repo, path) != text.NormalizeLines(content)
	}
	return file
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
