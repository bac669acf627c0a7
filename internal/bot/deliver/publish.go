package deliver

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/report"
)

// maxCreates bounds the tries at something whose creation keeps failing.
const maxCreates = 3

// Propose gives saved work its pull request: the one that its branch has, else
// a new draft. Where none can be opened, it gives a link to do so by hand, and
// an error only if that is not simply forbidden.
func (c Courier) Propose(ctx context.Context, w Work, saved report.Saved, phrase string) (report.Saved, error) {
	repo := c.Request.Ref.Repo
	switch {
	case saved.Branch == "":
		return saved, nil
	case saved.InsteadOf != "":
		base := repo.DefaultBranch
		if tip, _ := c.Checkout.Tip(ctx, saved.InsteadOf); tip != "" {
			base = saved.InsteadOf
		}
		saved.CompareURL = compareURL(repo, base, saved.Branch)
		return saved, nil
	case w.onOpenPull():
		saved.PullURL = w.Pull.URL
		return saved, nil
	}
	title, body := report.Proposal(c.Request, w.Title, w.Pull == nil, phrase)
	pull, err := c.openPull(ctx, github.NewPull{Title: title, Body: body, Head: saved.Branch, Base: repo.DefaultBranch, Draft: true})
	if saved.PullURL = pull.URL; err != nil {
		saved.CompareURL = compareURL(repo, repo.DefaultBranch, saved.Branch)
	}
	if errors.Is(err, github.ErrForbidden) {
		return saved, nil
	}
	return saved, err
}

func (c Courier) openPull(ctx context.Context, draft github.NewPull) (pull event.Pull, err error) {
	for range maxCreates {
		open, listErr := c.GitHub.OpenPulls(ctx, c.Request.Ref.Repo.Owner, draft.Head)
		if listErr != nil {
			return pull, listErr
		}
		if len(open) > 0 {
			return open[0], nil
		}
		pull, err = c.GitHub.CreatePull(ctx, draft)
		if errors.Is(err, github.ErrInvalid) {
			draft.Draft = false // some plans have no drafts
		} else if _, retryable := github.Retryable(err); !retryable {
			break
		}
	}
	return pull, err
}

func compareURL(repo event.Repo, base, head string) string {
	return repo.URL + (&url.URL{Path: "/compare/" + base + "..." + head}).EscapedPath() + "?expand=1"
}

// Reply posts a delivery as a new comment, unless it is there already.
func (c Courier) Reply(ctx context.Context, d report.Delivery) error {
	self, err := c.GitHub.Self(ctx)
	if err != nil {
		return err
	}
	ref := c.Request.Ref
	posted := func(comment event.Comment) bool {
		return comment.Author.Is(self.Login) && strings.HasPrefix(comment.Body, d.Marker())
	}
	for range maxCreates {
		// An answer that is posted twice is better than a paid one that is lost.
		if comments, _ := c.GitHub.Comments(ctx, ref.Number); slices.ContainsFunc(comments, posted) {
			return nil
		}
		if _, err = c.GitHub.CreateComment(ctx, ref.Number, d.Markdown()); err == nil {
			return nil
		}
		if _, retryable := github.Retryable(err); !retryable {
			break
		}
	}
	return fmt.Errorf("commenting on %s: %w", ref, err)
}
