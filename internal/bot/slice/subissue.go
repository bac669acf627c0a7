package slice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// GitHub is what splitting needs of a repository.
type GitHub interface {
	Self(ctx context.Context) (event.User, error)
	IssuesBy(ctx context.Context, login string, since time.Time) ([]event.Issue, error)
	CreateIssue(ctx context.Context, title, body string) (event.Issue, error)
	SubIssues(ctx context.Context, parent int) ([]event.Issue, error)
	AddSubIssue(ctx context.Context, parent int, child event.Issue) error
	Comments(ctx context.Context, number int) ([]event.Comment, error)
	CreateComment(ctx context.Context, number int, body string) (event.Comment, error)
}

// CreateIssues makes a sub-issue for each slice that has none, and returns them in order. It keeps no state:
// each child carries a marker that names its parent and its place, so a second call, after a crash or a
// repeated command, finds what the first one made and adds the rest.
//
// If the parent was split before it was edited, and some of those children are still open, they are
// returned and nothing is made: closing them is how people ask for a fresh split.
func CreateIssues(ctx context.Context, gh GitHub, parent event.Issue, proposal []Slice, cfg config.Config) ([]event.Issue, error) {
	self, err := gh.Self(ctx)
	if err != nil {
		return nil, err
	}
	// Anybody can copy a marker, so only our own issues count.
	ours, err := gh.IssuesBy(ctx, self.Login, parent.CreatedAt)
	if err != nil {
		return nil, fmt.Errorf("looking for earlier sub-issues: %w", err)
	}
	plan := fingerprint(proposal)
	children := make([]event.Issue, len(proposal))
	var earlier []event.Issue
	for _, issue := range ours {
		switch m, found := readMarker(issue.Body); {
		case !found || m.parent != parent.Number:
		case m.plan == plan && m.part <= len(children):
			children[m.part-1] = issue
		case !issue.Closed:
			earlier = append(earlier, issue)
		}
	}
	if len(earlier) > 0 {
		return earlier, nil
	}

	for i, s := range proposal {
		if children[i].Number != 0 {
			continue
		}
		body := childBody(marker{parent.Number, plan, i + 1}, parent.Title, s, children, cfg.Trigger.Phrase)
		if children[i], err = gh.CreateIssue(ctx, markdown.Inert(s.Title, cfg.Trigger.Phrase), body); err != nil {
			return nil, fmt.Errorf("creating sub-issue %d of %d: %w", i+1, len(proposal), err)
		}
	}

	err = attach(ctx, gh, parent.Number, children)
	if errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrInvalid) || errors.Is(err, github.ErrForbidden) {
		err = listInComment(ctx, gh, self, parent.Number, plan, children)
	}
	if err != nil {
		return nil, fmt.Errorf("linking the sub-issues: %w", err)
	}
	return children, nil
}

func attach(ctx context.Context, gh GitHub, parent int, children []event.Issue) error {
	attached, err := gh.SubIssues(ctx, parent)
	if err != nil {
		return err
	}
	for _, child := range children {
		if slices.ContainsFunc(attached, func(issue event.Issue) bool { return issue.ID == child.ID }) {
			continue
		}
		if err := gh.AddSubIssue(ctx, parent, child); err != nil {
			return err
		}
	}
	return nil
}

// listInComment stands in for sub-issues where GitHub has none or refuses more. GitHub ticks each box as its issue closes.
func listInComment(ctx context.Context, gh GitHub, self event.User, parent int, plan string, children []event.Issue) error {
	comments, err := gh.Comments(ctx, parent)
	if err != nil {
		return err
	}
	head := fmt.Sprintf("<!-- scopefit:slices %s -->", plan)
	if slices.ContainsFunc(comments, func(c event.Comment) bool { return c.Author.Is(self.Login) && strings.HasPrefix(c.Body, head) }) {
		return nil
	}
	lines := []string{head, "This issue is split into:", ""}
	for _, child := range children {
		lines = append(lines, fmt.Sprintf("- [ ] #%d", child.Number))
	}
	_, err = gh.CreateComment(ctx, parent, strings.Join(lines, "\n"))
	return err
}
