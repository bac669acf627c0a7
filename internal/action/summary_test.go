package action_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestAModelSummarisesOnlyATaskThatIsSent(t *testing.T) {
	var calls atomic.Int32
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		fmt.Fprint(w, `{"content": [{"type": "text", "text": "Saving fails on a full disk."}]}`)
	}))
	t.Cleanup(model.Close)
	settings := vars{"SCOPEFIT_SUMMARY_MODEL": "small", "ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": model.URL}

	w := newWorld(t, "")
	w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
	w.SetFile("editor/save.go", "package editor\n")
	issue := w.OpenIssue("bob", "Crash on save", strings.Repeat("It crashed again today while I was saving.\n\n", 3000))
	hook := w.Comment(issue.Number, "alice", "@claude fix this")

	sizer := w.job(hook, w.runOn(hook))
	maps.Copy(sizer.env, settings)
	if sizer.step("size", nil).gives(vars{"should_run": "true"}); calls.Load() != 0 {
		t.Error("a summary was paid for, although claude-code-action writes the prompt")
	}

	dispatcher := w.job(hook, githubtest.Run{})
	maps.Copy(dispatcher.env, settings)
	dispatcher.step("dispatch", nil).gives(stays)
	started := w.Runs()
	holds(t, started[len(started)-1].Inputs["task"], "Saving fails on a full disk.", "editor/save.go")
}
