package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/text"
)

const (
	// runsPerCommit bounds what is lost if the collector's job is stopped.
	runsPerCommit = 50
	// spareCalls are kept for the calls under way and for writing what has been read.
	spareCalls = workers + 12
	// listingDelay is more than GitHub takes to list a new run.
	listingDelay = 2 * time.Minute
	// longestJob is GitHub's limit. A run that takes longer is waiting, perhaps for weeks, to be approved.
	longestJob = 6 * time.Hour
)

var errQuotaKept = errors.New("the last quarter of this hour's calls to GitHub is kept for other jobs")

// A round is one call of [Ledger.AfterRun] or [Ledger.CatchUp].
type round struct {
	Ledger
	since    time.Time
	stored   ledger.Contents
	recorded map[int64][]runs.Run // the stored entries, by workflow run

	unsettled map[int64]task             // by workflow run
	listed    map[string]bool            // the workflows that have no other unsettled runs
	jobs      map[string][]runs.AgentJob // by workflow, until a receipt has them
	entries   []runs.Run                 // made in this round
	expired   int                        // logs
	missing   []string
	failure   error // the first, in listing or reading
	limit     error // the lack of calls that ended the round
}

// A task is a workflow run that has no receipt.
type task struct {
	workflow agentWorkflow
	run      github.PastRun
}

// list finds the workflow's unsettled runs that were created from a time on.
func (r *round) list(ctx context.Context, w agentWorkflow, from time.Time) {
	if !slices.Equal(w.capped, r.stored.Settled.Jobs(w.file)) {
		r.jobs[w.file] = w.capped
	}
	calls := sparingly{r.GitHub}
	kept := calls.check()
	if kept != nil {
		r.note(kept)
		return
	}
	listed := 0
	err := r.GitHub.EachRun(ctx, w.file, func(run github.PastRun) bool {
		listed++
		if run.CreatedAt.Before(from) || run.CreatedAt.Before(r.since) {
			// The rest of the page is free, and may show a re-run whose own collector was lost.
			if run.Attempt > 1 && !run.StartedAt.Before(r.since) {
				r.add(w, run)
			}
			return listed%github.PageSize != 0
		}
		r.add(w, run)
		kept = calls.check()
		return kept == nil
	})
	if errors.Is(err, github.ErrNotFound) { // GitHub knows no workflow that has never been able to run
		return
	}
	err = cmp.Or(err, kept)
	r.note(err)
	r.listed[w.file] = err == nil
}

func (r *round) add(w agentWorkflow, run github.PastRun) {
	if known, found := r.unsettled[run.ID]; found && (known.run.Completed() || known.run.Attempt > run.Attempt) {
		return
	}
	if !joblog.NeverStarted(run) && !r.stored.Settled.Has(run.ID, run.Attempt) {
		run.Path = w.file
		r.unsettled[run.ID] = task{w, run}
	}
}

// note keeps an error, which may be nil, for the end of the round.
func (r *round) note(err error) {
	if wait, _ := github.Retryable(err); wait > 0 || errors.Is(err, errQuotaKept) {
		r.limit = cmp.Or(r.limit, err)
	} else {
		r.failure = cmp.Or(r.failure, err)
	}
}

// collect reads and settles the runs that have ended, newest first.
func (r *round) collect(ctx context.Context) (Result, error) {
	tasks := slices.SortedFunc(maps.Values(r.unsettled), func(a, b task) int {
		return cmp.Or(b.run.StartedAt.Compare(a.run.StartedAt), cmp.Compare(b.run.ID, a.run.ID))
	})
	tasks = slices.DeleteFunc(tasks, func(t task) bool { return !t.run.Completed() })
	added := 0
	for batch := range slices.Chunk(tasks, runsPerCommit) {
		if r.limit != nil || ctx.Err() != nil {
			break
		}
		entries, receipts := r.read(ctx, batch)
		if len(receipts) == 0 {
			continue
		}
		r.entries = append(r.entries, entries...)
		if err := ledger.Settle(ctx, r.GitHub, r.Config, r.Now, entries, receipts); err != nil {
			return r.result(added), err
		}
		added += len(entries)
	}
	// Cap must know of an adopted workflow before its first run has ended.
	var receipts []ledger.Receipt
	for _, file := range slices.Sorted(maps.Keys(r.jobs)) {
		receipts = append(receipts, r.receipt(file, r.jobs[file]))
	}
	var err error
	if len(receipts) > 0 {
		err = ledger.Settle(ctx, r.GitHub, r.Config, r.Now, nil, receipts)
	}
	return r.result(added), cmp.Or(ctx.Err(), explain(r.failure), err)
}

