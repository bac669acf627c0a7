package server_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/modeltest"
)

func TestAModelsOpinionOutlastsARestartAndYieldsToAPerson(t *testing.T) {
	api := modeltest.New(t, modeltest.Reply{Text: "90\nIt needs work on three platforms."})
	s := newScene(t)
	for name, value := range api.Env() {
		s.env = append(s.env, name+"="+value)
	}
	s.repo.SetFile(config.Path, "oversize: {action: hold}")
	opened := s.repo.OpenIssue("eve", "Add a tray icon", "")
	s.start().deliver(opened)
	s.settle()
	n := opened.Number
	if !slices.Contains(s.repo.Issue(n).Labels, "oversized") {
		t.Fatalf("the issue has no label:\n%s", s.server.Log())
	}
	s.server.Stop()
	s.start()

	ask := func(runs int, want string) {
		t.Helper()
		s.deliver(s.repo.Comment(n, "alice", "@claude implement this"))
		s.settle()
		status := strings.Join(statusComments(s.repo.Issue(n)), "\n")
		t.Log(status)
		if got := len(s.repo.Runs()); got != runs || !strings.Contains(status, want) {
			t.Errorf("%d runs, want %d and %q in:\n%s", got, runs, want, status)
		}
	}
	ask(0, "three platforms")
	s.deliver(s.repo.Unlabel(n, "alice", "oversized"))
	s.settle()
	if !strings.Contains(s.status(), "alice removed the label") {
		t.Errorf("the status does not follow the label:\n%s", s.status())
	}
	ask(1, "alice removed the label")
	if asked := len(api.Heard()); asked != 1 {
		t.Errorf("the model was asked %d times, want 1", asked)
	}
}
