package bot

import (
	"context"
	"errors"
	"slices"

	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

// ParentsOf lists the parents, in this repository, of some issues. Where GitHub shows none, it goes by an
// issue's text. Anybody can write that, so it says only where to look for a plan.
func ParentsOf(ctx context.Context, gh *github.Repository, issues ...int) (parents []int, err error) {
	for _, number := range issues {
		parent, err := gh.Parent(ctx, number)
		if errors.Is(err, github.ErrNotFound) {
			var issue event.Issue
			issue, err = gh.Issue(ctx, number)
			parent.Number = slice.ReadLink(issue.Body).Parent
		}
		if err != nil && !errors.Is(err, github.ErrNotFound) {
			return parents, err
		}
		if parent.Number > 0 && parent.Elsewhere == "" && !slices.Contains(parents, parent.Number) {
			parents = append(parents, parent.Number)
		}
	}
	return parents, nil
}

// ParentsWaitingFor lists the parents whose plans may go on, now that an issue or a spec's pull request is closed.
func ParentsWaitingFor(ctx context.Context, gh *github.Repository, closed event.Issue) ([]int, error) {
	var blocked []event.Issue
	var err error
	if closed.IsPull {
		blocked, err = slice.OfPull(ctx, gh, closed)
	} else {
		blocked, err = gh.Blocked(ctx, closed.Number)
	}
	if err != nil && !errors.Is(err, github.ErrNotFound) {
		return nil, err
	}
	var issues []int
	if !closed.IsPull {
		issues = append(issues, closed.Number)
	}
	for _, issue := range blocked {
		if !issue.Closed && issue.Elsewhere == "" {
			issues = append(issues, issue.Number)
		}
	}
	return ParentsOf(ctx, gh, issues...)
}