// read gives what to add to the ledger for those of the tasks whose logs could be read.
func (r *round) read(ctx context.Context, tasks []task) (entries []runs.Run, receipts []ledger.Receipt) {
	readings := make([]joblog.Reading, len(tasks))
	failures := make([]error, len(tasks))
	var readers errgroup.Group
	readers.SetLimit(workers)
	for i, t := range tasks {
		readers.Go(func() error {
			first := r.stored.Settled.Attempt(t.run.ID) + 1
			readings[i], failures[i] = joblog.ReadAttempts(
				ctx, sparingly{r.GitHub}, r.Repo.FullName(), t.run, t.workflow.filter, first)
			return nil
		})
	}
	_ = readers.Wait() // each has kept its own failure

	settled := map[string][]task{} // by workflow
	for i, t := range tasks {
		r.note(failures[i])
		if failures[i] != nil || !isFinal(readings[i], t.run, r.Now) {
			continue
		}
		r.expired += readings[i].Expired
		entries = append(entries, entriesOf(readings[i], t, r.recorded[t.run.ID], r.Config.Record.Requester)...)
		settled[t.workflow.file] = append(settled[t.workflow.file], t)
		delete(r.unsettled, t.run.ID)
	}
	for _, file := range slices.Sorted(maps.Keys(settled)) {
		receipt := r.receipt(file, settled[file][0].workflow.capped)
		for _, t := range settled[file] {
			receipt.Attempts[t.run.ID] = max(t.run.Attempt, 1)
		}
		receipts = append(receipts, receipt)
	}
	return entries, receipts
}

func (r *round) receipt(file string, jobs []runs.AgentJob) ledger.Receipt {
	delete(r.jobs, file)
	return ledger.Receipt{Workflow: file, Jobs: jobs, Attempts: map[int64]int{}, Before: r.settledBefore(file)}
}

// settledBefore works out [ledger.Settled.Before].
func (r *round) settledBefore(file string) time.Time {
	if !r.listed[file] {
		return time.Time{}
	}
	before := r.Now.Add(-listingDelay)
	for _, t := range r.unsettled {
		stuck := !t.run.Completed() && r.Now.Sub(t.run.CreatedAt) > longestJob
		if t.workflow.file == file && !stuck && t.run.CreatedAt.Before(before) {
			before = t.run.CreatedAt
		}
	}
	return before
}

func (r *round) result(added int) Result {
	unread := 0
	for _, t := range r.unsettled {
		if t.run.Completed() {
			unread++
		}
	}
	missing := r.missing
	if r.limit != nil {
		missing = append(missing, fmt.Sprintf("Stopped with at least %s unread: %v. The next run carries on from here.",
			text.Count(unread, "workflow run"), r.limit))
	} else if unread > 0 {
		missing = append(missing, fmt.Sprintf("%s could not be read yet. The next run tries again.",
			text.Count(unread, "workflow run")))
	}
	if r.expired > 0 {
		missing = append(missing, fmt.Sprintf("GitHub no longer has %s, so any cost there is unknown.",
			text.Count(r.expired, "job log")))
	}
	survey := audit.Survey{Until: r.Now, Missing: missing, Configs: map[string]config.Config{"": r.Config}}
	for entry := range runs.EachLatest(slices.Concat(r.stored.Entries, r.entries)) {
		if entry.RunID != 0 {
			survey.Runs = append(survey.Runs, forReport(entry, r.Repo))
		}
	}
	return Result{Added: added, Missing: missing, survey: survey}
}

// sparingly reads logs only while over a quarter of the hour's calls are left.
type sparingly struct{ github *github.Repository }

func (s sparingly) check() error {
	if remaining, limit := s.github.Quota(); limit > 0 && remaining <= limit/4+spareCalls {
		return errQuotaKept
	}
	return nil
}

func (s sparingly) AllJobs(ctx context.Context, runID int64) ([]github.PastJob, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	return s.github.AllJobs(ctx, runID)
}

func (s sparingly) JobLog(ctx context.Context, jobID int64) (io.ReadCloser, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	return s.github.JobLog(ctx, jobID)
}
