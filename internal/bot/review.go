package bot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// findAsk returns what the event asks for. Without a server, the first run that
// a review starts takes its key, so that run looks at all of the review.
func (h *handler) findAsk(ctx context.Context) (_ request.Ask, asked bool, err error) {
	ask, asked := request.Find(h.event, h.settings.Trigger)
	if asked || h.Memory.Durable() || !h.event.OnReview() {
		return ask, asked, nil
	}
	parts, err := h.reviewParts(ctx)
	for _, part := range parts {
		e := h.event
		e.Comment = &part
		e.Name, e.Action = event.ReviewCommented, "created"
		if part.Kind == event.Review {
			e.Name, e.Action = event.ReviewSubmitted, "submitted"
		}
		if ask, asked := request.Find(e, h.settings.Trigger); asked {
			h.event = e
			return ask, true, nil
		}
	}
	return ask, false, err
}

// reviewParts lists the summary of the event's review, and its inline comments.
func (h *handler) reviewParts(ctx context.Context) ([]event.Comment, error) {
	review := *h.event.Comment
	if review.Kind == event.InlineComment {
		reviews, err := h.GitHub.Reviews(ctx, h.event.Issue.Number)
		i := slices.IndexFunc(reviews, func(c event.Comment) bool { return c.ID == review.ReviewID && c.Author.Is(h.event.Sender.Login) })
		if i < 0 {
			return nil, err
		}
		review = asSubmitted(reviews[i])
	}
	inline, err := h.GitHub.InlineComments(ctx, h.event.Issue.Number)
	inline = slices.DeleteFunc(inline, func(c event.Comment) bool { return !h.isPartOfReview(c, review.ID, review.CreatedAt) })
	return append([]event.Comment{review}, inline...), err
}

// isPartOfReview reports whether the sender wrote an inline comment for the review,
// and has not changed it since.
func (h *handler) isPartOfReview(inline event.Comment, reviewID int64, submitted time.Time) bool {
	const slack = 2 * time.Second // GitHub touches the comments as it submits their review
	return inline.ReviewID == reviewID && inline.Author.Is(h.event.Sender.Login) && !inline.UpdatedAt.After(submitted.Add(slack))
}

// completeAsk adds the words of an ask that its event does not carry.
func (h *handler) completeAsk(ctx context.Context, ask request.Ask) (_ request.Ask, err error) {
	if h.event.OnReview() {
		ask, err = h.wholeReview(ctx, ask, *h.event.Comment)
		ask = ask.AsWholeReview(h.settings.Trigger.Phrase)
	}
	return ask, h.optional("the rest of the request", err)
}

// wholeReview joins a review's summary and its inline comments, which come as
// one event each, in any order.
func (h *handler) wholeReview(ctx context.Context, ask request.Ask, own event.Comment) (request.Ask, error) {
	number, reviewID, summary := h.event.Issue.Number, own.ID, ask.Text
	if own.Kind == event.InlineComment {
		reviewID, summary = own.ReviewID, ""
		reviews, err := h.GitHub.Reviews(ctx, number)
		if err != nil {
			return ask, err
		}
		for _, review := range reviews {
			if review.ID == reviewID && review.Author.Is(h.event.Sender.Login) {
				summary = asSubmitted(review).Body
				// An inline comment bears the time at which it was drafted.
				ask.At.At = latest(ask.At.At, review.CreatedAt)
			}
		}
	}
	inline, err := h.GitHub.InlineComments(ctx, number)
	if err != nil {
		return ask, err
	}
	inline = slices.DeleteFunc(inline, func(c event.Comment) bool {
		return c.ID == own.ID && own.Kind == event.InlineComment || !h.isPartOfReview(c, reviewID, latest(ask.At.At, own.UpdatedAt))
	})
	if own.Kind == event.InlineComment {
		own.Body = ask.Text // as it stood at the event
		inline = append(inline, own)
	}
	slices.SortFunc(inline, func(a, b event.Comment) int { return cmp.Compare(a.ID, b.ID) })
	parts := []string{summary}
	for _, c := range inline {
		parts = append(parts, fmt.Sprintf("%s:\n%s", markdown.Code(fmt.Sprintf("%s:%d", c.Path, c.Line)), c.Body))
	}
	ask.Text = strings.TrimSpace(strings.Join(parts, "\n\n"))
	return ask, nil
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
