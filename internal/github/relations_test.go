package github_test

import (
	"testing"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestBlockersAndParents(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{})
	first := must(client.CreateIssue(t.Context(), "Store it", ""))
	second := must(client.CreateIssue(t.Context(), "Show it", ""))
	_, err := client.Parent(t.Context(), first.Number)
	wantErr(t, err, github.ErrNotFound)
	repo.SetSubIssues(1, second.Number, first.Number)
	equal(t, must(client.Parent(t.Context(), first.Number)), must(client.Issue(t.Context(), 1)))

	wantErr(t, client.AddBlocker(t.Context(), second.Number, first), nil)
	wantErr(t, client.AddBlocker(t.Context(), second.Number, first), github.ErrInvalid)
	equal(t, must(client.SubIssues(t.Context(), 1))[0].Blockers, 1)

	dropped := repo.DropIssue(first.Number, "alice").Event().Issue
	equal(t, dropped.Dropped, true)
	equal(t, must(client.Blockers(t.Context(), second.Number)), []event.Issue{dropped})

	wantErr(t, client.CloseIssue(t.Context(), second.Number), nil)
	done := must(client.Issue(t.Context(), second.Number))
	equal(t, done.Closed && !done.Dropped, true)
}

func TestAnOlderServerLacksRelations(t *testing.T) {
	_, _, client := start(t, githubtest.Options{GHES: true})
	other := must(client.CreateIssue(t.Context(), "Store it", ""))
	wantErr(t, client.AddBlocker(t.Context(), 1, other), github.ErrNotFound)
	_, err := client.Blockers(t.Context(), 1)
	wantErr(t, err, github.ErrNotFound)
	_, err = client.Parent(t.Context(), 1)
	wantErr(t, err, github.ErrNotFound)
}
