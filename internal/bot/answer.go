package bot

import (
	"context"
	"fmt"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
)

// admitter is what taking a request needs of GitHub.
type admitter interface {
	CanWrite(ctx context.Context, login string) (bool, error)
	Issue(ctx context.Context, number int) (event.Issue, error)
	Pull(ctx context.Context, number int) (event.Pull, error)
	HeadAt(ctx context.Context, pull event.Pull, at time.Time) (string, error)
	// React puts eyes on the comment, or on the issue if comment is nil or a review.
	React(ctx context.Context, number int, comment *event.Comment) error
}

// The reasons for refusing an ask before it becomes a request. The server stores them, and finds refusals by them.
const (
	NoWriteAccess = "the sender has no write access"
	NotSetUp      = "the repository has no config and no workflow to dispatch"
)

// answer does what the event's sender asked for, if they may ask.
func (h *handler) answer(ctx context.Context) error {
	ask, asked, err := h.findAsk(ctx)
	if !asked {
		h.explainBrokenConfig()
		return err
	}
	h.outcome.Trigger = ask.Trigger
	if h.thread.Has(ask.Key) {
		h.explain("this request was already taken")
		return h.updateAndComment(ctx, false)
	}
	if ask.Verb == request.VerbStop {
		return h.stop(ctx, ask)
	}
	if allowed, err := h.senderMayAsk(ctx); !allowed {
		return err
	}
	target, err := h.Starter.target(ctx, h)
	switch {
	case err != nil:
		return err
	case target.missing && h.settings.Missing:
		h.explain(NotSetUp)
		return nil
	case ask.Verb == request.VerbHelp, ask.Verb == request.VerbStatus:
		return h.reply(ctx, ask)
	case ask.Verb == request.VerbSize && h.settings.Broken == nil:
		return h.reportSize(ctx, ask)
	case ask.Verb == request.VerbRunAll:
		return h.admitPlan(ctx, ask, target)
	}
	return h.admit(ctx, ask, target)
}

func (h *handler) senderMayAsk(ctx context.Context) (bool, error) {
	allowed, err := h.canWrite(ctx, h.event.Sender.Login)
	if err != nil {
		return false, fmt.Errorf("checking the sender's access: %w", err)
	}
	if !allowed {
		h.explain(NoWriteAccess)
	}
	return allowed, nil
}

// reportSize answers "/scopefit size".
func (h *handler) reportSize(ctx context.Context, ask request.Ask) error {
	size, err := h.sizeToShow(ctx, ask.Text, ask.Given)
	if err != nil {
		return err
	}
	h.outcome.Size = size
	if h.dryRun("size") {
		return nil
	}
	h.explain("asked for the size only")
	if ask.At.Before(h.thread.Notes.MeasuredAt) {
		return nil
	}
	h.thread.Notes.Measured = size
	h.thread.Notes.MeasuredAt = ask.At
	if err := h.saveNotes(ctx); err != nil {
		return err
	}
	h.react(ctx)
	return h.writeStatus(ctx, true)
}

const dryRunMessage = "Dry run: nothing written"

// dryRun reports whether the work must end here, and logs what was decided.
func (h *handler) dryRun(decision string) bool {
	if h.settings.DryRun {
		size := h.outcome.Size
		h.Log.Info(dryRunMessage, "decision", decision, "mode", size.Mode, "max_turns", size.MaxTurns, "oversize", size.Oversize)
		h.explain("dry run: " + decision)
	}
	return h.settings.DryRun
}

// react is a courtesy, and not worth handling the event again for.
func (h *handler) react(ctx context.Context) {
	if err := h.GitHub.React(ctx, h.event.Issue.Number, h.event.Comment); err != nil {
		h.Log.Warn("Could not react to the request", "error", err)
	}
}
