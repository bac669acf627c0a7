package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

// Recheck returns an error if an admitted request may no longer start.
func (t Ticket) Recheck(ctx context.Context, gh *github.Repository, issue event.Issue) error {
	// A dispatch does not say how the issue stood, but whoever sent it had just looked.
	closedBefore := t.IssueState.Closed || t.Dispatched && issue.ClosedAt.Before(t.AdmittedAt.Truncate(time.Second))
	if issue.Closed && !closedBefore {
		return errors.New(request.ClosedSince.Cause)
	}
	if asker := (event.User{Login: t.Requester}); asker.IsBot() || asker.IsNobody() {
		return nil // the workflow takes no requester
	}
	switch allowed, err := gh.CanWrite(ctx, t.Requester); {
	case err != nil:
		return fmt.Errorf("checking the asker's access: %w", err)
	case !allowed:
		return errors.New(request.AccessLost.Cause)
	}
	return nil
}

// pin keeps from the agent the commits that someone else has added to a pull request since
// the ask. A run that only reads starts from what the asker saw; any other cannot push from there.
func (w *Work) pin(ctx context.Context, gh *github.Repository, t Ticket) error {
	if !w.onOpenPull() || t.HeadSHA == "" || t.HeadSHA == w.Start {
		return nil
	}
	since, err := gh.Compare(ctx, t.HeadSHA, w.Start)
	switch {
	case err != nil && !errors.Is(err, github.ErrNotFound):
		return fmt.Errorf("reading the commits made since the request: %w", err)
	case err == nil && since.Total == len(since.Commits) && !slices.ContainsFunc(since.Commits, t.foreign):
		return nil
	case t.Mode.ReadOnly() && t.Task+t.Standby != "": // tag mode would check the newest out
		w.Start = t.HeadSHA
		return nil
	}
	return errors.New("someone else has added commits to the pull request since the request was made; " +
		"look them over, then ask again")
}

// foreign reports whether a commit is neither the asker's nor an earlier run's. GitHub
// itself commits, as web-flow, what is changed on its pages.
func (t Ticket) foreign(c github.Commit) bool {
	known := []string{t.Requester, github.ActionsLogin, "claude[bot]"}
	return c.Author.IsNobody() || !slices.ContainsFunc(known, c.Author.Is) ||
		!slices.ContainsFunc(append(known, "web-flow"), c.Committer.Is)
}
