package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/status"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

// commenter is what the status comment needs of GitHub.
type commenter interface {
	Self(ctx context.Context) (event.User, error)
	Comments(ctx context.Context, number int) ([]event.Comment, error)
	CreateComment(ctx context.Context, number int, body string) (event.Comment, error)
	EditComment(ctx context.Context, id int64, body string) error
}

// Announce shows the end of a run that no server follows.
func (b *Bot) Announce(ctx context.Context, r request.Request) error {
	h, err := b.begin(ctx, event.Event{Repo: r.Ref.Repo, Issue: event.Issue{Number: r.Ref.Number}})
	if err != nil || h.dryRun("announce") {
		return err
	}
	h.remember(r)
	return h.writeStatus(ctx, false)
}

// writeStatus brings the status comment up to date, and notifies people of what needs them. It
// finds its earlier comments in the thread, so it is safe to repeat after any failure. With force,
// it writes a comment even where there is no request to show.
func (h *handler) writeStatus(ctx context.Context, force bool) error {
	requests := slices.DeleteFunc(slices.Clone(h.thread.Requests), func(r request.Request) bool {
		return r.State == request.HandledElsewhere || r.State == request.Released
	})
	if len(requests) == 0 && !force {
		return nil
	}
	self, err := h.GitHub.Self(ctx)
	if err != nil {
		return err
	}
	number := h.event.Issue.Number
	comments, err := h.GitHub.Comments(ctx, number)
	if errors.Is(err, github.ErrNotFound) {
		return nil // the issue has gone, so there is nobody to tell
	} else if err != nil {
		return fmt.Errorf("reading the comments of %s: %w", h.event.Ref(), err)
	}
	existing := slices.IndexFunc(comments, func(c event.Comment) bool {
		return c.Author.Is(self.Login) && strings.HasPrefix(c.Body, status.Marker)
	})

	size := h.thread.LatestSize()
	phrase := h.settings.Trigger.Phrase
	needed := force
	for _, r := range requests {
		if !r.AskedBack { // that gets its reply, and no more
			needed = needed || h.Starter.alwaysComments() || size.Oversize ||
				r.State == request.Split || !r.Reason.IsZero() || r.NeedsPerson()
		}
		if r.Announced || !r.NeedsPerson() {
			continue
		}
		// A new status comment notifies people by itself.
		if (existing >= 0 || r.AskedBack) && !notified(comments, self, r) {
			if _, err := h.GitHub.CreateComment(ctx, number, status.Notice(r, phrase)); err != nil {
				return fmt.Errorf("commenting on %s: %w", r.Ref, err)
			}
		}
		r.Announced = true
		if err := h.save(ctx, r); err != nil {
			return err
		}
	}

	requests = slices.DeleteFunc(requests, func(r request.Request) bool { return r.AskedBack })
	if len(requests) == 0 && !force {
		return nil
	}
	if err := h.putStatus(ctx, status.Comment(size, requests, phrase), comments, existing, needed); err != nil {
		return err
	}
	for _, r := range requests {
		if err := h.tellOfPauses(ctx, r, comments, self); err != nil {
			return err
		}
	}
	return nil
}

// tellOfPauses writes one comment for the pauses of a plan that people have not heard of.
func (h *handler) tellOfPauses(ctx context.Context, r request.Request, comments []event.Comment, self event.User) error {
	pauses := slices.DeleteFunc(status.Pauses(r), func(p status.Pause) bool {
		return slices.Contains(r.Plan.Told, p.ID) || slices.ContainsFunc(comments, func(c event.Comment) bool {
			return c.Author.Is(self.Login) && strings.Contains(c.Body, p.Marker())
		})
	})
	if len(pauses) == 0 {
		return nil
	}
	if _, err := h.GitHub.CreateComment(ctx, r.Ref.Number, status.PauseNotice(pauses, h.settings.Trigger.Phrase)); err != nil {
		return fmt.Errorf("commenting on %s: %w", r.Ref, err)
	}
	r.Plan = new(*r.Plan)
	for _, pause := range pauses {
		r.Plan.Told = append(r.Plan.Told, pause.ID)
	}
	return h.save(ctx, r)
}

// putStatus edits the status comment, which is at an index of the comments or at -1, or else writes it if it is needed.
func (h *handler) putStatus(ctx context.Context, body string, comments []event.Comment, existing int, needed bool) (err error) {
	if existing >= 0 {
		if strings.TrimSpace(comments[existing].Body) == strings.TrimSpace(body) {
			return nil
		}
		if err = h.GitHub.EditComment(ctx, comments[existing].ID, body); !errors.Is(err, github.ErrNotFound) {
			return err
		}
	}
	if needed {
		_, err = h.GitHub.CreateComment(ctx, h.event.Issue.Number, body)
	}
	return err
}

// reply answers "/scopefit help" or "/scopefit status" in a new comment, once.
func (h *handler) reply(ctx context.Context, ask request.Ask) error {
	if h.dryRun(string(ask.Verb)) {
		return nil
	}
	h.explain("asked for " + string(ask.Verb) + " only")
	body := status.Help(ask.Key, h.settings.Trigger.Phrase)
	if ask.Verb == request.VerbStatus {
		if h.Memory.Durable() || h.thread.RunsAll() { // the event of a run's end can be late
			if err := h.updateAndComment(ctx, false); err != nil {
				return err
			}
		}
		body = status.Progress(ask.Key, h.thread.Requests, h.settings.Trigger.Phrase)
	}
	comments, err := h.GitHub.Comments(ctx, h.event.Issue.Number)
	replied := slices.ContainsFunc(comments, func(c event.Comment) bool {
		return strings.HasPrefix(c.Body, status.ReplyMarker(ask.Key))
	})
	if err == nil && !replied {
		_, err = h.GitHub.CreateComment(ctx, h.event.Issue.Number, body)
	}
	return err
}

// notified reports whether the thread has our notice of the request's state, or the run's own answer.
func notified(comments []event.Comment, self event.User, r request.Request) bool {
	return slices.ContainsFunc(comments, func(c event.Comment) bool {
		ours := c.Author.Is(self.Login)
		return ours && strings.Contains(c.Body, status.NoticeMarker(r)) ||
			(ours || c.Author.IsBot()) && strings.Contains(c.Body, status.AnswerMarker(r.ID))
	})
}
