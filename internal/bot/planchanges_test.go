package bot_test

import (
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// A second comment goes on after what has gone wrong so far, and allows no second try at what goes wrong later.
func TestGoingOnRepeatsNoWorkThatWasUnderWay(t *testing.T) {
	for want, end := range map[string]func(w planWorld){
		"The run of #2 did not finish":   func(w planWorld) { w.CompleteRun(w.Runs()[0].ID, "failure") },
		"closed without being merged":    func(w planWorld) { w.CloseIssue(w.propose(2), maintainer) },
		"is merged, and it waits to be ": func(w planWorld) { w.Merge(w.propose(2)) },
	} {
		t.Run(want, func(t *testing.T) {
			w := newPlanWorld(t)
			w.SetSubIssues(1, 2, 3)
			w.say(1, "/scopefit run all")
			w.wantStarted(2)
			w.say(1, "/scopefit run all")
			w.wantStarted(2)
			end(w)
			w.wantStarted(2)
			w.wantStatus(1, want)
		})
	}
}

func TestASubIssueThatIsTakenOutStillCountsTowardsTheBudget(t *testing.T) {
	w := newPlanWorld(t)
	w.say(1, "/scopefit run all budget=3")
	w.wantStarted(2)
	w.finish(2)
	w.SetSubIssues(1, 3, 4)
	w.wantStarted(2)
	w.wantStatus(1, "Too little of the budget")
	w.say(1, "/scopefit run all")
	w.wantStarted(2)
}

func TestAStopReachesThePlanOfASubIssue(t *testing.T) {
	w := newPlanWorld(t)
	w.SetSubIssues(1, 4)
	w.SetSubIssues(4, 2, 3)
	w.gh.Advance(time.Minute)
	w.say(1, "/scopefit run all")
	w.say(4, "/scopefit run all")
	w.wantStarted(2)
	w.say(1, "/scopefit stop")
	w.wantStarted(2)
	w.CloseIssue(2, maintainer)
	w.wantStarted(2)
	if run := w.Runs()[0]; run.Conclusion != "cancelled" {
		t.Errorf("the run is %s", run.Status)
	}
}

func TestASubIssueThatIsNotPlannedPausesOnlyWhatDependsOnIt(t *testing.T) {
	w := newPlanWorld(t)
	w.say(1, "/scopefit run all")
	w.wantStarted(2)
	w.propose(2)
	w.DropIssue(2, maintainer)
	w.wantStarted(2, 4)
	w.wantComments(1, 2, "#2 was closed as not planned")
	w.finish(4)
	w.DropIssue(3, maintainer)
	w.wantStarted(2, 4)
	w.wantStatus(1, "**Finished.** 1 of 1 sub-issue done")
}

func TestAnEditedSubIssueStaysPausedWhileAnotherRuns(t *testing.T) {
	w := newPlanWorld(t)
	w.say(1, "/scopefit run all")
	w.wantStarted(2)
	w.EditIssue(3, stranger, "Convert at checkout", "Do something else.")
	w.finish(2)
	w.wantStarted(2, 4)
	wantText(t, w.Issue(1).CommentsBy(githubtest.AppLogin)[0].Body, "#3 was edited by stranger")
}
