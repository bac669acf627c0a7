package job

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

// maxCreates bounds the tries at something whose creation keeps failing.
const maxCreates = 3

// propose gives saved work its pull request: the one that its branch has, else
// a new draft. Where none can be opened, it gives a link to do so by hand, and
// an error only if that is not simply forbidden.
func (c workingCopy) propose(ctx context.Context, gh *github.Repository, w Work, saved Saved, phrase string) (Saved, error) {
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
	title, body := proposal(c.Request, w, phrase)
	pull, err := c.openPull(ctx, gh, github.NewPull{Title: title, Body: body, Head: saved.Branch, Base: repo.DefaultBranch, Draft: true})
	saved.PullURL = pull.URL
	if err != nil {
		saved.CompareURL = compareURL(repo, repo.DefaultBranch, saved.Branch)
	}
	if errors.Is(err, github.ErrForbidden) {
		return saved, nil
	}
	return saved, err
}

func (c workingCopy) openPull(ctx context.Context, gh *github.Repository, draft github.NewPull) (pull event.Pull, err error) {
	for range maxCreates {
		open, listErr := gh.PullsFrom(ctx, c.Request.Ref.Repo.Owner, draft.Head, "open")
		if listErr != nil {
			return pull, listErr
		}
		if len(open) > 0 {
			return open[0], nil
		}
		pull, err = gh.CreatePull(ctx, draft)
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

// reply posts a delivery as a new comment, unless it is there already.
func reply(ctx context.Context, gh *github.Repository, d Delivery) error {
	self, err := gh.Self(ctx)
	if err != nil {
		return err
	}
	ref := d.Request.Ref
	posted := func(comment event.Comment) bool {
		return comment.Author.Is(self.Login) && strings.HasPrefix(comment.Body, d.marker())
	}
	for range maxCreates {
		// An answer that is posted twice is better than a paid one that is lost.
		if comments, _ := gh.Comments(ctx, ref.Number); slices.ContainsFunc(comments, posted) {
			return nil
		}
		if _, err = gh.CreateComment(ctx, ref.Number, d.Markdown()); err == nil {
			return nil
		}
		if _, retryable := github.Retryable(err); !retryable {
			break
		}
	}
	return fmt.Errorf("commenting on %s: %w", ref, err)
}
