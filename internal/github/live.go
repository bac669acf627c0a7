package github

import (
	"context"
	"net/url"

	"github.com/scopefit/scopefit/internal/event"
)

// RunsInProgress lists the newest hundred of the repository's runs that are under way. A run that is
// re-run keeps its place in a workflow's list, so only this finds the re-run of an old one in one call.
func (r *Repository) RunsInProgress(ctx context.Context) (runs []event.Run, err error) {
	type page struct {
		Runs []event.WireRun `json:"workflow_runs"`
	}
	query := url.Values{"status": {"in_progress"}, "exclude_pull_requests": {"true"}}
	err = eachPage(ctx, r.client, r.read("actions/runs", query), func(p page) bool {
		for _, run := range p.Runs {
			runs = append(runs, run.Slim())
		}
		return false
	})
	return runs, err
}
