package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/event"
)

// MaxInputChars is GitHub's limit on all the inputs of one dispatch together.
const MaxInputChars = 65535

// Dispatch starts a workflow, named by its file, on the default branch. The run has an id and an address
// where GitHub gives them, and is zero otherwise. [ErrInvalid] carries GitHub's reason for refusing:
// an input that is unknown or missing, no workflow_dispatch trigger, a disabled workflow.
func (r *Repository) Dispatch(ctx context.Context, workflow string, inputs map[string]string) (event.Run, error) {
	branch, err := r.defaultBranch(ctx)
	if err != nil {
		return event.Run{}, err
	}
	body := struct {
		Ref     string            `json:"ref"`
		Inputs  map[string]string `json:"inputs,omitempty"`
		Details bool              `json:"return_run_details,omitempty"`
	}{branch, inputs, !r.client.noRunDetails.Load()}
	var started struct {
		ID  int64  `json:"workflow_run_id"`
		URL string `json:"html_url"`
	}
	endpoint := workflowPath(workflow) + "/dispatches"
	err = r.write(ctx, dispatches, http.MethodPost, endpoint, body, &started)
	// Enterprise Server 3.19 refuses the field. A refusal starts nothing, so sending again is safe.
	if body.Details && errors.Is(err, ErrInvalid) && strings.Contains(err.Error(), "return_run_details") {
		r.client.noRunDetails.Store(true)
		body.Details = false
		err = r.write(ctx, dispatches, http.MethodPost, endpoint, body, &started)
	}
	return event.Run{ID: started.ID, URL: started.URL}, err
}

func workflowPath(file string) string { return "actions/workflows/" + segment(path.Base(file)) }

// Runs lists a workflow's runs created since a time by GitHub's clock, newest first. GitHub lists a run some
// seconds after it starts. Its own filter is not used: that ends at 1,000 runs, and its index can be days stale.
func (r *Repository) Runs(ctx context.Context, workflow string, since time.Time) ([]event.Run, error) {
	type page struct {
		Runs []event.WireRun `json:"workflow_runs"`
	}
	var runs []event.Run
	seen := map[int64]bool{} // a run that starts meanwhile pushes others on to the next page
	list := r.read(workflowPath(workflow)+"/runs", url.Values{"exclude_pull_requests": {"true"}})
	err := eachPage(ctx, r.client, list, func(p page) (more bool) {
		for _, run := range p.Runs {
			if more = !run.CreatedAt.Before(since.Truncate(time.Second)); more && !seen[run.ID] {
				seen[run.ID] = true
				runs = append(runs, run.Slim())
			}
		}
		return more
	})
	return runs, err
}

// Run reads one run.
func (r *Repository) Run(ctx context.Context, id int64) (event.Run, error) {
	var run event.WireRun
	err := r.get(ctx, fmt.Sprintf("actions/runs/%d", id), &run)
	return run.Slim(), err
}

// CancelRun asks GitHub to cancel a run; force also skips the steps that always run. Success is no
// promise: GitHub answers a run that is not queued yet as it does one that has ended, so look again.
func (r *Repository) CancelRun(ctx context.Context, id int64, force bool) error {
	verb := "cancel"
	if force {
		verb = "force-cancel"
	}
	err := r.write(ctx, cancels, http.MethodPost, fmt.Sprintf("actions/runs/%d/%s", id, verb), nil, nil)
	if errors.Is(err, ErrConflict) {
		return nil
	}
	return err
}

// A Job is one job of a run.
type Job struct {
	Name       string `json:"name"`
	Status     string `json:"status"`
	Conclusion string `json:"conclusion"` // "skipped" when its condition was false
}

// Jobs lists the jobs of a run's latest attempt.
func (r *Repository) Jobs(ctx context.Context, runID int64) ([]Job, error) {
	return listJobs[Job](ctx, r, runID, nil)
}

func listJobs[J Job | PastJob](ctx context.Context, r *Repository, runID int64, query url.Values) (jobs []J, err error) {
	list := r.read(fmt.Sprintf("actions/runs/%d/jobs", runID), query)
	err = eachPage(ctx, r.client, list, func(page struct{ Jobs []J }) bool {
		jobs = append(jobs, page.Jobs...)
		return true
	})
	return jobs, err
}
