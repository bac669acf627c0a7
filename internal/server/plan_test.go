package server_test

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// The reconciler is too slow to help here, so each step must follow from its event.
func TestEventsCarryAPlanToItsEnd(t *testing.T) {
	s := newScene(t, "SCOPEFIT_RECONCILE_EVERY=1h").start()
	for _, title := range []string{"Billing", "Add the API", "Add the schema"} {
		s.repo.OpenIssue("alice", title, "Please do this.")
	}
	s.repo.SetSubIssues(1, 2, 3)
	s.repo.SetBlockers(2, 3)
	s.deliver(s.repo.Comment(1, "alice", "/scopefit run all"))
	for i, issue := range []int{3, 2} {
		s.await("the next run", func() bool { return len(s.repo.Runs()) > i && len(statusComments(s.repo.Issue(issue))) > 0 })
		s.deliver(s.repo.CompleteRun(s.repo.Runs()[i].ID, "success"), s.repo.CloseIssue(issue, "alice"))
	}
	s.await("the parent to be closed", func() bool { return s.repo.Issue(1).Closed })
	s.wantAnswered(s.repo, 2, 3)
}

func TestACycleOfBlockersInTextGetsOneNotice(t *testing.T) {
	s := newScene(t).start()
	s.repo.OpenIssue("alice", "Billing", "Please do this.")
	s.repo.OpenIssue("alice", "Add the API", "Blocked by #3.")
	s.repo.OpenIssue("alice", "Add the schema", "Blocked by #2.")
	s.repo.SetSubIssues(1, 2, 3)
	s.deliver(s.repo.Comment(1, "alice", "/scopefit run all"))
	s.await("the status comment and one notice", func() bool {
		comments := s.repo.Issue(1).CommentsBy(githubtest.AppLogin)
		return len(comments) == 2 && strings.Count(comments[1].Body, "#2 and #3 block one another") == 1
	})
}
