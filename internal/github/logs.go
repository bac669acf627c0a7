package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/event"
)

// A PastRun is a run as a workflow's list gives it.
type PastRun struct {
	event.Run
	Pull      int       // 0 if there is none, and also once it is closed or if it comes from a fork
	Fork      bool      // the code is another repository's
	StartedAt time.Time // of the latest attempt
	UpdatedAt time.Time // for a run that has ended, no earlier than its end; zero if unknown
}

// PastRunIn describes a run of the repository "owner/name", such as one that an event tells of.
func PastRunIn(repository string, run event.Run) PastRun {
	// A fork that was deleted leaves a pull request with no head repository.
	fork := !strings.EqualFold(run.HeadRepo, repository) && (run.HeadRepo != "" || strings.HasPrefix(run.Event, "pull_request"))
	return PastRun{Run: run, Fork: fork, StartedAt: run.StartedAt}
}

// EachRun visits a workflow's runs, newest first, until visit returns false. It
// asks for no filter: with one, GitHub stops at 1,000 runs and may be days behind.
func (r *Repository) EachRun(ctx context.Context, workflow string, visit func(PastRun) bool) error {
	return r.eachRun(ctx, workflowPath(workflow)+"/runs", visit)
}

// EachRepoRun is [Repository.EachRun] for all workflows, those whose files are gone included.
func (r *Repository) EachRepoRun(ctx context.Context, visit func(PastRun) bool) error {
	return r.eachRun(ctx, "actions/runs", visit)
}

func (r *Repository) eachRun(ctx context.Context, list string, visit func(PastRun) bool) error {
	type page struct {
		Runs []struct {
			event.WireRun
			UpdatedAt time.Time `json:"updated_at"`
			Base      struct {
				FullName string `json:"full_name"` // today's name, if we were given an old one
			} `json:"repository"`
			Pulls []struct {
				Number int `json:"number"`
			} `json:"pull_requests"`
		} `json:"workflow_runs"`
	}
	seen := map[int64]bool{} // a run that starts meanwhile pushes others on to the next page
	return eachPage(ctx, r.client, r.read(list, nil), func(p page) bool {
		for _, wire := range p.Runs {
			run := PastRunIn(cmp.Or(wire.Base.FullName, r.repo.FullName()), wire.Slim())
			run.UpdatedAt = wire.UpdatedAt
			// The list has every open pull request from the run's branch, whatever started the run.
			if len(wire.Pulls) > 0 && strings.HasPrefix(run.Event, "pull_request") {
				run.Pull = wire.Pulls[0].Number
			}
			if !seen[run.ID] && !visit(run) {
				return false
			}
			seen[run.ID] = true
		}
		return true
	})
}

// A PastJob is a job of any attempt at a run.
type PastJob struct {
	Job
	ID          int64     `json:"id"`
	Attempt     int       `json:"run_attempt"`
	URL         string    `json:"html_url"`
	StartedAt   time.Time `json:"started_at"`
	CompletedAt time.Time `json:"completed_at"`
}

// AllJobs lists the jobs of every attempt at a run.
func (r *Repository) AllJobs(ctx context.Context, runID int64) ([]PastJob, error) {
	return listJobs[PastJob](ctx, r, runID, url.Values{"filter": {"all"}})
}

// logTimeout bounds the download of one log.
const logTimeout = 10 * time.Minute

// logClient fetches a log from where the API points. That is another host, so it has no credentials.
var logClient = &http.Client{Timeout: logTimeout, Transport: newTransport()}

// JobLog streams a job's log, which the caller must close. It gives
// [ErrNotFound] if the log has expired or was deleted.
func (r *Repository) JobLog(ctx context.Context, jobID int64) (io.ReadCloser, error) {
	k := r.read(fmt.Sprintf("actions/jobs/%d/logs", jobID), nil)
	err := r.client.send(context.WithValue(ctx, keepRedirectKey{}, true), k)
	moved, _ := errors.AsType[*Error](err)
	if err == nil {
		return nil, &Error{Op: k.String(), Message: "the reply does not say where the log is: check the GitHub API URL"}
	} else if moved == nil || moved.location == nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, moved.location.String(), nil)
	if err != nil || req.URL.Scheme != "https" && req.URL.Scheme != r.client.base.Scheme {
		return nil, &Error{Op: k.String(), Message: "the log's address is not an https URL"}
	}
	reply, err := logClient.Do(req)
	if err != nil {
		return nil, unanswered(k.String(), false, errors.Unwrap(err)) // without the address, which is signed
	}
	if reply.StatusCode != http.StatusOK {
		_ = reply.Body.Close() // only read
		return nil, &Error{
			Op: k.String(), Status: reply.StatusCode, Message: "from the host that keeps the log", retryable: reply.StatusCode >= 500,
		}
	}
	return reply.Body, nil
}

// keepRedirectKey marks the context of a call whose redirect is its answer.
type keepRedirectKey struct{}

// Other is another repository, or the same, under the same credentials.
func (r *Repository) Other(repo event.Repo) *Repository {
	return r.client.Repository(r.installation, repo)
}

// OwnerRepositories lists the repositories of an organisation that the credentials can see.
func (c *Client) OwnerRepositories(ctx context.Context, org string) ([]event.Repo, error) {
	k := call{method: http.MethodGet, path: "orgs/" + segment(org) + "/repos"}
	return list(ctx, c, k, event.WireRepo.Slim)
}
