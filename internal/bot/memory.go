package bot

import (
	"context"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/runs"
)

// Memory is what the bot remembers between events: a database in the server,
// the list of runs in a workflow.
type Memory interface {
	// Durable reports whether what is saved is still there at the next event. Only then can
	// a request wait its turn, and be followed to its end. A job's memory ends with the job.
	Durable() bool
	// Thread returns the zero Thread for an issue it has not seen.
	Thread(ctx context.Context, ref event.Ref) (request.Thread, error)
	SaveNotes(ctx context.Context, ref event.Ref, notes request.Notes) error
	// SaveStop keeps the stop, unless it has a later one.
	SaveStop(ctx context.Context, ref event.Ref, stop request.Stop) error
	// Reservations lists the repository's counted requests that are live or were admitted from since on.
	Reservations(ctx context.Context, repo event.Repo, since time.Time) ([]runs.Run, error)
	// Admit stores the request that judge returns, in one transaction with
	// reading the reservations that judge is given. If the key is taken, it stores
	// nothing and reports false. judge is pure and may be called more than once.
	Admit(ctx context.Context, ref event.Ref, key string, since time.Time, judge func([]runs.Run) request.Request) (bool, error)
	// Save replaces the stored request that has r's Ref and Key.
	Save(ctx context.Context, r request.Request) error
}
