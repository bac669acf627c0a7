package joblog

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
)

// Logs reads the jobs of one repository. The token needs "actions: read".
type Logs interface {
	AllJobs(ctx context.Context, runID int64) ([]github.PastJob, error)
	JobLog(ctx context.Context, jobID int64) (io.ReadCloser, error)
}

// A Reading is what the logs of one workflow run hold.
type Reading struct {
	Runs []runs.Run
	// Expired counts the logs that GitHub no longer has. The agent may have run in them.
	Expired int
	// Lost holds what GitHub still says of each such job, as a run with no result.
	Lost []runs.Run
	// Skipped holds a run with no cost for each job in which the cap step kept the agent from starting.
	Skipped []runs.Run
	// Unseen says that a job started Claude from a script, which leaves no result in its log. Only [ReadJob] sets it.
	Unseen bool
	// Unsure says that a log was empty or not found. Unlike one that has expired, it may be there next time.
	Unsure bool
}

// A JobFilter says whether a job of that name may run the agent, and gives its id if it knows it.
type JobFilter func(name string) (id string, read bool)

// ReadRun returns the agent's runs in every attempt at a workflow run of the
// repository "owner/name". It makes one call for the jobs and one for each log,
// and none for a run that was skipped. A job that has not ended has no log yet.
func ReadRun(ctx context.Context, gh Logs, repository string, run github.PastRun, filter JobFilter) (Reading, error) {
	return ReadAttempts(ctx, gh, repository, run, filter, 1)
}

// ReadAttempts is [ReadRun] for the attempts from the given one on.
func ReadAttempts(
	ctx context.Context, gh Logs, repository string, run github.PastRun, filter JobFilter, first int,
) (Reading, error) {
	var reading Reading
	if NeverStarted(run) {
		return reading, nil
	}
	jobs, err := gh.AllJobs(ctx, run.ID)
	if errors.Is(err, github.ErrNotFound) {
		return Reading{Expired: 1, Unsure: true}, nil
	} else if err != nil {
		return reading, err
	}
	for _, job := range jobs {
		id, read := filter(job.Name)
		attempt := cmp.Or(job.Attempt, run.Attempt, 1)
		if !read || attempt < first || job.Conclusion == "" || job.Conclusion == "skipped" || carriedOver(job, jobs) {
			continue
		}
		known := runs.Run{
			Repository: repository, Workflow: path.Base(run.Path), Job: id, JobFailed: job.Conclusion != "success",
			Log:   runs.LogDetails{JobName: job.Name, JobStarted: job.StartedAt, JobEnded: job.CompletedAt},
			RunID: run.ID, RunAttempt: attempt, URL: cmp.Or(job.URL, run.URL),
			At: cmp.Or(job.StartedAt, run.CreatedAt), Requester: run.Actor.Login, Event: run.Event,
			Pull: run.Pull, HeadSHA: run.HeadSHA, HeadBranch: run.HeadBranch, Fork: run.Fork,
		}
		found, err := fetchJob(ctx, gh, job.ID, known)
		switch {
		case !errors.Is(err, github.ErrNotFound) && err != nil:
			return Reading{}, fmt.Errorf("the log of run %d: %w", run.ID, err)
		case err != nil && job.Conclusion != "cancelled": // one that was cancelled in the queue never had a log
			reading.Expired++
			reading.Lost = append(reading.Lost, Complete(runs.Run{Outcome: agent.Incomplete}, known, 0))
		}
		reading.Runs = append(reading.Runs, found.Runs...)
		reading.Skipped = append(reading.Skipped, found.Skipped...)
		reading.Unsure = reading.Unsure || err != nil && !isGone(err)
	}
	return reading, nil
}

// NeverStarted reports whether no job of a workflow run began.
func NeverStarted(run github.PastRun) bool {
	return run.Attempt <= 1 && slices.Contains([]string{"skipped", "startup_failure", "action_required"}, run.Conclusion)
}

// carriedOver reports whether a job is a copy: when only the failed jobs are run
// again, GitHub lists the others anew, with the times that they had.
func carriedOver(job github.PastJob, all []github.PastJob) bool {
	return !job.StartedAt.IsZero() && slices.ContainsFunc(all, func(earlier github.PastJob) bool {
		return earlier.Attempt < job.Attempt && earlier.Job == job.Job && job.Conclusion == "success" &&
			earlier.StartedAt.Equal(job.StartedAt) && earlier.CompletedAt.Equal(job.CompletedAt)
	})
}

// fetchJob takes an empty log for one that was not found, since the runner begins every log with its version.
func fetchJob(ctx context.Context, gh Logs, jobID int64, known runs.Run) (Reading, error) {
	log, err := gh.JobLog(ctx, jobID)
	if err != nil {
		return Reading{}, err
	}
	defer log.Close()
	content := bufio.NewReader(log)
	if _, err := content.Peek(len("\ufeff\r\n") + 1); errors.Is(err, io.EOF) {
		return Reading{}, github.ErrNotFound
	} else if err != nil {
		return Reading{}, err
	}
	return ReadJob(content, known)
}

// isGone reports whether GitHub says that a log has expired.
func isGone(err error) bool {
	refusal, _ := errors.AsType[*github.Error](err)
	return refusal != nil && refusal.Status == http.StatusGone
}
