package bot

import (
	"context"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/request"
)

// Memory is what the bot remembers between events: a database in the server,
// the list of runs in a workflow.
type Memory interface {
	// Thread returns the zero Thread for an issue it has not seen.
	Thread(ctx context.Context, ref event.Ref) (request.Thread, error)
	SaveNotes(ctx context.Context, ref event.Ref, notes request.Notes) error
	// Admit stores the request that judge returns, in one transaction with
	// reading the charges that judge is given: the repository's counted requests
	// admitted from since on. If the key is taken, it stores nothing and reports
	// false. judge is pure and may be called more than once.
	Admit(ctx context.Context, ref event.Ref, key string, since time.Time, judge func([]request.Charge) request.Request) (bool, error)
	// Save replaces the stored request that has r's Ref and Key.
	Save(ctx context.Context, r request.Request) error
}
