package bot

import (
	"context"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
)

// SizeEvent decides an event's request, or else its issue, from the payload
// alone. It serves a caller that needs numbers when [Bot.Handle] sized nothing.
func SizeEvent(e event.Event, cfg config.Config) request.Request {
	ask, _ := request.Find(e, cfg.Trigger)
	w := policy.WorkOf(e.Issue, ask.Text, e.Sender, cfg)
	w.Event, w.Action = e.Name, e.Action
	d := policy.Decide(w, ask.Given, cfg)
	return request.Request{Limits: d.Limits, Given: ask.Given, Size: summarise(d)}
}

// decideLimits decides a run's limits with all that the repository knows.
func (h *handler) decideLimits(ctx context.Context, issue event.Issue, words string, given agent.Limits) (policy.Decision, error) {
	w, err := h.gatherWork(ctx, issue, words, given)
	if err != nil {
		return policy.Decision{}, err
	}
	d, err := h.sources().Decide(ctx, &w, given, h.settings.Config)
	if err != nil {
		return d, err
	}
	d.Size.Log(h.Log)
	return h.withWord(ctx, issue, words, d)
}

// sizeToShow sizes the event's issue for the status comment, where no run is asked for.
func (h *handler) sizeToShow(ctx context.Context, words string, given agent.Limits) (request.Size, error) {
	d, err := h.decideLimits(ctx, h.event.Issue, words, given)
	if err != nil {
		return request.Size{}, err
	}
	size := h.withProposal(summarise(d), h.event.Issue, d.Spec)
	size.MaxTurns = d.Limits.MaxTurns
	return size, nil
}

// gatherWork adds to a request what the rules look at, and the past runs.
func (h *handler) gatherWork(ctx context.Context, issue event.Issue, words string, given agent.Limits) (policy.Work, error) {
	w := policy.WorkOf(issue, words, h.event.Sender, h.settings.Config)
	w.Workflow, w.Model = h.Workflow, h.Model
	w, err := h.withRuleFacts(ctx, w, given)
	if err != nil || h.settings.Profile == config.Classic {
		return w, err
	}
	w.Ledger, err = h.ledger()
	return w, h.optional("the ledger", err)
}

// sources are the repository and the model. A file that cannot ever be read is done without.
func (h *handler) sources() Sources {
	return Sources{Spec: h.namedSpec, Opinion: h.opinion, Paths: func() ([]string, error) {
		paths, err := h.paths()
		return paths, h.optional("the list of files", err)
	}}
}

func summarise(d policy.Decision) request.Size {
	return request.Size{
		Mode: d.Size.Mode, MaxTurns: d.Size.MaxTurns, Oversize: d.Size.Oversize, Overruled: d.Overruled,
		Complexity: d.Size.Complexity, Reasons: d.Reasons,
	}
}
