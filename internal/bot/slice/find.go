package slice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

// A Finder lists the issues that scopefit has made.
type Finder interface {
	Self(ctx context.Context) (event.User, error)
	IssuesBy(ctx context.Context, login string, since time.Time) ([]event.Issue, error)
}

// Children lists an issue's sub-issues: those that GitHub shows, and then those that [CreateIssues] could not attach.
// One that a person has detached is not among them, unless GitHub refused to attach a part of the same split.
func Children(ctx context.Context, gh GitHub, parent event.Issue) ([]event.Issue, error) {
	children, err := gh.SubIssues(ctx, parent.Number)
	if errors.Is(err, github.ErrNotFound) { // this GitHub has no sub-issues
		ours, err := ourIssues(ctx, gh, parent.CreatedAt)
		return childrenAmong(ours, parent.Number), err
	} else if err != nil {
		return nil, err
	}
	listed, err := listedSplits(ctx, gh, parent.Number)
	if err != nil || len(listed) == 0 {
		return children, err
	}
	ours, err := ourIssues(ctx, gh, parent.CreatedAt)
	for _, child := range childrenAmong(ours, parent.Number) {
		if m, _ := readMarker(child.Body); slices.Contains(listed, m.plan) && !includes(children, child) {
			children = append(children, child)
		}
	}
	return children, err
}

// listedSplits gives the fingerprints of an issue's splits that we listed in a comment, because they could not be attached.
func listedSplits(ctx context.Context, gh GitHub, parent int) (plans []string, _ error) {
	self, err := gh.Self(ctx)
	if err != nil {
		return nil, err
	}
	comments, err := gh.Comments(ctx, parent)
	for _, c := range comments {
		var plan string
		ours := c.Author.Is(self.Login) || c.Author.Is(github.ActionsLogin)
		if _, err := fmt.Sscanf(c.Body, listMarkerFormat, &plan); err == nil && ours {
			plans = append(plans, plan)
		}
	}
	return plans, err
}

// CountOpen counts the open sub-issues that earlier splits of an issue made.
func CountOpen(ctx context.Context, gh Finder, parent event.Issue) (int, error) {
	ours, err := ourIssues(ctx, gh, parent.CreatedAt)
	return len(slices.DeleteFunc(childrenAmong(ours, parent.Number), func(i event.Issue) bool { return i.Closed })), err
}

// OfPull lists the sub-issues that hold the chunks of a pull request's specs, less those that were dropped.
func OfPull(ctx context.Context, gh Finder, pull event.Issue) ([]event.Issue, error) {
	ours, err := ourIssues(ctx, gh, pull.CreatedAt)
	return slices.DeleteFunc(ours, func(i event.Issue) bool { return i.Dropped || ReadLink(i.Body).Pull != pull.Number }), err
}

// ourIssues lists our issues, oldest first; anybody can copy a marker, so no others count.
// Those of a breakdown are made by the run's workflow, even where a server made the request.
func ourIssues(ctx context.Context, gh Finder, since time.Time) (ours []event.Issue, _ error) {
	self, err := gh.Self(ctx)
	if err != nil {
		return nil, err
	}
	for _, login := range slices.Compact([]string{self.Login, github.ActionsLogin}) {
		issues, err := gh.IssuesBy(ctx, login, since)
		// A server without Actions may not know that account.
		if err != nil && (login == self.Login || !errors.Is(err, github.ErrInvalid)) {
			return nil, fmt.Errorf("looking for earlier sub-issues: %w", err)
		}
		ours = append(ours, issues...)
	}
	slices.SortFunc(ours, func(a, b event.Issue) int { return a.Number - b.Number })
	ours = slices.CompactFunc(ours, func(a, b event.Issue) bool { return a.Number == b.Number })
	return slices.DeleteFunc(ours, func(i event.Issue) bool { return i.IsPull }), nil
}

func childrenAmong(issues []event.Issue, parent int) []event.Issue {
	return slices.DeleteFunc(slices.Clone(issues), func(i event.Issue) bool {
		m, found := readMarker(i.Body)
		return !found || m.parent != parent
	})
}
