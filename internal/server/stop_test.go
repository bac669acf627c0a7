package server_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

const (
	cancelRun = "actions/cancel-workflow-run"
	getRun    = "actions/get-workflow-run"
)

// running has a run started on issue 1.
func (s *scene) running() githubtest.Run {
	s.Helper()
	s.deliver(ask(s.repo))
	s.awaitStatus("[started]")
	return s.repo.Runs()[0]
}

func (s *scene) stop() { s.deliver(s.repo.Comment(1, "alice", "/scopefit stop")) }

func (s *scene) awaitCancelled() {
	s.Helper()
	s.await("the run to be cancelled", func() bool { return s.repo.Runs()[0].Conclusion == "cancelled" })
}

func (s *scene) status() string {
	return strings.Join(statusComments(s.repo.Issue(1)), "\n")
}

func (s *scene) awaitStatus(words string) {
	s.Helper()
	s.await("the status to say "+words, func() bool { return strings.Contains(s.status(), words) })
}

func (s *scene) calls(operation string) int {
	return len(slices.DeleteFunc(s.gh.Calls(), func(c githubtest.Call) bool { return c.Operation != operation }))
}

func TestStopWaitsForNothing(t *testing.T) {
	t.Parallel()
	for name, obstruct := range map[string]func(*scene){
		"a comment that cannot be written": func(s *scene) {
			s.gh.Fail(githubtest.Fault{Operation: "issues/update-comment"})
			s.deliver(s.repo.Comment(1, "alice", "/scopefit size"), s.repo.Comment(1, "alice", "@claude why?"))
		},
		"a config that cannot be read": func(s *scene) { s.gh.Fail(githubtest.Fault{Path: "/contents/"}) },
		"a dry run":                    func(s *scene) { s.repo.SetFile(config.Path, "dry_run: true") },
		"a worker that hangs on the issue": func(s *scene) {
			hanging := make(chan struct{})
			s.interruptAt(dispatch, func() { close(hanging); <-s.Context().Done() })
			s.deliver(s.repo.Comment(1, "alice", "@claude why?"))
			<-hanging
		},
		"an outsider's stop that keeps failing": func(s *scene) {
			s.gh.Fail(githubtest.Fault{Path: "/collaborators/stranger/"})
			s.deliver(s.repo.Comment(1, "stranger", "/scopefit stop"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t).start()
			s.running()
			obstruct(s)
			s.stop()
			s.awaitCancelled()
		})
	}
}

func TestStopByTheRepositorysOwnPhraseWaitsForNothing(t *testing.T) {
	s := newScene(t).start()
	s.running()
	s.repo.SetFile(config.Path, "trigger: {phrase: '@agent'}")
	s.gh.Fail(githubtest.Fault{Operation: "issues/update-comment"})
	s.deliver(s.repo.Comment(1, "alice", "/scopefit size"), s.repo.Comment(1, "alice", "@agent why?"))
	s.deliver(s.repo.Comment(1, "alice", "@Agent, please stop"))
	s.awaitCancelled()
}

func TestWordsToAPersonStopNothingThoughTheConfigCannotBeRead(t *testing.T) {
	s := newScene(t).start()
	s.running()
	heal := s.gh.Fail(githubtest.Fault{Path: "/git/trees/"})
	s.deliver(s.repo.Comment(1, "alice", "@bob stop"))
	s.await("a retry", func() bool { return s.server.Metric(`scopefit_work_total{state="retrying"}`) > 0 })
	heal()
	if s.settle(); s.calls(cancelRun) > 0 {
		t.Error("the run was cancelled")
	}
}

func TestStopPassesAFailingSpecCheck(t *testing.T) {
	s := newScene(t).start()
	s.repo.OpenPull(githubtest.NewPull{Author: "bob", Files: githubtest.Files{"a.go": "a\n"}})
	s.deliver(s.repo.Comment(1, "alice", "@claude review this"))
	s.awaitStatus("[started]")
	s.gh.Fail(githubtest.Fault{Operation: "pulls/list-files"})
	s.deliver(s.repo.Push(1, "bob", githubtest.Files{"specs/a/spec.md": "# A\n"}), s.repo.Comment(1, "alice", "@claude stop"))
	s.awaitCancelled()
}

func TestStopPassesThePacer(t *testing.T) {
	s := newScene(t, "SCOPEFIT_WRITES_PER_MINUTE=5").start()
	s.running()
	for range 30 {
		s.deliver(s.repo.OpenIssue("stranger", "Epic: rewrite the whole platform", epic))
	}
	s.await("the pacer to be empty", func() bool { return s.server.Metric(`scopefit_work_total{state="waiting"}`) > 0 })
	s.stop()
	s.awaitCancelled()
}

func TestStopIsTriedUntilTheRunHasEnded(t *testing.T) {
	t.Parallel()
	for name, status := range map[string]int{"not queued yet": http.StatusConflict, "accepted in vain": http.StatusAccepted, "refused": http.StatusForbidden} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t).start()
			s.running()
			heal := s.gh.Fail(githubtest.Fault{Operation: cancelRun, Status: status})
			s.stop()
			s.awaitStatus("[stopping]")
			if status == http.StatusForbidden {
				s.awaitStatus("`Actions: write`")
			}
			heal()
			s.awaitCancelled()
			s.awaitStatus("[stopped by alice]")
		})
	}
}

func TestARunThatIgnoresTheCancelIsForced(t *testing.T) {
	s := newScene(t, "SCOPEFIT_DISPATCH_WAIT=1s").start()
	s.repo.IgnoreCancels(s.running().ID)
	s.stop()
	s.awaitCancelled()
	s.awaitStatus("[stopped by alice]")
}

func TestARunThatEndsByItselfIsNotCalledStopped(t *testing.T) {
	s := newScene(t).start()
	run := s.running()
	s.repo.IgnoreCancels(run.ID)
	s.stop()
	s.await("the cancel", func() bool { return s.calls(cancelRun) > 0 })
	s.deliver(s.repo.CompleteRun(run.ID, "failure"))
	s.awaitStatus("[failed]")
}

func TestStopEndsARerunWhoseEventWasLost(t *testing.T) {
	s := newScene(t).start()
	run := s.running()
	s.deliver(s.repo.CompleteRun(run.ID, "failure"))
	s.awaitStatus("[failed]")
	s.repo.Rerun(run.ID)
	s.stop()
	s.awaitCancelled()
}

func TestStopByAMention(t *testing.T) {
	s := newScene(t).start()
	s.running()
	s.repo.SetFile(config.Path, "trigger: {phrase: '@agent'}")
	s.deliver(s.repo.Comment(1, "alice", "@claude stop"))
	if s.settle(); s.calls(cancelRun) > 0 {
		t.Fatal("words meant for another bot stopped the run")
	}
	s.deliver(s.repo.Comment(1, "alice", "@agent stop"))
	s.awaitStatus("[stopped by alice]")
}
