package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/report"
	"github.com/scopefit/scopefit/internal/text"
)

// commenter is what the status comment needs of GitHub.
type commenter interface {
	Self(ctx context.Context) (event.User, error)
	Comments(ctx context.Context, number int) ([]event.Comment, error)
	CreateComment(ctx context.Context, number int, body string) (event.Comment, error)
	EditComment(ctx context.Context, id int64, body string) error
}

// Announce shows the end of a run that no server follows. Like every status
// from a workflow, it starts a comment only where a person is needed.
func (b *Bot) Announce(ctx context.Context, r request.Request) error {
	h, err := b.beginOn(ctx, r.Ref)
	if err != nil || h.dryRun("announce") {
		return err
	}
	h.remember(r)
	return h.writeStatus(ctx, false)
}

// writeStatus writes the status comment from what is stored, and notifies people of
// what needs them. It finds its earlier comments in the thread, so it is safe to
// repeat after any failure.
func (h *handler) writeStatus(ctx context.Context, asked bool) error {
	status := report.Status{
		Size: h.thread.LatestSize(), Phrase: h.settings.Trigger.Phrase,
		Requests: slices.DeleteFunc(slices.Clone(h.thread.Requests), func(r request.Request) bool {
			return r.State == request.HandledElsewhere || r.State == request.Released
		}),
	}
	if len(status.Requests) == 0 && !asked {
		return nil
	}
	self, err := h.comments.Self(ctx)
	if err != nil {
		return err
	}
	comments, err := h.comments.Comments(ctx, h.event.Issue.Number)
	if errors.Is(err, github.ErrNotFound) {
		return nil // the issue has gone, so there is nobody to tell
	} else if err != nil {
		return fmt.Errorf("reading the comments of %s: %w", h.event.Ref(), err)
	}
	find := func(marker string, by func(event.User) bool) int {
		return slices.IndexFunc(comments, func(c event.Comment) bool { return by(c.Author) && strings.Contains(c.Body, marker) })
	}
	us := func(u event.User) bool { return u.Is(self.Login) }
	usOrAJob := func(u event.User) bool { return us(u) || u.IsBot() }
	existing := slices.IndexFunc(comments, func(c event.Comment) bool { return us(c.Author) && strings.HasPrefix(c.Body, report.StatusMarker) })

	needed := asked || h.Host != SizingJob || status.Size.Oversize
	for _, r := range status.Requests {
		needed = needed || r.State == request.Split || r.Reason != text.Problem{} || r.NeedsPerson()
		if r.Announced || !r.NeedsPerson() {
			continue
		}
		// A new status comment notifies people by itself, as does the run's own answer.
		if existing >= 0 && find(report.NoticeMarker(r), us) < 0 && find(report.AnswerMarker(r.ID), usOrAJob) < 0 {
			if _, err := h.comments.CreateComment(ctx, r.Ref.Number, report.Notice(r, status.Phrase)); err != nil {
				return fmt.Errorf("commenting on %s: %w", r.Ref, err)
			}
		}
		r.Announced = true
		if err := h.save(ctx, r); err != nil {
			return err
		}
	}

	body := status.Markdown()
	if existing >= 0 {
		if strings.TrimSpace(comments[existing].Body) == strings.TrimSpace(body) {
			return nil
		}
		if err = h.comments.EditComment(ctx, comments[existing].ID, body); !errors.Is(err, github.ErrNotFound) {
			return err
		}
	}
	if needed {
		_, err = h.comments.CreateComment(ctx, h.event.Issue.Number, body)
	}
	return err
}
