package dashboard

import (
	"context"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/request"
	"github.com/scopefit/scopefit/internal/store"
)

const day = 24 * time.Hour

// A page is all that the template shows.
type page struct {
	Now          time.Time
	Days         int
	Periods      []int
	Repository   string // the filter, or ""
	Repositories []string

	Totals   totals
	Partial  bool // there are more requests in the period than the figures count
	Coverage coverage
	ByMode   []coverage
	Turns    template.HTML
	Cost     template.HTML

	Requests        []request.Request
	Skipped, Failed []store.Delivery
}

// Blank reports whether there is nothing at all to show.
func (p page) Blank() bool { return len(p.Requests)+len(p.Skipped)+len(p.Failed) == 0 }

func (p *page) load(ctx context.Context, source Source) error {
	repositories, err := source.Repositories(ctx)
	if err != nil {
		return err
	}
	for _, repository := range repositories {
		p.Repositories = append(p.Repositories, repository.Name)
		if strings.EqualFold(repository.Name, p.Repository) {
			p.Repository = repository.Name
		}
	}
	if p.Repository != "" && !slices.Contains(p.Repositories, p.Repository) {
		p.Repositories = append(p.Repositories, p.Repository) // so that the menu shows what was asked for
	}

	since := p.Now.Truncate(day).AddDate(0, 0, 1-p.Days)
	requests, err := source.Requests(ctx, store.Filter{Repository: p.Repository, Since: since, Limit: maxRequests + 1})
	if err != nil {
		return err
	}
	p.Partial, requests = len(requests) > maxRequests, first(requests, maxRequests)
	p.Requests, p.Totals = first(requests, maxRows), sum(requests)
	p.Coverage, p.ByMode = cover(requests, repositories)
	p.Turns, p.Cost = turnsChart(requests), costChart(requests, since, p.Days)

	filter := store.Filter{Repository: p.Repository, Since: since, States: []store.State{store.Skipped}, Limit: maxDeliveries}
	if p.Skipped, err = source.Deliveries(ctx, filter); err != nil {
		return err
	}
	// Failed work waits for a person, however old it is.
	filter.Since, filter.States = time.Time{}, []store.State{store.Failed, store.Retrying}
	p.Failed, err = source.Deliveries(ctx, filter)
	return err
}

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }
