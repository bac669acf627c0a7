package action_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func (w *world) labelJob() *job {
	return w.job(schedule, w.AddRun(githubtest.Run{Workflow: "label.yml", Event: "schedule"}))
}

func TestLabelOnASchedule(t *testing.T) {
	w := newWorld(t, "")
	huge := w.OpenIssue("eve", "Port the entire codebase to Rust", "").Number
	editedDown := w.OpenIssue("eve", "Crash on save", "").Number
	w.Label(editedDown, github.ActionsLogin, "oversized")

	w.labelJob().step("label", vars{"github_token": w.gh.ActionsToken("read-all")}).fails("issues: write")
	step := w.labelJob().step("label", nil).gives(nil)
	if !slices.Contains(w.Issue(huge).Labels, "oversized") || len(w.Issue(editedDown).Labels) > 0 || w.said(huge) != "" {
		t.Errorf("the labels are wrong, or it commented:\n%s", step.summary)
	}
	if !strings.Contains(step.summary, "Sized 2 of 2 open issues") {
		t.Errorf("the summary:\n%s", step.summary)
	}
}

func TestAScheduleAsksTheModelOnlyOfWhatChanged(t *testing.T) {
	w := newWorld(t, "")
	var asked atomic.Int32
	model := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		fmt.Fprint(reply, `{"content":[{"type":"text","text":"5\nIt is small."}],"stop_reason":"end_turn"}`)
	}))
	defer model.Close()
	w.OpenIssue("eve", "Add offline mode", "")
	w.gh.Advance(time.Minute)
	w.AddRun(githubtest.Run{Workflow: "label.yml", Event: "schedule", Conclusion: "success"})
	w.OpenIssue("eve", "Add single sign-on", "")

	j := w.labelJob()
	j.env["ANTHROPIC_BASE_URL"] = model.URL
	j.step("label", vars{"size_model": "claude-haiku-4-5", "anthropic_api_key": "dummy"}).gives(nil)
	if asked.Load() != 1 {
		t.Errorf("%d questions, want 1", asked.Load())
	}
}

func TestAPersonsWordReachesTheOutputsAndTheLedger(t *testing.T) {
	w := newWorld(t, "")
	n := w.OpenIssue("eve", "Crash on save", "").Number
	w.size(w.Label(n, "alice", "oversized")).gives(vars{"oversize": "true"})
	w.size(w.Comment(n, "alice", "That is a pity.")).gives(vars{"oversize": "true", "should_run": "false"})
	ask := w.Comment(n, "alice", "@claude fix this")
	if step := w.size(ask).gives(vars{"oversize": "true"}); !strings.Contains(w.said(n), "alice added the label") {
		t.Errorf("%s\n%s", w.said(n), step.log)
	}

	j := w.ownJob(ask)
	capped := j.step("cap", nil).gives(nil)
	recorded := j.record(acttest.Succeeds, 5, "Done.", vars{"request": capped.outputs["request"]})
	if predicted := recorded.gives(nil).logged().Predicted; !predicted.Oversize || !predicted.Overruled {
		t.Errorf("the ledger has %+v", predicted)
	}

	hook, run := w.dispatched(vars{"oversize": "true", "request_id": "sf-1-0123456789ab-overruled"})
	accepted := w.job(hook, run).step("accept", nil).gives(nil)
	recorded = w.job(hook, run).record(acttest.Succeeds, 5, "Done.", vars{"request": accepted.outputs["request"]})
	if predicted := recorded.gives(nil).logged().Predicted; !predicted.Overruled {
		t.Errorf("a dispatched run has %+v", predicted)
	}
}

func TestALateEventDoesNotBringATemplatesLabelBack(t *testing.T) {
	w := newWorld(t, "")
	opened := w.OpenIssue("eve", "Add offline mode", "", "oversized")
	labelled := w.Label(opened.Number, "eve", "oversized")
	w.size(opened).gives(nil)
	j := w.job(labelled, w.runOn(labelled))
	j.env["ANTHROPIC_BASE_URL"] = "http://127.0.0.1:1" // this event asks nothing, and goes by its own list of labels
	j.step("size", vars{"size_model": "claude-haiku-4-5", "anthropic_api_key": "dummy"}).gives(nil)
	if labels := w.Issue(opened.Number).Labels; len(labels) > 0 {
		t.Errorf("the labels are %q", labels)
	}
}
