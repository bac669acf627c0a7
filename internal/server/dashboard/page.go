package dashboard

import (
	"context"
	"html/template"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/store"
)

const day = 24 * time.Hour

// remedies has each reason for which an ask is refused before it becomes a request, and what to do about it.
var remedies = map[string]string{
	bot.NoWriteAccess: "Somebody with write access can ask for the same thing, or give the sender that access.",
	bot.NotSetUp:      "Run `scopefit init --dispatch` in the repository, push the result, and ask again.",
}

// A page is all that the template shows.
type page struct {
	query
	Mistake      string // in the address; if set, nothing but the menus is loaded
	Now          time.Time
	Repositories []string

	Totals              totals
	Partial             bool // there are more requests in the period than the figures count
	Coverage            coverage
	ByMode              []coverage
	Turns, Cost         template.HTML
	ByWorkflow, ByModel []spend
	Trials              []trial.Comparison

	Plans                    newest[plan]
	List                     list
	FailedStarts             newest[request.Request]
	Failed, Refused, Skipped newest[store.Delivery]
}

// newest is the head of a list that may go on.
type newest[T any] struct {
	Rows []T
	More bool
}

// readNewest reads one more row than it keeps, to learn whether there are more.
func readNewest[T any](ctx context.Context, read func(context.Context, store.Filter) ([]T, error), f store.Filter, n int) (newest[T], error) {
	f.Limit = n + 1
	rows, err := read(ctx, f)
	return newest[T]{first(rows, n), len(rows) > n}, err
}

// Blank reports whether there is nothing at all to show.
func (p page) Blank() bool {
	return p.Totals.Requests+len(p.Refused.Rows)+len(p.Skipped.Rows)+len(p.Failed.Rows) == 0
}

// HasFigures is false where every ask was refused or has failed: empty figures would say that nobody had asked.
func (p page) HasFigures() bool {
	return p.Totals.Requests > 0 || len(p.Refused.Rows)+len(p.Failed.Rows) == 0
}

// RefusalsFirst reports whether the refusals are likely to be what the reader came for.
func (p page) RefusalsFirst() bool { return p.Issue != 0 || p.Totals.Requests == 0 }

// Unknown reports whether the repository that was asked for is none that the server has worked on.
func (p page) Unknown() bool {
	return p.Repository != "" && !slices.Contains(p.Repositories, p.Repository)
}

func (p *page) load(ctx context.Context, source Source) error {
	repositories, err := source.Repositories(ctx)
	for _, repository := range repositories {
		p.Repositories = append(p.Repositories, repository.Name)
		if strings.EqualFold(repository.Name, p.Repository) {
			p.Repository = repository.Name
		}
	}
	if err != nil || p.Mistake != "" {
		return err
	}

	scope := store.Filter{Repository: p.Repository, Issue: p.Issue, Since: p.Now.Truncate(day).AddDate(0, 0, 1-p.Days)}
	requests, err := readNewest(ctx, source.Requests, scope, maxRequests)
	if err != nil {
		return err
	}
	runs := attempts(requests.Rows...)
	p.Partial = requests.More
	p.Totals = sum(requests.Rows)
	p.Plans = plansOf(requests.Rows)
	p.List = listOf(requests.Rows, p.Outcome, p.Page)
	p.Coverage, p.ByMode = cover(requests.Rows, repositories)
	p.Turns = turnsChart(requests.Rows)
	p.Cost = costChart(requests.Rows, scope.Since, p.Days)
	p.ByWorkflow = spendBy(runs, byWorkflow)
	p.ByModel = spendBy(runs, byModel)
	p.Trials = trial.Compare(runs, nil)
	return p.loadEvents(ctx, source, scope)
}

// loadEvents reads each kind of event by itself, so that a common one cannot push a rare one off the page.
func (p *page) loadEvents(ctx context.Context, source Source, f store.Filter) (err error) {
	if p.FailedStarts, err = readNewest(ctx, source.FailedStarts, f, maxEvents); err != nil {
		return err
	}
	refusals := slices.Sorted(maps.Keys(remedies))
	f.States = []store.State{store.Skipped}
	f.NotReasons = refusals
	if p.Skipped, err = readNewest(ctx, source.Deliveries, f, maxEvents); err != nil {
		return err
	}
	f.NotReasons = nil
	f.Reasons = refusals
	if p.Refused, err = readNewest(ctx, source.Deliveries, f, maxEvents); err != nil {
		return err
	}
	// A failed delivery waits for a person, however old it is.
	f.Since = time.Time{}
	f.States = []store.State{store.Failed, store.Retrying}
	f.Reasons = nil
	p.Failed, err = readNewest(ctx, source.Deliveries, f, maxEvents)
	return err
}
