package action_test

import (
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// The earlier request is a question, so the mode shows whether its text was taken up.
func TestRunTakesUpAnUnmetRequest(t *testing.T) {
	const question = "@claude why does it crash?"
	type pastRun func(author, body, conclusion string, jobs []github.Job) (comment int64)
	asked := func(conclusion string, jobs []github.Job) func(*world, pastRun) {
		return func(_ *world, past pastRun) { past("alice", question, conclusion, jobs) }
	}
	for name, c := range map[string]struct {
		before  func(*world, pastRun)
		command string
		want    string
	}{
		"held":                   {want: "ask", before: asked("success", sizeOnly)},
		"capped":                 {want: "ask", before: asked("failure", paidFor)},
		"answered":               {want: "implement", before: asked("success", paidFor)},
		"capped, with new words": {want: "implement", before: asked("failure", paidFor), command: "\nFix it."},
		"held last week": {want: "ask", before: func(w *world, past pastRun) {
			w.gh.Advance(-7 * 24 * time.Hour)
			past("alice", question, "success", sizeOnly)
			w.gh.Advance(7 * 24 * time.Hour)
		}},
		"capped twice": {want: "ask", before: func(_ *world, past pastRun) {
			past("alice", question, "failure", paidFor)
			past("alice", "/scopefit run", "failure", paidFor)
		}},
		"capped in the mode that was given": {want: "plan", before: func(_ *world, past pastRun) {
			past("alice", "/scopefit run mode=plan", "failure", paidFor)
			past("alice", "/scopefit run", "failure", paidFor)
		}},
		"withdrawn": {want: "implement", before: func(_ *world, past pastRun) {
			past("alice", question, "success", sizeOnly)
			past("alice", "/scopefit stop", "success", sizeOnly)
		}},
		"a stranger's": {want: "implement", before: func(_ *world, past pastRun) { past("mallory", question, "success", sizeOnly) }},
		"edited since the command": {want: "implement", before: func(w *world, past pastRun) {
			id := past("alice", question, "success", sizeOnly)
			w.gh.Advance(time.Minute)
			w.EditComment(id, "alice", question+" And how?")
			w.gh.Advance(-time.Minute)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			issue := w.OpenIssue("bob", "Fix the crash on save", "").Number
			c.before(w, func(author, body, conclusion string, jobs []github.Job) int64 {
				hook := w.Comment(issue, author, body)
				w.CompleteRun(w.runOn(hook, jobs...).ID, conclusion)
				return hook.ID
			})
			w.size(w.Comment(issue, "alice", "/scopefit run"+c.command)).gives(vars{"should_run": "true", "mode": c.want})
		})
	}
}

func TestARefusedCommandLeavesTheRequestHeld(t *testing.T) {
	w := newWorld(t, "oversize: {action: hold}")
	issue := w.OpenIssue("bob", epicTitle, epicBody).Number
	for _, body := range []string{"@claude implement this", "/scopefit run turns=many"} {
		hook := w.Comment(issue, "alice", body)
		run := w.runOn(hook, sizeOnly...)
		w.job(hook, run).step("size", nil).gives(stays)
		w.CompleteRun(run.ID, "success")
	}
	holds(t, w.said(issue), "| implement | – | – | held |", "Not started")
}

func TestRunTakesUpEachRequestOnce(t *testing.T) {
	for name, c := range map[string]struct {
		then string
		want int
	}{
		"held":      {want: 1},
		"done":      {},
		"withdrawn": {then: "/scopefit stop"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
			issue := w.OpenIssue("bob", "Fix the crash on save", "").Number
			hook := w.Comment(issue, "alice", "@claude delete the old codec")
			if c.then != "" {
				w.Comment(issue, "alice", c.then)
			} else if c.want == 0 {
				w.job(hook, githubtest.Run{}).step("dispatch", nil).gives(nil)
				w.CompleteRun(w.Runs()[0].ID, "success")
			}
			w.job(w.Comment(issue, "alice", "/scopefit run"), githubtest.Run{}).step("dispatch", nil).gives(nil)
			all := w.Runs()
			task := all[len(all)-1].Inputs["task"]
			ask := task[strings.LastIndex(task, "\n#"):]
			if got := strings.Count(ask, "delete the old codec"); got != c.want {
				t.Errorf("the earlier words are asked %d times, want %d:\n%s", got, c.want, task)
			}
		})
	}
}
