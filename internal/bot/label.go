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
	LabelReader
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
	bearsOnSize := isEventLabel(cfg.Oversize.Label) || slices.ContainsFunc(cfg.Oversize.ExemptLabels, isEventLabel)
	switch {
	case h.settings.Broken != nil, e.Action == "assigned", e.Action == "labeled" && !bearsOnSize:
		return "", nil
	case e.Issue.UpdatedAt.Before(h.thread.Notes.SizedAt):
		return "older than an edit already applied", nil
	}

	sources := h.sources()
	if !cfg.Oversize.Labels() && h.Memory.Durable() { // the Action gives the size as an output, but a server shows nobody
		sources.Opinion = nil
	}
	d, err := h.measureIssue(ctx, sources)
	if err != nil {
		return "", err
	}
	d.Size.Log(h.Log)
	h.outcome.Size = summarise(d)
	if !cfg.Oversize.Labels() {
		return "", nil
	}
	move := request.LabelIsRight
	// The event may be older than our last change, so only a small issue without a label needs no call.
	if d.Size.Oversize || e.Issue.HasLabel(cfg.Oversize.Label) || h.thread.Notes.Labelled {
		if d, move, err = h.judgeLabel(ctx, e.Issue, d); err != nil {
			return "", err
		}
		h.outcome.Size = summarise(d)
	}
	if move == request.AddLabel && h.isAboutOversizeLabel() {
		move = request.LabelIsRight // a template's label, which the event of the opening has taken off since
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

// measureIssue sizes the issue as its author wrote it, whoever touched it. That is what the label is about.
func (h *handler) measureIssue(ctx context.Context, sources Sources) (policy.Decision, error) {
	issue, cfg := h.event.Issue, h.settings.Config
	w := policy.WorkOf(issue, "", issue.Author, cfg)
	return sources.Decide(ctx, &w, agent.Limits{}, cfg)
}

func (h *handler) moveLabel(ctx context.Context, move request.LabelMove) (err error) {
	name, number, notes := h.settings.Oversize.Label, h.event.Issue.Number, &h.thread.Notes
	switch move {
	case request.AddLabel:
		if !h.labelExists {
			err := h.GitHub.EnsureLabel(ctx, name, labelColour, labelDescription)
			if err := h.optional("the label's colour", err); err != nil {
				return err
			}
			h.labelExists = true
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
