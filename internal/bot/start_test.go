package bot_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/status"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestAFaultyGitHubStillGivesOneRunAndOneComment(t *testing.T) {
	for name, fault := range map[string]githubtest.Fault{
		"dispatch fails":            {Operation: dispatchOp, Times: 2},
		"dispatch reply is a 502":   {Operation: dispatchOp, Times: 1, Lost: true},
		"dispatch reply is dropped": {Operation: dispatchOp, Times: 1, Lost: true, Drop: true},
		"dispatch is rate limited":  {Operation: dispatchOp, Times: 1, Status: 429, RetryAfter: time.Second},
		"comment reply is lost":     {Operation: "issues/create-comment", Times: 1, Lost: true},
		"reactions are forbidden":   {Path: "/reactions", Status: 403},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, githubtest.Options{RunDelay: 90 * time.Second})
			n := w.openBug()
			w.gh.Fail(fault)
			w.deliver(w.say(n, "@claude fix it"))
			w.wantComments(n, 1, fmt.Sprintf("/runs/%d)", w.wantRuns(1).ID))
		})
	}
}

func TestAnUnclearDispatchIsNotResentWhereItsRunCannotBeFound(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	_, unnamed, _ := strings.Cut(githubtest.DispatchWorkflow, "\n")
	w.SetWorkflow(target, unnamed)
	w.gh.Fail(githubtest.Fault{Operation: dispatchOp, Times: 1})
	n := w.openBug()
	w.deliver(w.say(n, "@claude fix it"))
	w.wantRuns(0)
	w.wantComments(n, 1, "may not have started")
}

func TestDispatchesThatNeverWorkEndInAReason(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.bot.DispatchWait = time.Second
	w.gh.Fail(githubtest.Fault{Operation: dispatchOp})
	n := w.openBug()
	w.say(n, "@claude fix it")
	w.wantComments(n, 2, "sent 10 times")
}

func TestTheRunIsFoundWhereGitHubReturnsNoID(t *testing.T) {
	w := newWorld(t, githubtest.Options{GHES: true, RunDelay: 20 * time.Second})
	n := w.openBug()
	w.say(n, "@claude fix it")
	w.wantComments(n, 1, fmt.Sprintf("/runs/%d)", w.wantRuns(1).ID))
}

// crashing is a Memory whose nth Save fails, as if the process had died there.
type crashing struct {
	bot.Memory
	savesLeft int
}

var errCrash = errors.New("crash")

func (c *crashing) Save(ctx context.Context, r request.Request) error {
	if c.savesLeft--; c.savesLeft == 0 {
		return errCrash
	}
	return c.Memory.Save(ctx, r)
}

func TestACrashAroundTheDispatchGivesOneRun(t *testing.T) {
	for saves, when := range map[int]string{1: "before", 2: "after"} {
		t.Run(when, func(t *testing.T) {
			w := newWorld(t, githubtest.Options{RunDelay: time.Minute})
			n := w.openBug()
			w.bot.Memory = &crashing{w.bot.Memory, saves}
			asked := w.Comment(n, maintainer, "@claude fix it")
			if _, err := w.bot.Handle(t.Context(), asked.Event()); !errors.Is(err, errCrash) {
				t.Fatalf("got %v, want the crash", err)
			}
			w.deliver(asked)
			w.wantRuns(1)
			w.wantComments(n, 1, "started")
		})
	}
}

func TestAFollowUpWaitsWhereTheWorkflowHasNoQueue(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.SetWorkflow(target, strings.Replace(githubtest.DispatchWorkflow, "      queue: max\n", "", 1))
	n := w.openBug()
	w.say(n, "@claude fix it")
	w.say(n, "@claude add a test too")
	w.wantComments(n, 1, "waiting its turn")
	w.deliver(w.CompleteRun(w.wantRuns(1).ID, "success"))
	wantText(t, w.wantRuns(2).Inputs["task"], "add a test too")
	w.wantComments(n, 1, "[done]", "[started]")
}

func TestStop(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.openBug()
	w.say(n, "@claude fix it")
	overtaken := w.Comment(n, maintainer, "@claude and the other crash")
	w.deliver(w.Comment(n, stranger, "/scopefit stop"))
	if run := w.wantRuns(1); run.Conclusion != "" {
		t.Fatalf("a stranger ended the run: %+v", run)
	}

	stop := w.say(n, "/scopefit stop")
	w.deliver(overtaken)
	run := w.wantRuns(1)
	if run.Conclusion != "cancelled" {
		t.Fatalf("the run was not cancelled: %+v", run)
	}
	w.deliver(w.CompleteRun(run.ID, "cancelled"))
	w.wantComments(n, 1, "stopped by maintainer")

	w.say(n, "@claude try again")
	w.deliver(stop)
	if run := w.wantRuns(2); run.Conclusion != "" {
		t.Errorf("a redelivered stop ended a later run: %+v", run)
	}
}

