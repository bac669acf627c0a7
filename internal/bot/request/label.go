package request

import (
	"strings"
	"time"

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

// LabelFacts are what is known of an issue's oversize label.
type LabelFacts struct {
	Name    string
	Issue   event.Issue         // as the event has it, which may be out of date
	History []event.LabelChange // of all the issue's labels
	Self    event.User
	Notes   Notes
}

// A LabelState is how the oversize label stands, and who left it so.
type LabelState struct {
	Present bool
	// Theirs says that someone other than scopefit set it. By is who, unless the history does not show.
	Theirs bool
	By     event.User
	// AtOpening says that it came with the new issue. A template adds labels in the name of whoever uses it.
	AtOpening bool
}

// templateDelay is how long after an issue's opening GitHub may record its template's labels.
const templateDelay = time.Minute

// State reads the label's history.
func (f LabelFacts) State() LabelState {
	var state LabelState
	changes, inOurName := 0, 0
	for _, change := range f.History {
		if !strings.EqualFold(change.Label, f.Name) {
			continue
		}
		changes++
		if change.Actor.Is(f.Self.Login) {
			inOurName++
		}
		// A personal token's owner has our name, so only the count gives them away. With no count, every change is theirs.
		byOwner := !f.Self.IsBot() && change.Actor.Is(f.Self.Login) && inOurName > f.Notes.LabelWrites
		if f.isOurs(change.Actor) && !byOwner {
			state = LabelState{Present: change.Added}
			continue
		}
		state = LabelState{Present: change.Added, Theirs: true, By: change.Actor}
		state.AtOpening = changes == 1 && change.Added && change.Actor.Is(f.Issue.Author.Login) &&
			change.At.Sub(f.Issue.CreatedAt) <= templateDelay
	}
	if changes == 0 {
		state.Present = f.Notes.Labelled || f.Issue.HasLabel(f.Name)
		state.Theirs = state.Present && !f.Notes.Labelled
	}
	return state
}

// isOurs knows scopefit under its other accounts too, since one repository may use the App, the Action and the command line.
func (f LabelFacts) isOurs(actor event.User) bool {
	return f.Self.Login != "" && actor.Is(f.Self.Login) || actor.Is("github-actions[bot]") ||
		actor.IsBot() && strings.Contains(strings.ToLower(actor.Login), "scopefit")
}

// Move keeps the label in step with the size, until anyone else changes it.
func (s LabelState) Move(oversize bool) LabelMove {
	switch {
	case s.Present == oversize:
		return LabelIsRight
	case s.Theirs:
		return LabelTheirs
	case oversize:
		return AddLabel
	}
	return RemoveLabel
}
