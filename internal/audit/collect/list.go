package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A listedRun is a workflow run, with the workflow as it was then. The run's path is today's file name.
type listedRun struct {
	agentWorkflow
	run github.PastRun
}

// runsSince lists the runs of the workflows, newest first, with those that they had under
// earlier names. missing says what could not be followed. With an error, the list is partial.
func (f *finder) runsSince(
	ctx context.Context, workflows []agentWorkflow, since time.Time,
) (listed []listedRun, missing []string, failure error) {
	var young []agentWorkflow // with no run before since, so that they may have had another name
	for _, w := range workflows {
		older := false
		err := f.open(f.repo).EachRun(ctx, w.file, func(run github.PastRun) bool {
			if older = run.CreatedAt.Before(since); !older && !joblog.NeverStarted(run) {
				run.Path = w.file
				listed = append(listed, listedRun{w, run})
			}
			return !older
		})
		if !errors.Is(err, github.ErrNotFound) { // GitHub knows no workflow that has never been able to run
			failure = cmp.Or(failure, err)
		}
		if !older {
			young = append(young, w)
		}
	}
	if len(young) > 0 && failure == nil {
		var former []listedRun
		former, missing, failure = f.formerRuns(ctx, young, since)
		listed = append(listed, former...)
	}
	slices.SortStableFunc(listed, func(a, b listedRun) int { return b.run.CreatedAt.Compare(a.run.CreatedAt) })
	return listed, missing, failure
}

// formerRuns finds the agent's runs in workflow files that are gone. GitHub takes
// a renamed file for a new workflow, so only the repository's whole list has them.
func (f *finder) formerRuns(
	ctx context.Context, young []agentWorkflow, since time.Time,
) (listed []listedRun, missing []string, err error) {
	byFile := map[string][]github.PastRun{}
	var reached time.Time
	err = f.open(f.repo).EachRepoRun(ctx, func(run github.PastRun) bool {
		reached = run.CreatedAt
		file, _, _ := strings.Cut(run.Path, "@")
		gone := path.Dir(file) == workflow.Dir && !slices.Contains(f.files, file)
		if gone && !reached.Before(since) && !joblog.NeverStarted(run) {
			byFile[file] = append(byFile[file], run)
		}
		return !reached.Before(since)
	})
	if errors.Is(err, github.ErrTooLarge) {
		missing = append(missing, "it has too many runs to look for renamed workflows before "+reached.Format(time.DateOnly))
	} else if err != nil && !errors.Is(err, github.ErrNotFound) {
		return nil, nil, err
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		all := byFile[file]
		then, err := f.asItWas(ctx, file, all[0], young)
		if _, outage := github.Retryable(err); outage {
			return listed, missing, err
		} else if err != nil {
			missing = append(missing, fmt.Sprintf("left out %s of %s, because that file can no longer be read",
				text.Count(len(all), "workflow run"), file))
		}
		for _, w := range then {
			name := todaysName(w, young)
			for _, run := range all {
				run.Path = name
				listed = append(listed, listedRun{w, run})
			}
		}
	}
	return listed, missing, nil
}

// asItWas gives a file that is gone as it was in its last run, or nothing if it did not run the agent.
// If that commit is gone too, the names of the run's jobs may still show which of today's workflows it is.
func (f *finder) asItWas(
	ctx context.Context, file string, last github.PastRun, today []agentWorkflow,
) ([]agentWorkflow, error) {
	found, _, err := agentWorkflows(f.loadAt(ctx, last.HeadSHA), file)
	if err == nil {
		return found, nil
	}
	jobs, jobsErr := f.open(f.repo).AllJobs(ctx, last.ID)
	for _, w := range today {
		for _, job := range jobs {
			if known, _ := w.job(job.Name); known.agent {
				w.file = path.Base(file)
				return []agentWorkflow{w}, nil
			}
		}
	}
	return nil, cmp.Or(jobsErr, err)
}

// todaysName is the file that has taken over a former workflow's agent job. With none or several, the old name stays.
func todaysName(former agentWorkflow, today []agentWorkflow) string {
	var heirs []string
	for _, w := range today {
		if slices.ContainsFunc(w.jobs, func(job knownJob) bool { return job.agent && former.hasAgentJob(job.id) }) {
			heirs = append(heirs, w.file)
		}
	}
	if len(heirs) != 1 {
		return former.file
	}
	return heirs[0]
}

func (w agentWorkflow) hasAgentJob(id string) bool {
	return slices.ContainsFunc(w.jobs, func(job knownJob) bool { return job.agent && job.id == id })
}
