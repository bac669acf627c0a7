package action_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/setup/scaffold/workflows"
	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// newPlanWorld has init's workflow, and a parent, #1, with the sub-issues #2, #3 and #4. #3 is blocked by #2.
func newPlanWorld(t *testing.T, settings string) *world {
	w := newWorld(t, settings)
	files, err := workflows.Render(workflows.Options{Action: "acme/scopefit@v1"})
	w.must(err)
	w.SetWorkflow(sizingWorkflow, string(files[0].Content))
	for _, title := range []string{"Billing", "Add the schema", "Add the API", "Write the guide"} {
		w.OpenIssue("alice", title, "Please do this.")
	}
	w.SetSubIssues(1, 2, 3, 4)
	w.SetBlockers(3, 2)
	return w
}

// hear runs a whole workflow run that starts no agent itself.
func (w *world) hear(hook githubtest.Hook) {
	w.t.Helper()
	run := w.runOn(hook, github.Job{Conclusion: "success"}, github.Job{Conclusion: "skipped"})
	w.job(hook, run).step("size", nil).gives(vars{"should_run": "false"})
	w.CompleteRun(run.ID, "success")
}

// wantDispatched checks the issues that have had a run, and returns the last run.
func (w *world) wantDispatched(want ...string) (last githubtest.Run) {
	w.t.Helper()
	var got []string
	for _, run := range w.Runs() {
		if run.Inputs["issue"] != "" {
			got = append(got, run.Inputs["issue"])
			last = run
		}
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("runs for %v, want %v; the parent says:\n%s", got, want, w.said(1))
	}
	return last
}

// endRun runs the first and the last job of a sub-issue's run.
func (w *world) endRun(run githubtest.Run, conclusion string) {
	w.t.Helper()
	hook := acttest.DispatchHook(w.Repo, run)
	w.job(hook, run).step("size", nil).gives(vars{"should_run": "true", "read_only": "false"})
	w.job(hook, run).step("continue", vars{"conclusion": conclusion}).gives(nil)
	w.CompleteRun(run.ID, conclusion)
}

func TestAPlanRunsOneSubIssueAtATimeWithoutAServer(t *testing.T) {
	w := newPlanWorld(t, "slices:\n  parallel: 3\n")
	w.hear(w.Comment(1, "mallory", "/scopefit run all"))
	w.wantDispatched()
	asked := w.Comment(1, "alice", "/scopefit run all")
	w.hear(asked)
	w.hear(asked)
	w.endRun(w.wantDispatched("2"), "failure")
	w.endRun(w.wantDispatched("2", "4"), "success")
	w.hear(w.CloseIssue(4, "alice"))
	w.wantDispatched("2", "4")
	if notices := strings.Count(w.said(1), "<!-- scopefit:pause"); notices != 1 {
		t.Errorf("%d notices of the pause, want 1:\n%s", notices, w.said(1))
	}

	w.hear(w.Comment(1, "alice", "/scopefit run all"))
	w.endRun(w.wantDispatched("2", "4", "2"), "success")
	w.hear(w.CloseIssue(2, "mallory"))
	w.wantDispatched("2", "4", "2")
	w.ReopenIssue(2, "alice")
	w.runOn(w.Comment(2, "alice", "Thanks, closing.")) // its run is still going
	w.hear(w.CloseIssue(2, "alice"))
	w.endRun(w.wantDispatched("2", "4", "2", "3"), "success")
	w.hear(w.CloseIssue(3, "alice"))
	holds(t, w.said(1), "**Finished.** 3 of 3 sub-issues done")
	if !w.Issue(1).Closed {
		t.Error("the parent is still open")
	}
}

func TestAStopEndsAPlanWithoutAServer(t *testing.T) {
	w := newPlanWorld(t, "")
	w.hear(w.Comment(1, "alice", "/scopefit run all"))
	w.wantDispatched("2")
	w.hear(w.Comment(1, "alice", "/scopefit stop"))
	if run := w.wantDispatched("2"); run.Conclusion != "cancelled" {
		t.Error("the sub-issue's run was not cancelled")
	}
	w.hear(w.CloseIssue(2, "alice"))
	w.wantDispatched("2")
	holds(t, w.said(1), "Stopped by alice")
}

func TestDeletingAStopRevivesNoPlanWithoutAServer(t *testing.T) {
	w := newPlanWorld(t, "")
	w.hear(w.Comment(1, "alice", "/scopefit run all"))
	stop := w.Comment(1, "alice", "/scopefit stop")
	w.hear(stop)
	w.DeleteComment(stop.Event().Comment.ID)
	w.hear(w.CloseIssue(2, "alice"))
	w.wantDispatched("2")
	w.hear(w.Comment(1, "alice", "/scopefit run all"))
	w.wantDispatched("2", "3")
}

