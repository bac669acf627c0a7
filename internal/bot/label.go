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
func (v *visit) label(ctx context.Context) (string, error) {
	e, cfg := v.event, v.settings.Config
	isEventLabel := func(label string) bool { return strings.EqualFold(label, e.Label) }
	switch {
	case v.settings.broken != nil:
		return v.skipForConfig(), nil
	case e.Action == "labeled" && isEventLabel(cfg.Oversize.Label):
		return string(request.LabelTheirs), v.noteTheirLabel(ctx)
	case e.Action == "assigned", e.Action == "labeled" && !slices.ContainsFunc(cfg.Oversize.ExemptLabels, isEventLabel):
		return "", nil
	case e.Issue.UpdatedAt.Before(v.thread.Notes.SizedAt):
		return "older than an edit already applied", nil
	}

	// The label is about the issue as its author wrote it, whoever touched it.
	d, err := v.measure(policy.WorkOf(e.Issue, "", e.Issue.Author, cfg), agent.Limits{})
	v.outcome.Size = summarise(d)
	if err != nil || !cfg.Oversize.Labels() {
		return "", err
	}
	move, err := v.chooseLabelMove(ctx, d.Size.Oversize)
	if err != nil {
		return "", err
	}
	if cfg.DryRun {
		v.Log.Info(dryRunMessage, "label", move)
		return "dry run: " + string(move), nil
	}
	if err := v.moveLabel(ctx, move); err != nil {
		return "", fmt.Errorf("labelling %s: %w", e.Ref(), err)
	}
	v.thread.Notes.SizedAt = e.Issue.UpdatedAt
	return string(move), v.saveNotes(ctx)
}

func (v *visit) chooseLabelMove(ctx context.Context, oversize bool) (_ request.LabelMove, err error) {
	facts := request.LabelFacts{
		Name: v.settings.Oversize.Label, Oversize: oversize, Present: v.event.Issue.HasLabel(v.settings.Oversize.Label),
		Notes: v.thread.Notes, Remembers: v.Host == Server,
	}
	if !oversize && !facts.Present && !facts.Notes.Labelled {
		return request.LabelIsRight, nil // most issues: no call needed
	}
	if facts.Self, err = v.labels.Self(ctx); err != nil {
		return "", err
	}
	facts.History, err = v.labels.LabelChanges(ctx, v.event.Issue.Number)
	return request.DecideLabel(facts), v.optional("the label history", err)
}

func (v *visit) moveLabel(ctx context.Context, move request.LabelMove) (err error) {
	name, number, notes := v.settings.Oversize.Label, v.event.Issue.Number, &v.thread.Notes
	switch move {
	case request.AddLabel:
		if err := v.optional("the label's colour", v.labels.EnsureLabel(ctx, name, labelColour, labelDescription)); err != nil {
			return err
		}
		err = v.labels.AddLabel(ctx, number, name)
	case request.RemoveLabel:
		err = v.labels.RemoveLabel(ctx, number, name)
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
func (v *visit) noteTheirLabel(ctx context.Context) error {
	self, err := v.labels.Self(ctx)
	if err != nil || v.event.Sender.Is(self.Login) || v.settings.DryRun {
		return err
	}
	v.thread.Notes.LabelTheirs = true
	return v.saveNotes(ctx)
}
