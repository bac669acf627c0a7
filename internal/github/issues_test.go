package github_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// start returns a fake with one repository and one issue, and the App's client of it.
func start(t *testing.T, options githubtest.Options) (*githubtest.Server, *githubtest.Repo, *github.Repository) {
	t.Helper()
	t.Parallel()
	gh := githubtest.New(t, options)
	repo := gh.Repo("acme/app")
	repo.OpenIssue("alice", "Crash on save", "It crashes.")
	return gh, repo, repo.Client()
}

// must unwraps a result that the test cannot go on without.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantErr(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestTheAPIAndWebhooksAgree(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{})
	issue := repo.OpenIssue("bob", "No body", "", "bug")
	equal(t, must(client.Issue(t.Context(), issue.Number)), issue.Event().Issue)
	equal(t, must(client.Describe(t.Context())), issue.Event().Repo)

	comment := repo.Comment(issue.Number, "bob", "Hello")
	equal(t, must(client.Comments(t.Context(), issue.Number)), []event.Comment{*comment.Event().Comment})

	pull := repo.OpenPull(githubtest.NewPull{Author: "bob", Fork: true, Files: githubtest.Files{"a.go": "package a\n"}})
	equal(t, must(client.Pull(t.Context(), pull.Number)), *pull.Event().Pull)
	equal(t, pull.Event().Pull.Fork, true)
	equal(t, repo.Comment(pull.Number, "bob", "On a pull").Event().Issue.IsPull, true)

	review := repo.Review(pull.Number, "alice", "", githubtest.Inline{Path: "a.go", Line: 1, Body: "Why?"})
	equal(t, must(client.Reviews(t.Context(), pull.Number)), []event.Comment{*review[0].Event().Comment})
	equal(t, must(client.InlineComments(t.Context(), pull.Number)), []event.Comment{*review[1].Event().Comment})
	equal(t, review[1].Event().Comment.ReviewID, review[0].ID)
}

func TestCommentsArePagedThrough(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{})
	for i := range 250 {
		repo.Comment(1, "bob", fmt.Sprint(i))
	}
	comments := must(client.Comments(t.Context(), 1))
	equal(t, len(comments), 250)
	equal(t, comments[249].Body, "249")
}

func TestCommentLife(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{})
	comment := must(client.CreateComment(t.Context(), 1, "<b>first</b>"))
	equal(t, comment.Author, must(client.Self(t.Context())))
	wantErr(t, client.EditComment(t.Context(), comment.ID, "second"), nil)
	equal(t, repo.Issue(1).CommentsBy(githubtest.AppLogin)[0].Body, "second")

	repo.DeleteComment(comment.ID)
	wantErr(t, client.EditComment(t.Context(), comment.ID, "third"), github.ErrNotFound)
	repo.DeleteIssue(1)
	_, err := client.CreateComment(t.Context(), 1, "fourth")
	wantErr(t, err, github.ErrNotFound)
}

func TestReactionsGoWhereTheyCan(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{})
	number := repo.OpenPull(githubtest.NewPull{Author: "bob"}).Number
	hooks := append(repo.Review(number, "alice", "Look", githubtest.Inline{Path: "a.go", Line: 1, Body: "Why?"}), repo.Comment(number, "bob", "Hi"))
	for _, hook := range hooks {
		wantErr(t, client.React(t.Context(), number, hook.Event().Comment), nil)
	}
	wantErr(t, client.React(t.Context(), number, nil), nil)
	equal(t, repo.Issue(number).Reactions, []string{"eyes"})
	equal(t, repo.CommentByID(hooks[1].ID).Reactions, []string{"eyes"})
	equal(t, repo.CommentByID(hooks[2].ID).Reactions, []string{"eyes"})
}

func TestLabelsOfAnyName(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{PageSize: 3})
	names := []string{"size/XL", "too big?", "100% #1", "größe 🐘"}
	for _, name := range names {
		for range 2 { // each step may be repeated
			wantErr(t, client.EnsureLabel(t.Context(), name, "d93f0b", "Too big"), nil)
			wantErr(t, client.AddLabel(t.Context(), 1, name), nil)
		}
		equal(t, repo.Issue(1).Labels, []string{name})
		equal(t, repo.LabelNamed(name), githubtest.Label{Name: name, Colour: "d93f0b", Description: "Too big"})
		for range 2 {
			wantErr(t, client.RemoveLabel(t.Context(), 1, name), nil)
		}
	}
	repo.Assign(1, "alice", "bob")
	repo.Label(1, "alice", "bug")
	changes := must(client.LabelChanges(t.Context(), 1))
	equal(t, len(changes), 2*len(names)+1)
	equal(t, changes[1], event.LabelChange{Label: "size/XL", Actor: event.User{Login: githubtest.AppLogin, Type: "Bot"}, At: changes[1].At})
	equal(t, changes[len(changes)-1].Actor.Login, "alice")
}

func TestEnsureLabelLosesARaceQuietly(t *testing.T) {
	gh, repo, client := start(t, githubtest.Options{})
	gh.OnCall(func(call githubtest.Call) {
		if call.Operation == "issues/get-label" {
			repo.Label(1, "alice", "oversized")
		}
	})
	wantErr(t, client.EnsureLabel(t.Context(), "oversized", "d93f0b", ""), nil)
	wantErr(t, client.EnsureLabel(t.Context(), "other", "#d93f0b", ""), github.ErrInvalid)
}

func TestCanWrite(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{})
	for _, role := range []string{"admin", "maintain", "write", "triage", "read"} {
		repo.Grant(role, role)
	}
	for _, login := range []string{"admin", "maintain", "write", "triage", "read", "stranger", "ghost", "dependabot[bot]", ".."} {
		want := slices.Contains([]string{"admin", "maintain", "write"}, login)
		if got := must(client.CanWrite(t.Context(), login)); got != want {
			t.Errorf("CanWrite(%q) = %t", login, got)
		}
	}
}

func TestSubIssues(t *testing.T) {
	_, _, client := start(t, githubtest.Options{})
	child := must(client.CreateIssue(t.Context(), "Part 1", "Do it."))
	wantErr(t, client.AddSubIssue(t.Context(), 1, child), nil)
	wantErr(t, client.AddSubIssue(t.Context(), 1, child), github.ErrInvalid)
	child.HasParent = true
	equal(t, must(client.SubIssues(t.Context(), 1)), []event.Issue{child})
	equal(t, must(client.IssuesBy(t.Context(), githubtest.AppLogin, time.Now().Add(-time.Hour))), []event.Issue{child})
}
