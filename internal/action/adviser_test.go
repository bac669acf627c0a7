package action_test

import (
	"maps"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/modeltest"
)

func TestSizeAsksTheModelOfItsInputs(t *testing.T) {
	w := newWorld(t, "")
	api := modeltest.New(t, modeltest.Reply{Text: "90\nIt needs work on three platforms."})
	size := func(hook githubtest.Hook, model, key string) done {
		j := w.job(hook, w.runOn(hook))
		j.env["ANTHROPIC_BASE_URL"] = api.Env()["ANTHROPIC_BASE_URL"]
		return j.step("size", vars{"size_model": model, "anthropic_api_key": key})
	}
	open := func() githubtest.Hook { return w.OpenIssue("stranger", "Add a tray icon", "") }

	size(open(), "", "dummy").has(vars{"oversize": "false"})
	holds(t, size(open(), modeltest.Model, "").has(vars{"oversize": "false"}).log, "ANTHROPIC_API_KEY")
	opened := open()
	holds(t, size(opened, modeltest.Model, "dummy").has(vars{"oversize": "true", "should_run": "false"}).summary, "three platforms", "0.0006")
	// An outsider's edit costs nothing, and leaves the label where it is.
	size(w.EditIssue(opened.Number, "stranger", "Add a tray icon", "Please."), modeltest.Model, "dummy").has(vars{"oversize": "true"})
	if got := len(api.Heard()); got != 1 {
		t.Errorf("the model was asked %d times, want once", got)
	}
}

func TestRunTakesUpARequestAsTheModelSizedIt(t *testing.T) {
	for _, c := range []struct{ title, reply, mode string }{
		{"Port the entire codebase to Rust", "5", "implement"},
		{"Add a tray icon", "90", "plan"}, // the breakdown is tried again
	} {
		t.Run(c.title, func(t *testing.T) {
			w := newWorld(t, "oversize: {action: split}")
			api := modeltest.New(t, modeltest.Reply{Text: c.reply})
			size := func(hook githubtest.Hook, run githubtest.Run) done {
				j := w.job(hook, run)
				maps.Copy(j.env, api.Env())
				return j.step("size", nil)
			}
			opened := w.OpenIssue("alice", c.title, "")
			size(opened, w.runOn(opened))
			w.endRuns("success")

			asked := w.Comment(opened.Number, "alice", "@claude implement this")
			run := w.runOn(asked, paidFor...)
			size(asked, run).has(vars{"should_run": "true", "mode": c.mode})
			w.CompleteRun(run.ID, "failure")

			again := w.Comment(opened.Number, "alice", "/scopefit run")
			size(again, w.runOn(again)).has(vars{"should_run": "true", "mode": c.mode})
		})
	}
}
