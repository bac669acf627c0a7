package server

import (
	"context"
	"slices"
	"sync"

	"github.com/scopefit/scopefit/internal/store"
)

// maxRecent is how many ruled-out events are remembered.
const maxRecent = 200

// recent remembers the latest events on issues that were ruled out on arrival, so that the dashboard
// can say why they started nothing. They are not worth a commit, so each replica has only its own.
type recent struct {
	mu   sync.Mutex
	ring [maxRecent]store.Delivery
	next int
}

func (r *recent) add(d store.Delivery, reason string) {
	if d.Issue == 0 {
		return
	}
	d.State, d.Reason = store.Skipped, reason
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ring[r.next], r.next = d, (r.next+1)%maxRecent
}

func (r *recent) matching(f store.Filter) (found []store.Delivery) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range r.ring {
		if d.State != "" && f.Matches(d) {
			found = append(found, d)
		}
	}
	return found
}

// history is the dashboard's source: the store, with the ruled-out events among its deliveries.
type history struct {
	*store.Store
	ruledOut *recent
}

func (h history) Deliveries(ctx context.Context, f store.Filter) ([]store.Delivery, error) {
	found, err := h.Store.Deliveries(ctx, f)
	if err != nil {
		return nil, err
	}
	found = append(found, h.ruledOut.matching(f)...)
	slices.SortStableFunc(found, func(a, b store.Delivery) int { return b.ReceivedAt.Compare(a.ReceivedAt) })
	return found[:min(len(found), f.Rows())], nil
}
