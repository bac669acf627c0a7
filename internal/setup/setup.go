// Package setup holds what the commands that set a repository up have in common.
//
// There are two ways to start. Package adopt keeps the workflows that a user has,
// and wraps their agent steps. Package scaffold, behind init, writes new ones.
// Package register creates the GitHub App for a server, and package doctor checks
// the result of all three.
//
// adopt and scaffold never write. They read the repository and return a plan: a
// [File] for each change, and what the user should know. A dry run prints the plan,
// and a real run first passes its files to [Write], so the two cannot differ.
package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/scopefit/scopefit/internal/text/doc"
	"github.com/scopefit/scopefit/internal/workspace"
)

// A Change is what becomes of one file.
type Change string

// The changes.
const (
	Create Change = "create"
	Update Change = "update"
	Delete Change = "delete"
	Keep   Change = "keep"
)

// A File is one file of a plan.
type File struct {
	Path   string `json:"path"` // in the repository, with slashes
	Change Change `json:"change"`
	Old    string `json:"-"`
	New    string `json:"-"`
}

// Edit plans to turn one content into another. A file that is absent has the content "".
func Edit(path, before, after string) File {
	file := File{Path: path, Change: Update, Old: before, New: after}
	switch {
	case before == after:
		file.Change = Keep
	case before == "":
		file.Change = Create
	case after == "":
		file.Change = Delete
	}
	return file
}

// Write makes the change in the repository whose top is dir.
func (f File) Write(dir string) (err error) {
	switch path := filepath.Join(dir, f.Path); f.Change {
	case Create:
		err = workspace.Create(path, f.New)
	case Update:
		err = workspace.Replace(path, f.New)
	case Delete:
		err = os.Remove(path)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w; fix that and run the command again, which keeps what is done", f.Path, err)
	}
	return nil
}

// Write makes a plan's changes in order, and stops at the first that fails.
func Write[F interface{ Write(dir string) error }](dir string, files []F) error {
	for _, file := range files {
		if err := file.Write(dir); err != nil {
			return err
		}
	}
	return nil
}

// ProblemJSON is a text.Problem under the keys that adopt and doctor print.
type ProblemJSON struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Cause  string `json:"message"`
	Remedy string `json:"remedy"`
}

// Section lists the items that are not empty under a title. With none, it is left out.
func Section(title string, items ...string) doc.Block {
	lines := []string{title + ":"}
	for _, item := range items {
		if item != "" {
			lines = append(lines, "  - "+item)
		}
	}
	if len(lines) == 1 {
		return doc.Block{}
	}
	return doc.Lines(lines...)
}
