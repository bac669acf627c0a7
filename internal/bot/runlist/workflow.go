package runlist

import (
	"context"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
)

// A Workflow is the one in which the agent runs: [Dispatched] or [Own].
type Workflow interface {
	file(rd *Reader) string
	list(rd *Reader, runs []event.Run) runList
	// namesShowIssue reports whether a stop can tell which of the live runs are its issue's.
	namesShowIssue(rd *Reader, runs []event.Run) bool
	// startedNoAgent reports whether a request got no agent. Its run is zero if none is listed.
	startedNoAgent(ctx context.Context, rd *Reader, run event.Run) (bool, error)
}

// Dispatched is the workflow that the config names. Only an admitted request has a run in it.
type Dispatched struct{}

func (Dispatched) file(rd *Reader) string { return rd.Config.Workflow }

func (Dispatched) list(rd *Reader, runs []event.Run) runList { return rd.dispatchedRuns(runs) }

func (Dispatched) namesShowIssue(*Reader, []event.Run) bool { return true }

func (Dispatched) startedNoAgent(_ context.Context, _ *Reader, run event.Run) (bool, error) {
	return run.ID == 0, nil
}

// Own is the workflow that this job is in. Every ask has a run in it, admitted or not.
type Own struct{}

func (Own) file(rd *Reader) string { return rd.Run.Path }

func (Own) list(rd *Reader, runs []event.Run) runList { return rd.sizingRuns(runs) }

func (Own) namesShowIssue(rd *Reader, runs []event.Run) bool {
	named := func(run event.Run) bool { return strings.HasPrefix(run.Title, "scopefit ") }
	liveBeforeOurs := func(run event.Run) bool { return run.ID < rd.Run.ID && !run.Completed() }
	return slices.ContainsFunc(runs, named) || !slices.ContainsFunc(runs, liveBeforeOurs)
}

func (Own) startedNoAgent(ctx context.Context, rd *Reader, run event.Run) (bool, error) {
	if run.Conclusion != "success" {
		return false, nil
	}
	return rd.onlySized(ctx, run)
}
