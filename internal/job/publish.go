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
	"github.com/scopefit/scopefit/internal/report"
)

// maxCreates bounds the tries at something whose creation keeps failing.
const maxCreates = 3

// Pulls opens pull requests.
type Pulls interface {
	OpenPulls(ctx context.Context, owner, branch string) ([]event.Pull, error)
	CreatePull(ctx context.Context, pull github.NewPull) (event.Pull, error)
}

// Comments answers on an issue or pull request.
type Comments interface {
	Self(ctx context.Context) (event.User, error)
	Comments(ctx context.Context, number int) ([]event.Comment, error)
	CreateComment(ctx context.Context, number int, body string) (event.Comment, error)
}

// Propose gives saved work its pull request: the one that its branch has, else
// a new draft. Where none can be opened, it gives a link to do so by hand, and
// an error only if that is not simply forbidden.
func (c Courier) Propose(ctx context.Context, gh Pulls, w Work, saved report.Saved, phrase string) (report.Saved, error) {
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

func (c Courier) openPull(ctx context.Context, gh Pulls, draft github.NewPull) (pull event.Pull, err error) {
	for range maxCreates {
		open, listErr := gh.OpenPulls(ctx, c.Request.Ref.Repo.Owner, draft.Head)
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

// Reply posts a delivery as a new comment, unless it is there already.
func Reply(ctx context.Context, gh Comments, d report.Delivery) error {
	self, err := gh.Self(ctx)
	if err != nil {
		return err
	}
	ref := d.Request.Ref
	posted := func(comment event.Comment) bool {
		return comment.Author.Is(self.Login) && strings.HasPrefix(comment.Body, d.Marker())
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
