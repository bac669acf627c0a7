package action_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// The stop's own job finds no run to cancel, because the request's job has yet to get a runner.
func TestAStopThatOvertakesARequestHolds(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"size", "dispatch"} {
		for _, test := range []struct{ stopper, attempt, reason string }{
			{"alice", "1", "stopped"}, {"mallory", "1", "started"}, {"alice", "2", "started"},
		} {
			t.Run(fmt.Sprint(command, test), func(t *testing.T) {
				w := newWorld(t, "")
				w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
				issue := w.OpenIssue("bob", "Crash on save", "").Number
				w.Comment(issue, "alice", "/scopefit stop")
				ask := w.Comment(issue, "alice", "@claude fix this")
				stop := w.Comment(issue, test.stopper, "/scopefit stop")
				w.job(stop, w.runOn(stop)).step(command, nil).gives(stays)

				j := w.job(ask, w.runOn(ask))
				j.env["GITHUB_RUN_ATTEMPT"] = test.attempt
				j.step(command, nil).gives(vars{"reason": test.reason})
			})
		}
	}
}

func TestAnOvertakenRequestSparesTheRunsAfterItsStop(t *testing.T) {
	w := newWorld(t, "")
	w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
	ask := w.OpenIssue("alice", "Crash on save", "@claude fix this")
	w.Comment(ask.Number, "alice", "/scopefit stop")
	w.gh.Advance(time.Minute)
	w.AddRun(githubtest.Run{Workflow: dispatchedWorkflow, Title: "scopefit #1 sf-1-0123456789ab"})
	w.job(ask, w.runOn(ask)).step("dispatch", nil).gives(vars{"reason": "stopped"})
	if run := w.Runs()[0]; run.Conclusion != "" {
		t.Errorf("the later run is %+v", run)
	}
}

func TestAStopThatCannotFindTheRunsFails(t *testing.T) {
	w := newWorld(t, "")
	issue := w.OpenIssue("bob", "Crash on save", "").Number
	unnamed := githubtest.Run{Workflow: sizingWorkflow, Title: "Crash on save", Event: "issue_comment", Actor: "alice"}
	w.AddRun(unnamed)
	stop := w.Comment(issue, "alice", "/scopefit stop")
	w.job(stop, w.AddRun(unnamed)).step("size", nil).fails("run-name")

	w.gh.Fail(githubtest.Fault{Operation: "actions/list-workflow-runs", Status: http.StatusForbidden})
	w.size(stop).fails("actions: write")
}

func TestAStopEndsTheRerunOfAnOldRun(t *testing.T) {
	w := newWorld(t, "")
	ask := w.OpenIssue("alice", "Crash on save", "@claude fix this")
	old := w.AddRun(githubtest.Run{
		Workflow: sizingWorkflow, Title: runName(ask), Event: ask.Name, Actor: "alice", CreatedAt: time.Now().AddDate(0, 0, -3),
	})
	agent := w.job(ask, old)
	agent.record(acttest.HitsCap, 10, "Nearly.", vars{"request": agent.step("size", nil).gives(starts).outputs["request"]})
	w.CompleteRun(old.ID, "failure")
	w.Rerun(old.ID)

	w.size(w.Comment(ask.Number, "alice", "/scopefit stop")).gives(stays)
	if run := w.Runs()[0]; run.Conclusion != "cancelled" {
		t.Errorf("the run is %+v", run)
	}
}
