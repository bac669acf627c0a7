// Package bot decides what an event calls for, applies that to GitHub, and
// then renders the status comment from what happened.
package bot

import (
	"context"
	"log/slog"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/request"
)

// A Host is where the bot runs, which decides how a run starts.
type Host int

const (
	// Server dispatches a workflow, and has a database and time to wait.
	Server Host = iota
	// DispatchingJob does the same from a workflow. It remembers only what the
	// list of runs shows, and does not stay to see a run end.
	DispatchingJob
	// SizingJob dispatches nothing: the agent is a later job of the same workflow.
	SizingJob
)

// DefaultDispatchWait is how long GitHub may take to list a run.
const DefaultDispatchWait = 2 * time.Minute

// GitHub is all that the bot needs of one repository.
type GitHub interface {
	Files
	People
	Threads
	Runs
	Writer
}

// A Bot handles the events of one repository. It is cheap to make one per event.
type Bot struct {
	GitHub GitHub
	Memory Memory
	Log    *slog.Logger
	Host   Host

	// The rest is optional.
	DispatchWait time.Duration        // how long to look for a run before resending
	Adjust       func(*config.Config) // applied to the repository's config
	Now          func() time.Time
}

// An Outcome is what one call of [Bot.Handle] did.
type Outcome struct {
	Reason   string            // in a few words, with no text of a user's
	Config   config.Config     // the repository's
	Size     request.Size      // of the request, else of the issue; zero if nothing was sized
	Trigger  string            // the words that asked, as they were written
	Request  *request.Request  // the one that this call admitted, as it now stands
	Started  []request.Request // by this call; for a SizingJob, the one that its agent should run
	Finished []request.Request // whose end this call recorded
	RetryIn  time.Duration     // if not zero, handle the same event again after this long
}

// Handle brings the event's issue up to date.
func (b *Bot) Handle(_ context.Context, e event.Event) (Outcome, error) {
	return Outcome{Reason: e.RuledOut()}, nil
}
