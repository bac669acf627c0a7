package request

import (
	"strings"

	"github.com/scopefit/scopefit/internal/event"
)

// A LabelMove is what to do with the oversize label.
type LabelMove string

// The moves, worded for the log.
const (
	AddLabel     LabelMove = "labelled as oversized"
	RemoveLabel  LabelMove = "no longer oversized: label removed"
	LabelIsRight LabelMove = "sized; the label needs no change"
	LabelTheirs  LabelMove = "label left as a person set it"
)

// LabelFacts are what [DecideLabel] needs to know.
type LabelFacts struct {
	Name      string
	Oversize  bool
	Present   bool                // as the event has it, which may be out of date
	History   []event.LabelChange // of all the labels
	Self      event.User
	Notes     Notes
	Remembers bool // Notes outlast one event
}

// DecideLabel keeps the label in step with the size, until anyone else
// changes it.
func DecideLabel(f LabelFacts) LabelMove {
	present, ours, changes := f.Present, f.Notes.Labelled, 0
	for _, change := range f.History {
		if !strings.EqualFold(change.Label, f.Name) {
			continue
		}
		if !change.Actor.Is(f.Self.Login) {
			return LabelTheirs
		}
		present, ours = change.Added, change.Added
		changes++
	}
	// A personal token's owner has our name, so only the count gives them away.
	byOwner := f.Remembers && !f.Self.IsBot() && changes > f.Notes.LabelWrites
	switch {
	case f.Notes.LabelTheirs, byOwner, present && !ours:
		return LabelTheirs
	case f.Oversize == ours:
		return LabelIsRight
	case f.Oversize:
		return AddLabel
	}
	return RemoveLabel
}