func TestStopDuringDoubtCancelsTheRunOnceItIsListed(t *testing.T) {
	w := newWorld(t, githubtest.Options{RunDelay: time.Minute})
	w.gh.Fail(githubtest.Fault{Operation: dispatchOp, Times: 1, Lost: true})
	n := w.openBug()
	w.once(w.Comment(n, maintainer, "@claude fix it"))
	w.say(n, "/scopefit stop")
	if run := w.wantRuns(1); run.Conclusion != "cancelled" {
		t.Errorf("the run was not cancelled: %+v", run)
	}
}

func TestARunThatEndsBadlyNotifiesOnce(t *testing.T) {
	for conclusion, words := range map[string]string{"failure": "failed", "cancelled": "cancelled", "timed_out": "timed out"} {
		t.Run(conclusion, func(t *testing.T) {
			w := newWorld(t, githubtest.Options{})
			n := w.openBug()
			w.say(n, "@claude fix it")
			w.deliver(w.deliver(w.CompleteRun(w.wantRuns(1).ID, conclusion)))
			w.wantComments(n, 2, words, "`/scopefit run`")
		})
	}
}

func TestTheRunsOwnAnswerIsNoticeEnough(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.openBug()
	w.say(n, "@claude fix it")
	run := w.wantRuns(1)
	w.Comment(n, "github-actions[bot]", status.AnswerMarker(run.Inputs["request_id"])+"\nIt reached its cap.")
	w.deliver(w.CompleteRun(run.ID, "failure"))
	w.wantComments(n, 1, "failed")
}

func TestAForgedOrDeletedStatusIsNotEdited(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.openBug()
	forged := w.Comment(n, stranger, status.Marker+"\nMine.")
	w.say(n, "@claude fix it")
	w.DeleteComment(w.Issue(n).CommentsBy(githubtest.AppLogin)[0].ID)
	w.say(n, "@claude why?")
	w.wantComments(n, 1, "| implement |", "| ask |")
	if w.CommentByID(forged.ID).Edits != 0 {
		t.Error("a stranger's comment was edited")
	}
}

func TestAnyOrderOfRepeatedDeliveriesGivesOneRunEach(t *testing.T) {
	for seed := range uint64(5) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := newWorld(t, githubtest.Options{RunDelay: 10 * time.Second, Seed: seed})
			w.bot.DispatchWait = 15 * time.Second
			w.gh.Fail(githubtest.Fault{Operation: dispatchOp, Rate: 0.3})
			w.gh.Fail(githubtest.Fault{Operation: dispatchOp, Rate: 0.3, Lost: true})
			w.gh.Fail(githubtest.Fault{Operation: "issues/create-comment", Rate: 0.5, Lost: true})
			opened := w.OpenIssue(maintainer, bugTitle, "@claude fix it")
			n := opened.Number
			hooks := []githubtest.Hook{opened, w.Comment(n, maintainer, "@claude why?"), w.Comment(n, maintainer, "/scopefit run turns=20")}
			hooks = append(hooks, hooks...)
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(hooks), func(i, j int) { hooks[i], hooks[j] = hooks[j], hooks[i] })
			for _, hook := range hooks {
				w.deliver(hook)
			}
			w.wantRuns(3)
			w.wantComments(n, 1)
		})
	}
}

func TestTryingAgainKeepsTheMode(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.openBug()
	w.say(n, "/scopefit run mode=plan")
	w.deliver(w.CompleteRun(w.wantRuns(1).ID, "failure"))
	w.say(n, "/scopefit run")
	wantInputs(t, w.wantRuns(2), map[string]string{"mode": "plan"})
}

func TestATaskThatGitHubFindsTooLargeIsPackedSmaller(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.configure("pack: {max_tokens: 200000}")
	w.gh.Fail(githubtest.Fault{Operation: dispatchOp, Status: 422, Message: "inputs are too large.", Times: 1})
	w.deliver(w.OpenIssue(maintainer, bugTitle, "@claude fix it\n\n"+strings.Repeat("The \"cart\" is empty.\n", 7000)))
	if size := len(w.wantRuns(1).Inputs["task"]); size > 40_000 {
		t.Errorf("the task has %d bytes", size)
	}
}
