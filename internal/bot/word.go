package bot

import (
	"context"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
)

// A LabelReader tells who set an issue's labels, and whether their word counts.
type LabelReader interface {
	LabelChanges(ctx context.Context, number int) ([]event.LabelChange, error)
	CanWrite(ctx context.Context, login string) (bool, error)
}

// WithWord lets a person's word overrule the decision on an issue, for a caller that never moves the label.
// ask is the words of the comment that asked, if one did. With an error, the decision is unchanged.
func WithWord(
	ctx context.Context, gh LabelReader, issue event.Issue, ask string, d policy.Decision, cfg config.Config,
) (_ policy.Decision, err error) {
	if !mayBeOverruled(issue, ask, d, cfg) {
		return d, nil
	}
	facts := request.LabelFacts{Name: cfg.Oversize.Label, Issue: issue}
	if facts.History, err = gh.LabelChanges(ctx, issue.Number); err != nil {
		return d, err
	}
	d, _, err = weighWord(ctx, gh.CanWrite, facts.State(), d)
	return d, err
}

// withWord is [WithWord] for a handler, which knows its own changes to the label.
func (h *handler) withWord(ctx context.Context, issue event.Issue, ask string, d policy.Decision) (policy.Decision, error) {
	if !mayBeOverruled(issue, ask, d, h.settings.Config) {
		return d, nil
	}
	d, _, err := h.judgeLabel(ctx, issue, d)
	return d, err
}

// showWord makes the status comment agree with the oversize label that a person has just added or removed.
// It starts and releases nothing. A job remembers too little to write the comment again, so only a server does this.
func (h *handler) showWord(ctx context.Context) error {
	if !h.isAboutOversizeLabel() || !h.Memory.Durable() || h.settings.Broken != nil || h.settings.DryRun {
		return nil
	}
	issue := h.event.Issue
	labelled := issue.HasLabel(h.settings.Oversize.Label)
	shown := h.thread.LatestSize()
	if shown.Mode == "" || shown.Oversize == labelled || issue.UpdatedAt.Before(h.thread.Notes.MeasuredAt.At) {
		return nil
	}
	size, err := h.sizeToShow(ctx, "", agent.Limits{})
	if err != nil || size.Oversize != labelled { // their word does not count
		return err
	}
	h.explain("the size now follows the label")
	h.outcome.Size = size
	h.thread.Notes.Measured = size
	h.thread.Notes.MeasuredAt = h.thread.MomentOf(issue.UpdatedAt)
	// The notes are stored last, so that a failure to write the comment is tried again.
	if err := h.writeStatus(ctx, len(h.thread.Requests) == 0); err != nil {
		return err
	}
	return h.saveNotes(ctx)
}

// isAboutOversizeLabel reports whether the event is the adding or removing of that label.
func (h *handler) isAboutOversizeLabel() bool {
	return h.settings.Oversize.Labels() && strings.EqualFold(h.event.Label, h.settings.Oversize.Label)
}

// mayBeOverruled spares the calls where the label agrees with the decision, as it does on most issues.
// A question about an oversized issue is not itself oversized.
func mayBeOverruled(issue event.Issue, ask string, d policy.Decision, cfg config.Config) bool {
	question := ask != "" && d.Size.Mode == agent.Ask && !d.Size.Oversize
	return cfg.Oversize.Labels() && issue.Number > 0 && !issue.IsPull && !question &&
		issue.HasLabel(cfg.Oversize.Label) != d.Size.Oversize
}

// judgeLabel reads the label's history, and returns the decision as a person's word leaves it, with the move that follows.
func (h *handler) judgeLabel(
	ctx context.Context, issue event.Issue, d policy.Decision,
) (_ policy.Decision, _ request.LabelMove, err error) {
	facts := request.LabelFacts{Name: h.settings.Oversize.Label, Issue: issue, Notes: h.thread.Notes}
	if facts.Self, err = h.GitHub.Self(ctx); err != nil {
		return d, "", err
	}
	if h.labelHistory == nil {
		history, err := h.GitHub.LabelChanges(ctx, issue.Number)
		if err := h.optional("the label history", err); err != nil {
			return d, "", err
		}
		h.labelHistory = &history
	}
	facts.History = *h.labelHistory
	d, move, err := weighWord(ctx, h.canWrite, facts.State(), d)
	return d, move, h.optional("the access of whoever set the label", err)
}

// weighWord gives the last word on a size to a person with write access. Anyone else's change to the
// label decides nothing, though we do not undo it. A label from an outsider's template is ours to move.
func weighWord(
	ctx context.Context, canWrite func(context.Context, string) (bool, error), label request.LabelState, d policy.Decision,
) (policy.Decision, request.LabelMove, error) {
	move := label.Move(d.Size.Oversize)
	if move == request.RemoveLabel && d.Size.Unsure() {
		return d, request.LabelIsRight, nil // The rules miss much that a model catches, so its outage takes no label off.
	}
	if move != request.LabelTheirs || label.By.Login == "" || label.By.IsBot() {
		return d, move, nil
	}
	switch counts, err := canWrite(ctx, label.By.Login); {
	case err != nil:
		return d, move, err
	case counts:
		return d.Overrule(label.By.Login), move, nil
	case label.AtOpening:
		return d, request.RemoveLabel, nil
	}
	return d, move, nil
}

// canWrite asks GitHub once for each person.
func (h *handler) canWrite(ctx context.Context, login string) (bool, error) {
	if allowed, known := h.writers[login]; known {
		return allowed, nil
	}
	allowed, err := h.GitHub.CanWrite(ctx, login)
	if err == nil {
		h.writers[login] = allowed
	}
	return allowed, err
}
