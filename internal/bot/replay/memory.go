package replay

import (
	"context"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/runs"
)

// memory is a bot.Memory that lasts as long as the replay.
type memory map[event.Ref]request.Thread

func (m memory) Thread(_ context.Context, ref event.Ref) (request.Thread, error) {
	thread := m[ref]
	thread.Requests = slices.Clone(thread.Requests)
	return thread, nil
}

func (memory) Durable() bool { return true }

func (m memory) SaveNotes(_ context.Context, ref event.Ref, notes request.Notes) error {
	thread := m[ref]
	thread.Notes = notes
	m[ref] = thread
	return nil
}

func (m memory) SaveStop(_ context.Context, ref event.Ref, stop request.Stop) error {
	thread := m[ref]
	thread.Stop = stop
	m[ref] = thread
	return nil
}

func (m memory) Reservations(_ context.Context, repo event.Repo, since time.Time) (reservations []runs.Run, _ error) {
	for ref, thread := range m {
		for _, r := range thread.Requests {
			if ref.Repo == repo && (r.State.Live() || r.State.Counted() && !r.AdmittedAt.Before(since)) {
				reservations = append(reservations, r.Reservation())
			}
		}
	}
	return reservations, nil
}

func (m memory) Admit(ctx context.Context, ref event.Ref, key string, since time.Time, judge func([]runs.Run) request.Request) (bool, error) {
	if m[ref].Has(key) {
		return false, nil
	}
	reservations, err := m.Reservations(ctx, ref.Repo, since)
	thread := m[ref]
	thread.Requests = append(thread.Requests, judge(reservations))
	m[ref] = thread
	return true, err
}

func (m memory) Save(_ context.Context, r request.Request) error {
	for i, old := range m[r.Ref].Requests {
		if old.Key == r.Key {
			m[r.Ref].Requests[i] = r
		}
	}
	return nil
}

// identify gives the request that a run is named after that run's id, in place
// of the one that its replayed dispatch made up.
func (m memory) identify(repo event.Repo, run event.Run) {
	id, issue := request.FindID(run.Title)
	requests := m[event.Ref{Repo: repo, Number: issue}].Requests
	for i, r := range requests {
		if r.State == request.Started && request.SameID(r.ID, id) {
			requests[i].Run.ID = run.ID
		}
	}
}