func TestAPlansRunsCountTowardsTheLimitsWithoutAServer(t *testing.T) {
	w := newPlanWorld(t, "limits:\n  runs_per_repo: 1\n")
	w.hear(w.Comment(1, "alice", "/scopefit run all"))
	w.endRun(w.wantDispatched("2"), "success")
	w.hear(w.CloseIssue(2, "alice"))
	w.wantDispatched("2")
	holds(t, w.said(1), "#3 did not start. This run would pass the limit of 1 run a day")
}

func TestAPlanWaitsForABlockerOutsideItWithoutAServer(t *testing.T) {
	w := newPlanWorld(t, "")
	w.SetSubIssues(1, 3)
	w.hear(w.Comment(1, "alice", "/scopefit run all budget=8"))
	w.wantDispatched()
	w.hear(w.CloseIssue(2, "alice"))
	holds(t, w.wantDispatched("3").Inputs["max_budget_usd"], "8")
}

func TestAnOlderWorkflowSaysHowToGetPlans(t *testing.T) {
	w := newPlanWorld(t, "")
	w.SetWorkflow(sizingWorkflow, w.read("testdata/released/scopefit.yml"))
	w.hear(w.Comment(1, "alice", "/scopefit run all"))
	holds(t, w.said(1), "scopefit init")
}

// The merge's job finds the run still going, and its last job has read the plan before the merge.
func TestAMergeDuringTheLastJobMovesThePlanOn(t *testing.T) {
	for conclusion, want := range map[string][]string{"success": {"2", "3"}, "": {"2"}} {
		t.Run("implement="+conclusion, func(t *testing.T) {
			w := newPlanWorld(t, "")
			w.hear(w.Comment(1, "alice", "/scopefit run all"))
			w.SetJobs(w.wantDispatched("2").ID,
				github.Job{Name: "size", Conclusion: "success"}, github.Job{Name: "implement", Conclusion: conclusion})
			w.hear(w.CloseIssue(2, "alice"))
			w.wantDispatched(want...)
		})
	}
}

// A job's token closes the inner parent, so GitHub sends no event for that.
func TestAFinishedPlanMovesOnThePlanThatWaitedForIt(t *testing.T) {
	w := newPlanWorld(t, "")
	inner := w.OpenIssue("alice", "Add the table", "Please do this.").Number
	w.SetSubIssues(1, 2, 3)
	w.SetSubIssues(2, inner)
	w.hear(w.Comment(1, "alice", "/scopefit run all"))
	w.hear(w.Comment(2, "alice", "/scopefit run all"))
	w.endRun(w.wantDispatched("5"), "success")
	w.hear(w.CloseIssue(inner, "alice"))
	w.wantDispatched("5", "3")
}

// The stop's own job is left out, as if GitHub had not listed the run by then.
func TestADispatchedRunHeedsAStopThatMissedIt(t *testing.T) {
	for _, test := range []struct {
		ask     string
		stopOn  int
		stopper string
	}{
		{"/scopefit run all", 1, "alice"}, {"/scopefit run all", 2, "alice"}, {"/scopefit run all", 1, "mallory"},
		{"@claude fix this", 1, "alice"}, {"@claude fix this", 1, "mallory"},
	} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			w := newPlanWorld(t, "")
			w.SetWorkflow(sizingWorkflow, "on: push") // so that it is no rival
			w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
			w.Comment(1, "alice", "/scopefit stop") // an earlier one covers nothing
			ask := w.Comment(1, "alice", test.ask)
			w.job(ask, w.runOn(ask)).step("dispatch", nil).gives(nil)
			run := w.Runs()[1]
			w.Comment(test.stopOn, test.stopper, "/scopefit stop")

			hook := acttest.DispatchHook(w.Repo, run)
			request := w.job(hook, run).step("accept", nil).gives(starts).outputs["request"]
			log := w.job(hook, run).step("prepare", vars{"request": request}).log
			if stopped := strings.Contains(log, "was stopped by"); stopped != (test.stopper == "alice") {
				t.Errorf("stopped = %v:\n%s", stopped, log)
			}
		})
	}
}

func TestTheLargestPlanFitsAComment(t *testing.T) {
	w := newPlanWorld(t, "")
	var children []int
	for range 100 {
		children = append(children, w.OpenIssue("bob", strings.Repeat("@a<#1&", 40), "Please do this.").Number)
	}
	w.SetSubIssues(1, children...)
	w.hear(w.Comment(1, "alice", "/scopefit run all"))
	holds(t, w.said(1), "0 of 100 sub-issues done")
}
