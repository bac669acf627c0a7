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
func (v *visit) answer(ctx context.Context) error {
	ask, asked, err := v.findAsk(ctx)
	if !asked {
		return err
	}
	v.outcome.Trigger = ask.Trigger
	if v.thread.Has(ask.Key) {
		v.explain("this request was already taken")
		return v.settle(ctx, false)
	}
	if ask.Verb == request.VerbStop {
		return v.stop(ctx, ask)
	}
	if allowed, err := v.senderMayAsk(ctx); !allowed {
		return err
	}
	target, err := v.findTarget(ctx)
	switch {
	case err != nil:
		return err
	case target.missing && v.settings.missing:
		v.explain(NotSetUp)
		return nil
	case ask.Verb == request.VerbSize && v.settings.broken == nil:
		return v.reportSize(ctx, ask)
	}
	return v.admit(ctx, ask, target)
}

func (v *visit) senderMayAsk(ctx context.Context) (bool, error) {
	allowed, err := v.asks.CanWrite(ctx, v.event.Sender.Login)
	if err != nil {
		return false, fmt.Errorf("checking the sender's access: %w", err)
	}
	if !allowed {
		v.explain(NoWriteAccess)
	}
	return allowed, nil
}

// reportSize answers "/scopefit size".
func (v *visit) reportSize(ctx context.Context, ask request.Ask) error {
	d, err := v.limit(ctx, v.event.Issue, ask.Text, ask.Given)
	if err != nil {
		return err
	}
	size := v.withProposal(summarise(d), v.event.Issue)
	size.MaxTurns = d.Limits.MaxTurns
	v.outcome.Size = size
	if v.dryRun("size") {
		return nil
	}
	v.explain("asked for the size only")
	if ask.At.Before(v.thread.Notes.MeasuredAt) {
		return nil
	}
	v.thread.Notes.Measured, v.thread.Notes.MeasuredAt = size, ask.At
	if err := v.saveNotes(ctx); err != nil {
		return err
	}
	v.react(ctx)
	return v.publish(ctx, true)
}

const dryRunMessage = "Dry run: nothing written"

// dryRun reports whether the work must end here, and logs what was decided.
func (v *visit) dryRun(decision string) bool {
	if v.settings.DryRun {
		size := v.outcome.Size
		v.Log.Info(dryRunMessage, "decision", decision, "mode", size.Mode, "max_turns", size.MaxTurns, "oversize", size.Oversize)
		v.explain("dry run: " + decision)
	}
	return v.settings.DryRun
}

// react is a courtesy, and not worth handling the event again for.
func (v *visit) react(ctx context.Context) {
	if err := v.asks.React(ctx, v.event.Issue.Number, v.event.Comment); err != nil {
		v.Log.Warn("Could not react to the request", "error", err)
	}
}
