package bot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
)

// labeller is what keeping the label needs of GitHub.
type labeller interface {
	// Self is the account that we write as.
	Self(ctx context.Context) (event.User, error)
	LabelChanges(ctx context.Context, number int) ([]event.LabelChange, error)
	// EnsureLabel creates the label unless it exists.
	EnsureLabel(ctx context.Context, name, colour, description string) error
	AddLabel(ctx context.Context, number int, name string) error
	// RemoveLabel succeeds if the label is already gone.
	RemoveLabel(ctx context.Context, number int, name string) error
}

const (
	labelColour      = "d93f0b"
	labelDescription = "Probably too big for one run of a coding agent"
)

// label keeps the oversize label in step with the issue's text, and says what
// it did. It needs no access from the sender.
func (h *handler) label(ctx context.Context) (string, error) {
	e, cfg := h.event, h.settings.Config
	isEventLabel := func(label string) bool { return strings.EqualFold(label, e.Label) }
	switch {
	case h.settings.Broken != nil:
		return "", nil
	case e.Action == "labeled" && isEventLabel(cfg.Oversize.Label):
		return string(request.LabelTheirs), h.noteTheirLabel(ctx)
	case e.Action == "assigned", e.Action == "labeled" && !slices.ContainsFunc(cfg.Oversize.ExemptLabels, isEventLabel):
		return "", nil
	case e.Issue.UpdatedAt.Before(h.thread.Notes.SizedAt):
		return "older than an edit already applied", nil
	}

	// The label is about the issue as its author wrote it, whoever touched it.
	d, err := h.measure(policy.WorkOf(e.Issue, "", e.Issue.Author, cfg), agent.Limits{})
	h.outcome.Size = summarise(d)
	if err != nil || !cfg.Oversize.Labels() {
		return "", err
	}
	move, err := h.chooseLabelMove(ctx, d.Size.Oversize)
	if err != nil {
		return "", err
	}
	if cfg.DryRun {
		h.Log.Info(dryRunMessage, "label", move)
		return "dry run: " + string(move), nil
	}
	if err := h.moveLabel(ctx, move); err != nil {
		return "", fmt.Errorf("labelling %s: %w", e.Ref(), err)
	}
	h.thread.Notes.SizedAt = e.Issue.UpdatedAt
	return string(move), h.saveNotes(ctx)
}

func (h *handler) chooseLabelMove(ctx context.Context, oversize bool) (_ request.LabelMove, err error) {
	facts := request.LabelFacts{
		Name: h.settings.Oversize.Label, Oversize: oversize, Present: h.event.Issue.HasLabel(h.settings.Oversize.Label),
		Notes: h.thread.Notes, Remembers: h.Memory.Durable(),
	}
	if !oversize && !facts.Present && !facts.Notes.Labelled {
		return request.LabelIsRight, nil // most issues: no call needed
	}
	if facts.Self, err = h.GitHub.Self(ctx); err != nil {
		return "", err
	}
	facts.History, err = h.GitHub.LabelChanges(ctx, h.event.Issue.Number)
	return request.DecideLabel(facts), h.optional("the label history", err)
}

func (h *handler) moveLabel(ctx context.Context, move request.LabelMove) (err error) {
	name, number, notes := h.settings.Oversize.Label, h.event.Issue.Number, &h.thread.Notes
	switch move {
	case request.AddLabel:
		if err := h.optional("the label's colour", h.GitHub.EnsureLabel(ctx, name, labelColour, labelDescription)); err != nil {
			return err
		}
		err = h.GitHub.AddLabel(ctx, number, name)
	case request.RemoveLabel:
		err = h.GitHub.RemoveLabel(ctx, number, name)
	default:
		return nil
	}
	if err == nil {
		notes.Labelled = move == request.AddLabel
		notes.LabelWrites++
	}
	return err
}

// noteTheirLabel hands the label over to the person who has just added it.
func (h *handler) noteTheirLabel(ctx context.Context) error {
	self, err := h.GitHub.Self(ctx)
	if err != nil || h.event.Sender.Is(self.Login) || h.settings.DryRun {
		return err
	}
	h.thread.Notes.LabelTheirs = true
	return h.saveNotes(ctx)
}
