package bot_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// A planWorld has a parent, #1, with the sub-issues #2, #3 and #4 by a stranger. #3 is blocked by #2.
type planWorld struct{ *world }

func newPlanWorld(t *testing.T) planWorld {
	t.Helper()
	w := newWorld(t, githubtest.Options{})
	w.OpenIssue(maintainer, epicTitle, "All of it.")
	for _, title := range []string{"Store the currency", "Convert at checkout", "Export the currency"} {
		w.OpenIssue(stranger, title, "Please do this.")
	}
	w.SetSubIssues(1, 2, 3, 4)
	w.SetBlockers(3, 2)
	w.gh.Advance(time.Minute)
	return planWorld{w}
}

func TestAPlanLeadsItsCommentAndAwaitsTheFirstCost(t *testing.T) {
	w := newPlanWorld(t)
	w.say(1, "/scopefit run all budget=20")
	w.wantStarted(2)
	comment := w.Issue(1).CommentsBy(githubtest.AppLogin)[0].Body
	wantText(t, comment, "-->\n**Running the sub-issues.** 0 of 3 sub-issues done.",
		`The budget is \$20.00. The cost is shown when a run ends.`)
	if strings.Contains(comment, "unknown") {
		t.Errorf("a run that is under way reads like a fault:\n%s", comment)
	}
}

func (w planWorld) reconcile(number int) {
	w.t.Helper()
	e := event.Event{Installation: w.Installation(), Repo: w.Slim(), Issue: event.Issue{Number: number}}
	if _, err := w.bot.Reconcile(w.t.Context(), e); err != nil {
		w.t.Fatalf("reconciling #%d: %v", number, err)
	}
}

// wantStarted lets the reconciler do its rounds, with no event, and checks which issues have had runs.
func (w planWorld) wantStarted(want ...int) {
	w.t.Helper()
	for range 3 {
		for number := 1; number <= 4; number++ {
			w.reconcile(number)
		}
	}
	var got []int
	for _, run := range w.Runs() {
		number, _ := strconv.Atoi(run.Inputs["issue"])
		got = append(got, number)
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("runs for %v, want %v; the status is:\n%s", got, want, w.Issue(1).CommentsBy(githubtest.AppLogin)[0].Body)
	}
	w.gh.Advance(time.Minute)
}

// propose ends the last run well, with a pull request.
func (w planWorld) propose(number int) (pull int) {
	w.CompleteRun(w.Runs()[len(w.Runs())-1].ID, "success")
	return w.OpenPull(githubtest.NewPull{
		Author: maintainer, Title: "Work", Head: request.WorkBranch(number),
		Files: githubtest.Files{fmt.Sprintf("part%d.go", number): "package shop\n"},
	}).Number
}

func (w planWorld) finish(number int) {
	w.Merge(w.propose(number))
	w.CloseIssue(number, "automerge[bot]")
}

func TestAPlanRunsEachSubIssueInTurnAndClosesTheParent(t *testing.T) {
	w := newPlanWorld(t)
	asked := w.say(1, "/scopefit run all")
	w.wantStarted(2)
	w.deliver(asked)
	pull := w.propose(2)
	w.wantStarted(2)
	w.wantStatus(1, "0 of 3 sub-issues done", "It waits for #5 to be merged.", "It waits for #2.", "Its turn comes after #2.")

	w.Merge(pull)
	if outcome := w.once(w.CloseIssue(2, maintainer)); !slices.Equal(outcome.Wake, []int{1}) {
		t.Errorf("the closing wakes %v, want the parent", outcome.Wake)
	}
	w.wantStarted(2, 3)
	wantText(t, w.Runs()[1].Inputs["task"], "Convert at checkout", `#2, titled "Store the currency", was merged as #5`, `"part2.go"`)
	wantInputs(t, w.Runs()[1], map[string]string{"mode": "implement", "requester": maintainer})
	w.finish(3)
	w.wantStarted(2, 3, 4)
	w.finish(4)
	w.wantStarted(2, 3, 4)
	w.wantComments(1, 1, "**Finished.** 3 of 3 sub-issues done")
	if !w.Issue(1).Closed {
		t.Error("the parent is still open")
	}
}

func TestAPlanIncludesTheSubIssuesThatGitHubWouldNotAttach(t *testing.T) {
	for attached := range 3 {
		t.Run(fmt.Sprint(attached, " attached"), func(t *testing.T) {
			w := planWorld{newWorld(t, githubtest.Options{})}
			w.openEpic()
			w.gh.Fail(githubtest.Fault{Operation: "issues/add-sub-issue", Skip: attached, Status: 422})
			w.say(1, "/scopefit split")
			w.gh.Advance(time.Minute)
			w.say(1, "/scopefit run all")
			for i, number := range []int{2, 3, 4} {
				w.wantStarted([]int{2, 3, 4}[:i+1]...)
				if w.Issue(1).Closed {
					t.Fatalf("the parent was closed before #%d was done", number)
				}
				w.finish(number)
			}
			w.wantStarted(2, 3, 4)
			if !w.Issue(1).Closed {
				t.Error("the parent is still open")
			}
		})
	}
}

func TestASubIssueOfOursThatAPersonDetachedIsNotRun(t *testing.T) {
	w := planWorld{newWorld(t, githubtest.Options{})}
	w.say(w.openEpic(), "/scopefit split")
	w.SetSubIssues(1, 2, 3)
	w.gh.Advance(time.Minute)
	w.say(1, "/scopefit run all")
	w.wantStatus(1, "0 of 2 sub-issues done")
}

