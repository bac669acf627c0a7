package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/workflow"
)

// ledgerDays is how far back the ledger is filled: enough for any month's budget.
const ledgerDays = 31

// A Ledger keeps one repository's ledger up to date with its job logs.
//
// It reads each attempt at a workflow run once, the newest first, and writes as it goes. It
// stops while a quarter of the hour's calls are left, and a later round carries on from there.
type Ledger struct {
	GitHub *github.Repository
	Repo   event.Repo
	Config config.Config
	Now    time.Time // zero for the present
}

// A Result says what one round of collecting did. It holds even if the round ended with an error.
type Result struct {
	Added int // entries
	// Missing says, a sentence each, what was not read.
	Missing []string

	survey audit.Survey
}

// Report covers the runs in the ledger, and those that were read and could not be written.
func (r Result) Report() audit.Report {
	return audit.Summarize(r.survey, r.survey.Until.AddDate(0, 0, -ledgerDays))
}

// AfterRun collects a workflow run that has ended. It also takes the other new runs of
// that workflow, because GitHub drops a collector that is still waiting when the next one comes.
func (l Ledger) AfterRun(ctx context.Context, ended event.Run) (Result, error) {
	if !l.Config.Ledger.Enabled() || l.Config.DryRun {
		return Result{}, nil
	}
	r, err := l.begin(ctx)
	if err != nil {
		return Result{}, err
	}
	file := path.Base(ended.Path)
	workflows, skipped, err := agentWorkflows(l.finder().load(ctx), path.Join(workflow.Dir, file))
	run := github.PastRunIn(l.Repo.FullName(), ended)
	// A fork can bring a file of its own that has the name of one of ours.
	if errors.Is(err, fs.ErrNotExist) && run.Fork {
		return Result{}, nil
	} else if errors.Is(err, fs.ErrNotExist) || len(skipped) > 0 && len(workflows) == 0 {
		// The run used another version of the file, so any job may be the agent's.
		workflows = []agentWorkflow{{file: file, capped: r.stored.Settled.Jobs(file)}}
	} else if err != nil {
		return Result{}, explain(err)
	}
	for _, w := range workflows {
		r.list(ctx, w, r.stored.Settled.Before(w.file))
		r.add(w, run) // a re-run keeps its old place in the list
	}
	return r.collect(ctx)
}

// CatchUp collects whatever the ledger lacks, from every workflow that runs the agent.
func (l Ledger) CatchUp(ctx context.Context) (Result, error) {
	r, err := l.begin(ctx)
	if err != nil {
		return Result{}, err
	}
	workflows, skipped, err := l.finder().workflows(ctx)
	if err != nil {
		return Result{}, explain(err)
	}
	for _, err := range skipped {
		r.missing = append(r.missing, fmt.Sprintf("A workflow was skipped: %v.", err))
	}
	for _, w := range workflows {
		r.list(ctx, w, time.Time{})
	}
	return r.collect(ctx)
}

func (l Ledger) finder() *finder {
	return &finder{open: func(repo event.Repo) Repository { return l.GitHub.Other(repo) }, repo: l.Repo}
}

func (l Ledger) begin(ctx context.Context) (*round, error) {
	l.Now = cmp.Or(l.Now, time.Now()).UTC()
	r := &round{
		Ledger: l, since: l.Now.AddDate(0, 0, -ledgerDays),
		recorded: map[int64][]runs.Run{}, unsettled: map[int64]task{}, listed: map[string]bool{},
		jobs: map[string][]runs.AgentJob{},
	}
	var err error
	if r.stored, err = ledger.Load(ctx, l.GitHub, l.Config, r.since, l.Now); err != nil {
		return nil, err
	}
	for entry := range runs.EachLatest(r.stored.Entries) {
		r.recorded[entry.RunID] = append(r.recorded[entry.RunID], entry)
	}
	return r, nil
}
