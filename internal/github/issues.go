package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/scopefit/scopefit/internal/event"
)

// MaxBodyChars is the most that GitHub accepts in a comment or an issue's body.
const MaxBodyChars = 65536

// Issue reads an issue, or the conversation side of a pull request.
func (r *Repository) Issue(ctx context.Context, number int) (event.Issue, error) {
	var issue event.WireIssue
	k := r.read(fmt.Sprintf("issues/%d", number), nil)
	k.reply = &issue
	reply, err := r.client.do(ctx, k)
	if err != nil {
		return event.Issue{}, err
	}
	// A renamed repository redirects to its own id. A transferred issue goes elsewhere, and may get the same number there.
	last := reply.Request
	left := last.Response != nil && r.repo.ID != 0 && !strings.Contains(last.URL.Path, fmt.Sprintf("/repositories/%d/", r.repo.ID))
	if left || issue.Number != number {
		return event.Issue{}, &Error{Op: k.String(), Status: http.StatusMovedPermanently, Message: "the issue was transferred"}
	}
	return issue.Slim(), nil
}

// IssuesBy lists the issues and pull requests, open or closed, that an account created and that have changed since a time.
func (r *Repository) IssuesBy(ctx context.Context, login string, since time.Time) ([]event.Issue, error) {
	query := url.Values{"creator": {login}, "state": {"all"}, "direction": {"asc"}}
	if !since.IsZero() {
		query.Set("since", since.UTC().Format(time.RFC3339))
	}
	return list(ctx, r.client, r.read("issues", query), event.WireIssue.Slim)
}

// OpenIssues lists the open issues, oldest first, without the pull requests.
func (r *Repository) OpenIssues(ctx context.Context) ([]event.Issue, error) {
	query := url.Values{"state": {"open"}, "direction": {"asc"}}
	return stream(ctx, r.client, r.read("issues", query), func(issues []event.Issue, w event.WireIssue) []event.Issue {
		if w.PullRequest != nil {
			return issues
		}
		return append(issues, w.Slim())
	})
}

// CreateIssue opens an issue.
func (r *Repository) CreateIssue(ctx context.Context, title, body string) (event.Issue, error) {
	var issue event.WireIssue
	err := r.write(ctx, creates, http.MethodPost, "issues", gogithub.IssueRequest{Title: &title, Body: &body}, &issue)
	return issue.Slim(), err
}

// EditIssue replaces an issue's body.
func (r *Repository) EditIssue(ctx context.Context, number int, body string) error {
	return r.write(ctx, sets, http.MethodPatch, fmt.Sprintf("issues/%d", number), gogithub.IssueRequest{Body: &body}, nil)
}

// CloseIssue closes an issue as completed.
func (r *Repository) CloseIssue(ctx context.Context, number int) error {
	body := gogithub.IssueRequest{State: new("closed"), StateReason: new("completed")}
	return r.write(ctx, sets, http.MethodPatch, fmt.Sprintf("issues/%d", number), body, nil)
}

// Comments lists the conversation of an issue or pull request, oldest first.
func (r *Repository) Comments(ctx context.Context, number int) ([]event.Comment, error) {
	return r.comments(ctx, fmt.Sprintf("issues/%d/comments", number), event.IssueComment)
}

// CreateComment adds a comment to an issue or pull request.
func (r *Repository) CreateComment(ctx context.Context, number int, body string) (event.Comment, error) {
	var comment event.WireComment
	err := r.write(ctx, creates, http.MethodPost, fmt.Sprintf("issues/%d/comments", number), gogithub.IssueComment{Body: &body}, &comment)
	return comment.Slim(event.IssueComment), err
}

// EditComment replaces a comment's text. It gives [ErrNotFound] if somebody has deleted the comment.
func (r *Repository) EditComment(ctx context.Context, id int64, body string) error {
	return r.write(ctx, sets, http.MethodPatch, fmt.Sprintf("issues/comments/%d", id), gogithub.IssueComment{Body: &body}, nil)
}

// React puts eyes on a comment. They go on the issue or pull request itself
// when there is no comment, or when the comment is a review, which the API cannot react to.
func (r *Repository) React(ctx context.Context, number int, comment *event.Comment) error {
	subject := fmt.Sprintf("issues/%d", number)
	switch {
	case comment == nil:
	case comment.Kind == event.IssueComment:
		subject = fmt.Sprintf("issues/comments/%d", comment.ID)
	case comment.Kind == event.InlineComment:
		subject = fmt.Sprintf("pulls/comments/%d", comment.ID)
	}
	return r.write(ctx, sets, http.MethodPost, subject+"/reactions", gogithub.Reaction{Content: new("eyes")}, nil)
}

// EnsureLabel creates a label, with a colour in hex, unless the repository has one of that name.
func (r *Repository) EnsureLabel(ctx context.Context, name, colour, description string) error {
	path := "labels/" + segment(name)
	if err := r.get(ctx, path, nil); !errors.Is(err, ErrNotFound) {
		return err
	}
	err := r.write(ctx, sets, http.MethodPost, "labels", gogithub.Label{Name: &name, Color: &colour, Description: &description}, nil)
	if errors.Is(err, ErrInvalid) && r.get(ctx, path, nil) == nil {
		return nil // somebody else was quicker
	}
	return err
}

// AddLabel puts a label on an issue.
func (r *Repository) AddLabel(ctx context.Context, number int, name string) error {
	return r.write(ctx, sets, http.MethodPost, fmt.Sprintf("issues/%d/labels", number), map[string][]string{"labels": {name}}, nil)
}

// RemoveLabel takes a label off an issue, if it is there.
func (r *Repository) RemoveLabel(ctx context.Context, number int, name string) error {
	err := r.write(ctx, sets, http.MethodDelete, fmt.Sprintf("issues/%d/labels/%s", number, segment(name)), nil, nil)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// LabelChanges lists who added and removed an issue's labels, oldest first.
func (r *Repository) LabelChanges(ctx context.Context, number int) ([]event.LabelChange, error) {
	type entry struct {
		Event string                `json:"event"`
		Actor event.User            `json:"actor"`
		Label struct{ Name string } `json:"label"`
		At    time.Time             `json:"created_at"`
	}
	var changes []event.LabelChange
	err := eachPage(ctx, r.client, r.read(fmt.Sprintf("issues/%d/events", number), nil), func(page []entry) bool {
		for _, e := range page {
			if e.Event == "labeled" || e.Event == "unlabeled" {
				changes = append(changes, event.LabelChange{Label: e.Label.Name, Added: e.Event == "labeled", Actor: e.Actor, At: e.At})
			}
		}
		return true
	})
	return changes, err
}