func TestParallelSubIssuesShareTheBudget(t *testing.T) {
	w := newPlanWorld(t)
	w.configure("slices:\n  parallel: 3\n")
	w.say(1, "/scopefit run all budget=9")
	w.wantStarted(2, 4)
	for _, run := range w.Runs() {
		if usd, _ := strconv.ParseFloat(run.Inputs["max_budget_usd"], 64); usd != 4.5 {
			t.Errorf("a run may spend %q, want 4.50", run.Inputs["max_budget_usd"])
		}
		w.CompleteRun(run.ID, "success")
	}
	w.CloseIssue(2, maintainer)
	w.wantStarted(2, 4) // neither left a cost, so each counts at its most
	w.wantComments(1, 2, `Too little of the budget of \$9.00 is left`)
	w.say(1, "/scopefit run all")
	w.wantStarted(2, 4)
	w.say(1, "/scopefit run all budget=12")
	w.wantStarted(2, 4, 3)
}

func TestAFailedRunPausesOnlyWhatDependsOnIt(t *testing.T) {
	w := newPlanWorld(t)
	w.say(1, "/scopefit run all")
	w.wantStarted(2)
	w.CompleteRun(w.Runs()[0].ID, "failure")
	w.wantStarted(2, 4)
	w.finish(4)
	w.wantStarted(2, 4)
	w.wantComments(1, 2, "The run of #2 did not finish.", "`/scopefit run all`")
	w.say(1, "/scopefit run all")
	w.wantStarted(2, 4, 2)
}

func TestWhatAPlansCommentDoesNotCoverWaitsForAPerson(t *testing.T) {
	for want, change := range map[string]func(w planWorld){
		"#3 was edited by stranger": func(w planWorld) {
			w.finish(2)
			w.EditIssue(3, stranger, "Convert at checkout", "Do something else.")
			w.EditIssue(3, maintainer, "Convert at checkout", "Do something else!")
		},
		"edited by stranger, who": func(w planWorld) {
			w.finish(2)
			w.EditIssue(3, stranger, "Something else", "Please do this.")
		},
		"#3 was added after": func(w planWorld) {
			w.finish(2)
			w.SetSubIssues(1, 2)
			w.SetSubIssues(1, 2, 3)
		},
		"#2 was closed by stranger": func(w planWorld) {
			w.propose(2)
			w.CloseIssue(2, stranger)
		},
		"no longer has write access": func(w planWorld) {
			w.finish(2)
			w.Grant("lead", "read")
		},
		"was edited or deleted": func(w planWorld) {
			w.finish(2)
			w.DeleteComment(w.Issue(1).Comments[0].ID)
		},
	} {
		t.Run(want, func(t *testing.T) {
			w := newPlanWorld(t)
			w.SetSubIssues(1, 2, 3)
			w.Grant("lead", "write")
			w.deliver(w.Comment(1, "lead", "/scopefit run all"))
			w.wantStarted(2)
			change(w)
			w.wantStarted(2)
			w.wantComments(1, 2, want)
			w.say(1, "/scopefit run all")
			w.wantStarted(2, 3)
		})
	}
}

func TestAStopOnTheParentStopsEverything(t *testing.T) {
	w := newPlanWorld(t)
	w.say(1, "/scopefit run all")
	w.wantStarted(2)
	w.say(1, "/scopefit stop")
	w.wantStarted(2)
	if calls := fmt.Sprint(w.gh.Writes()); !strings.Contains(calls, "cancel") {
		t.Errorf("the run was not cancelled: %s", calls)
	}
	w.CloseIssue(2, maintainer)
	w.wantStarted(2)
	w.wantComments(1, 1, "Stopped by maintainer")
}

func TestAStopOvertakesASubIssueThatIsAdmitted(t *testing.T) {
	w := newPlanWorld(t)
	w.say(1, "/scopefit run all")
	if _, err := w.bot.Stop(t.Context(), w.Comment(1, maintainer, "/scopefit stop").Event()); err != nil {
		t.Fatal(err)
	}
	w.reconcile(2) // before the parent has had its turn
	w.wantStarted()
}

func TestASpecsSubIssueWaitsForItsPullRequest(t *testing.T) {
	w := newPlanWorld(t)
	pull := w.OpenPull(githubtest.NewPull{Author: maintainer, Title: "Spec", Head: "spec", Files: githubtest.Files{"a.md": "A"}}).Number
	w.EditIssue(2, maintainer, "Store the currency", fmt.Sprintf("Waits for pull request #%d.", pull))
	w.EditIssue(4, maintainer, "Export the currency", "Blocked by #3.")
	w.say(1, "/scopefit run all")
	w.wantStarted()
	w.wantStatus(1, "It waits for #5 to be merged.", "It waits for #3.")
	w.Merge(pull)
	w.wantStarted(2)
}

func TestPlainRequestsAroundAPlan(t *testing.T) {
	w := newPlanWorld(t)
	w.say(2, "/scopefit run all")
	w.wantStatus(2, "There are no sub-issues here to run.")
	w.deliver(w.Comment(1, stranger, "/scopefit run all"))
	w.wantStarted()
	w.say(1, "/scopefit run")
	w.wantStatus(1, "`/scopefit run all` gives each a run of its own")
	w.say(3, "/scopefit run")
	w.wantStatus(3, "blocked by 1 open issue")
}

func TestAPlanGoesByTheTextWhereGitHubHasNoSubIssues(t *testing.T) {
	w := planWorld{newWorld(t, githubtest.Options{GHES: true})}
	w.say(w.openEpic(), "/scopefit split")
	w.gh.Advance(time.Minute)
	w.say(1, "/scopefit run all")
	w.wantStarted(2)
	w.finish(2)
	w.wantStarted(2, 3)
	w.say(4, "/scopefit run")
	w.wantStatus(4, "blocked by 1 open issue")
}
