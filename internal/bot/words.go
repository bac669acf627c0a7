package bot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/markdown"
	"github.com/scopefit/scopefit/internal/request"
)

// findAsk returns what the event asks for. A workflow starts once for a whole
// review, so there the ask may be in one of the review's inline comments.
func (v *visit) findAsk(ctx context.Context) (_ request.Ask, asked bool, err error) {
	ask, asked := request.Find(v.event, v.settings.Trigger)
	if asked || v.Host == Server || v.event.Name != event.ReviewSubmitted {
		return ask, asked, nil
	}
	inline, err := v.GitHub.InlineComments(ctx, v.event.Issue.Number)
	for _, comment := range inline {
		if !v.belongs(comment, v.event.Comment.ID, v.event.Comment.CreatedAt) {
			continue
		}
		e := v.event
		e.Name, e.Action, e.Comment = event.ReviewCommented, "created", &comment
		if ask, asked := request.Find(e, v.settings.Trigger); asked {
			v.event = e
			return ask, true, nil
		}
	}
	return ask, false, err
}

// belongs reports whether the sender wrote an inline comment for the review,
// and has not changed it since.
func (v *visit) belongs(inline event.Comment, reviewID int64, submitted time.Time) bool {
	const slack = 2 * time.Second // GitHub touches the comments as it submits their review
	return inline.ReviewID == reviewID && inline.Author.Is(v.event.Sender.Login) && !inline.UpdatedAt.After(submitted.Add(slack))
}

// complete adds the words of an ask that its event does not carry.
func (v *visit) complete(ctx context.Context, ask request.Ask) (_ request.Ask, err error) {
	switch comment := v.event.Comment; {
	case comment == nil:
	case comment.Kind != event.IssueComment:
		ask, err = v.wholeReview(ctx, ask, *comment)
	case v.Host != Server && ask.Source == request.ByCommand && ask.Verb == request.Run && ask.Text == "":
		ask.Text, err = v.lastAsk(ctx, *comment)
	}
	return ask, v.optional("the rest of the request", err)
}

// wholeReview joins a review's summary and its inline comments, which come as
// one event each, in any order.
func (v *visit) wholeReview(ctx context.Context, ask request.Ask, own event.Comment) (request.Ask, error) {
	number, reviewID, summary := v.event.Issue.Number, own.ID, ask.Text
	if own.Kind == event.InlineComment {
		reviewID, summary = own.ReviewID, ""
		reviews, err := v.GitHub.Reviews(ctx, number)
		if err != nil {
			return ask, err
		}
		for _, review := range reviews {
			if review.ID == reviewID && review.Author.Is(v.event.Sender.Login) {
				summary = review.Body
				// An inline comment bears the time at which it was drafted.
				ask.At.At = latest(ask.At.At, review.CreatedAt)
			}
		}
	}
	inline, err := v.GitHub.InlineComments(ctx, number)
	if err != nil {
		return ask, err
	}
	inline = slices.DeleteFunc(inline, func(c event.Comment) bool {
		return c.ID == own.ID && own.Kind == event.InlineComment || !v.belongs(c, reviewID, latest(ask.At.At, own.UpdatedAt))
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

// maxAsksRecalled bounds the checks of access that one command can cause.
const maxAsksRecalled = 10

// lastAsk stands in for the memory of a held request where there is no
// database: it finds the latest words by which a maintainer asked for a change.
func (v *visit) lastAsk(ctx context.Context, command event.Comment) (string, error) {
	comments, err := v.GitHub.Comments(ctx, v.event.Issue.Number)
	if err != nil {
		return "", err
	}
	checked := 0
	for _, comment := range slices.Backward(comments) {
		earlier := v.event
		earlier.Sender, earlier.Comment = comment.Author, &comment
		ask, asked := request.Find(earlier, v.settings.Trigger)
		if !asked || ask.Source != request.ByPhrase || comment.ID >= command.ID || comment.UpdatedAt.After(command.CreatedAt) {
			continue
		}
		if size := SizeEvent(earlier, v.settings.Config); size.Mode != agent.Implement && !size.Oversize {
			continue
		}
		if checked++; checked > maxAsksRecalled {
			break
		}
		if allowed, err := v.GitHub.CanWrite(ctx, comment.Author.Login); err != nil {
			return "", err
		} else if allowed {
			return ask.Text, nil
		}
	}
	return "", nil
}
