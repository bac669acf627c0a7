package bot

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/sizing"
)

// What people without write access can have a model asked.
const (
	outsiderIssuesPerDay      = 100 // in one repository
	outsiderQuestionsPerIssue = 3   // with a database; without one, only its opening
)

// opinion is the model's on the issue's text, from the notes if it was asked before.
func (h *handler) opinion(ctx context.Context, w policy.Work) (sizing.Opinion, error) {
	cfg := h.settings.Config
	if h.settings.Broken != nil || !h.Adviser.Wants(w.Request, cfg) {
		return sizing.Opinion{}, nil
	}
	notes := &h.thread.Notes
	question := sizing.Question(w.Request)
	version := h.Adviser.version(question)
	// A failure is kept only for this event, so that the next one tries again.
	if notes.OpinionOf == version && (notes.Opinion.Failure == "" || h.askedModel) {
		return notes.Opinion, nil
	}
	if w.Admitted != (agent.Limits{}) {
		return sizing.Opinion{}, nil // Only its limits are decided again, and no opinion moves those.
	}
	if instead, err := h.ration(ctx); err != nil || instead.Model != "" {
		return instead, err
	}

	h.askedModel = true
	notes.Opinion = h.Adviser.ask(ctx, question, cfg)
	notes.OpinionOf = version
	notes.Questions++
	h.Log.Info("Asked a model for the size", "model", notes.Opinion.Model, "rating", notes.Opinion.Rating,
		"cost_usd", notes.Opinion.CostUSD, "failure", notes.Opinion.Failure)
	return notes.Opinion, h.saveNotes(ctx)
}

// ration returns what takes the place of an opinion that the sender may not
// have us pay for, or else nothing. Only an issue's own events are sized for anyone.
func (h *handler) ration(ctx context.Context) (instead sizing.Opinion, err error) {
	e := h.event
	if e.Name != event.Issues {
		return instead, nil
	}
	model := h.Adviser.client.Model()
	if h.isAboutOversizeLabel() {
		return sizing.Opinion{Model: model, Withheld: true}, nil // Whoever moved it, no answer would move it back.
	}
	writer, err := h.canWrite(ctx, e.Sender.Login)
	if err := h.optional("the sender's access", err); err != nil || writer {
		return instead, err
	}
	if h.thread.Notes.Questions >= outsiderQuestionsPerIssue || !h.Memory.Durable() && e.Action != "opened" {
		return sizing.Opinion{Model: model, Withheld: true}, nil
	}
	calm, err := h.openedOnCalmDay(ctx, e.Issue)
	if !calm {
		instead = h.Adviser.flooded()
	}
	return instead, h.optional("an earlier issue", err)
}

// flooded takes the place of the opinion on an outsider's issue that is beyond its day's allowance.
func (a *Adviser) flooded() sizing.Opinion {
	why := fmt.Sprintf("more than %d issues may have been opened within a day", outsiderIssuesPerDay)
	return sizing.Opinion{Model: a.client.Model(), Failure: why}
}

// openedOnCalmDay reports whether the issue is within its day's allowance. Numbers
// rise by one, so the age of an earlier issue tells, and nothing needs to be stored.
func (h *handler) openedOnCalmDay(ctx context.Context, issue event.Issue) (bool, error) {
	const tries = 5 // A number may be a discussion's, or that of a deleted issue.
	for back := range tries {
		number := issue.Number - outsiderIssuesPerDay + back
		if number < 1 {
			return true, nil
		}
		earlier, err := h.GitHub.Issue(ctx, number)
		if err == nil {
			return issue.CreatedAt.Sub(earlier.CreatedAt) >= 24*time.Hour, nil
		}
		if !errors.Is(err, github.ErrNotFound) {
			return false, err
		}
	}
	return false, nil
}
