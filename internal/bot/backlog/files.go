package backlog

import (
	"encoding/json"
	"fmt"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/workspace"
)

// Files keep, for one repository, the model's opinions and which changes to the label were ours.
// Losing them is safe: the model is asked again, and our changes are left as a person's would be.
// The zero value keeps nothing.
type Files struct{ Cache *workspace.Cache }

// Notes returns what was saved of an issue, if anything.
func (f Files) Notes(issue int) request.Notes {
	notes, _ := load[request.Notes](f, notesFile(issue))
	return notes
}

// SaveNotes keeps them.
func (f Files) SaveNotes(issue int, notes request.Notes) { store(f, notesFile(issue), notes) }

// Get returns the opinion of one version of an issue's text.
func (f Files) Get(version string) (sizing.Opinion, bool) {
	return load[sizing.Opinion](f, opinionFile(version))
}

// Put keeps it.
func (f Files) Put(version string, opinion sizing.Opinion) { store(f, opinionFile(version), opinion) }

func notesFile(issue int) string { return fmt.Sprintf("issues/%d.json", issue) }

func opinionFile(version string) string { return "opinions/" + version + ".json" }

func load[T request.Notes | sizing.Opinion](f Files, name string) (value T, found bool) {
	found = f.Cache != nil && json.Unmarshal(f.Cache.Load(name), &value) == nil
	return value, found
}

func store[T request.Notes | sizing.Opinion](f Files, name string, value T) {
	if content, err := json.Marshal(value); err == nil && f.Cache != nil {
		f.Cache.Store(name, content)
	}
}
