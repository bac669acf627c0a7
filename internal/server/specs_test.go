package server_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestPullRequestEndsWithTheVerdictOfItsLastPush(t *testing.T) {
	const path = "docs/specs/billing.md"
	large := strings.Repeat("## Part\n\nTake a request, check it, store the result, and tell the caller.\n\n", 800)
	s := newScene(t).start()
	comments := func() []githubtest.Comment { return s.repo.Issue(1).CommentsBy(githubtest.AppLogin) }

	opened := s.repo.OpenPull(githubtest.NewPull{Author: "bob", Title: "Billing", Files: githubtest.Files{path: large}})
	s.deliver(opened)
	s.await("a check run", func() bool { return len(s.repo.CheckRuns()) == 1 })
	if got := comments(); len(got) != 1 || !strings.Contains(got[0].Body, "Scope check: RED") {
		t.Fatalf("comments: %+v", got)
	}

	older := s.repo.Push(1, "bob", githubtest.Files{path: large + large})
	newer := s.repo.Push(1, "bob", githubtest.Files{path: "# Billing\n\nShow the total.\n"})
	s.deliver(newer)
	s.deliver(older)
	s.settle() // whether both are checked or one replaces the other
	if got := comments(); len(got) != 1 || got[0].Edits != 1 || !strings.Contains(got[0].Body, "Scope check: GREEN") {
		t.Errorf("comments: %+v", got)
	}
	var conclusions []string
	for _, run := range s.repo.CheckRuns() {
		conclusions = append(conclusions, run.Conclusion)
	}
	if !slices.Equal(conclusions, []string{"neutral", "neutral"}) {
		t.Errorf("check runs: %q", conclusions)
	}
}
