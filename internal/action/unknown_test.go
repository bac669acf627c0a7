package action_test

import (
	"fmt"
	"testing"

	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestOutsidersCommentsLiftNoLimit(t *testing.T) {
	w := newWorld(t, "limits: {runs_per_repo: 1}")
	issue := w.OpenIssue("bob", "Crash on save", "").Number
	w.CompleteRun(w.runOn(w.Comment(issue, "alice", "@claude fix this"), paidFor...).ID, "success")
	for range 1000 {
		w.AddRun(githubtest.Run{Workflow: sizingWorkflow, Event: "issue_comment", Actor: "mallory", Conclusion: "skipped"})
	}
	w.size(w.Comment(issue, "alice", "@claude fix this")).gives(stays)
}

func TestALiveRunCountsAtItsBudgetThoughItIsInTheLedger(t *testing.T) {
	w := newWorld(t, "limits: {max_budget_usd: 4, daily_budget_usd: 5}")
	first := w.OpenIssue("alice", "Crash on save", "@claude fix this")
	agent := w.job(first, w.runOn(first, paidFor...))
	agent.record(acttest.HitsCap, 10, "Nearly.", vars{"request": agent.step("size", nil).gives(starts).outputs["request"]})
	w.size(w.OpenIssue("alice", "Crash on load", "@claude fix this")).gives(stays)
}

func TestAJobForcesARunThatIgnoresTheCancel(t *testing.T) {
	w := newWorld(t, "")
	issue := w.OpenIssue("bob", "Crash on save", "").Number
	w.IgnoreCancels(w.runOn(w.Comment(issue, "alice", "@claude fix this")).ID)
	stop := w.Comment(issue, "alice", "/scopefit stop")
	j := w.job(stop, w.runOn(stop))
	j.env["SCOPEFIT_DISPATCH_WAIT"] = "100ms"
	j.step("size", nil).gives(stays)
	if run := w.Runs()[0]; run.Conclusion != "cancelled" {
		t.Errorf("the run is %+v", run)
	}
}

func TestAShortOutageIsSatOutAtAnyCall(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"size", "dispatch"} {
		for before := range 12 {
			t.Run(fmt.Sprint(command, " after ", before), func(t *testing.T) {
				w := newWorld(t, "")
				w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
				hook := w.OpenIssue("alice", "Crash on save", "@claude fix this")
				j := w.job(hook, w.runOn(hook))
				j.env["SCOPEFIT_DISPATCH_WAIT"] = "100ms"
				w.gh.Fail(githubtest.Fault{Skip: before, Times: 4})
				if j.step(command, nil).gives(vars{"reason": "started"}); command == "dispatch" && len(w.Runs()) != 2 {
					t.Errorf("%d runs were dispatched", len(w.Runs())-1)
				}
			})
		}
	}
}
