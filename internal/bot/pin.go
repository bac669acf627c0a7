package bot

import (
	"context"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

// pullAt reads a pull request with the head that it had at a time. A comment's
// event does not name the head, and may be handled long after it was sent.
func (h *handler) pullAt(ctx context.Context, number int, at time.Time) (event.Pull, error) {
	pull, err := h.GitHub.Pull(ctx, number)
	if err != nil || !pull.UpdatedAt.After(at) || pull.HeadRepo == "" {
		return pull, err
	}
	pull.HeadSHA, err = h.GitHub.HeadAt(ctx, pull, at)
	return pull, h.optional("the record of pushes", err)
}

// filesAsked lists a pull request's changes as they stood when the request was made.
func (h *handler) filesAsked(ctx context.Context, r request.Request) ([]github.ChangedFile, error) {
	files, err := h.GitHub.PullFiles(ctx, r.Ref.Number)
	if err != nil {
		return nil, err
	}
	// Reading the head after the files leaves no gap for a push.
	switch pull, err := h.GitHub.Pull(ctx, r.Ref.Number); {
	case err != nil:
		return nil, err
	case pull.HeadSHA != r.HeadSHA:
		then, err := h.GitHub.Compare(ctx, pull.BaseSHA, r.HeadSHA)
		return then.Files, err
	}
	return files, nil
}

// asSubmitted is a review as it was submitted: without its summary, if that has been changed since.
func asSubmitted(review event.Comment) event.Comment {
	if review.UpdatedAt.After(review.CreatedAt) {
		review.Body = ""
	}
	return review
}
