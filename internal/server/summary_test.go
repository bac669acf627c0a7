package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestTheOperatorCanTurnOnSummariesByAModel(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"content": [{"type": "text", "text": "Saving fails on a full disk."}], "usage": {"input_tokens": 4321, "output_tokens": 7}}`)
	}))
	t.Cleanup(model.Close)
	s := newScene(t, "SCOPEFIT_SUMMARY_MODEL=small", "ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL="+model.URL).start()
	issue := s.repo.OpenIssue("bob", "Crash on save", strings.Repeat("It crashed again today while I was saving.\n\n", 3000))
	s.deliver(s.repo.Comment(issue.Number, "alice", "@claude fix this"))
	s.await("a run", func() bool { return len(s.repo.Runs()) == 1 })
	if task := s.repo.Runs()[0].Inputs["task"]; !strings.Contains(task, "Saving fails on a full disk.") {
		t.Errorf("the task lacks the summary:\n%.2000s", task)
	}
	s.await("the usage in the log", func() bool { return strings.Contains(s.server.Log(), `"input_tokens":4321`) })
}
