package bot

import (
	"cmp"
	"context"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github/cache"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/survey"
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
	d, err := h.measure(ctx, w, given)
	if err != nil {
		return d, err
	}
	return h.withWord(ctx, issue, words, d)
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

// measure decides without the ledger, which has no say in whether an issue is oversized.
func (h *handler) measure(ctx context.Context, w policy.Work, given agent.Limits) (_ policy.Decision, err error) {
	cfg := h.settings.Config
	if cfg.Profile != config.Classic && sizing.WantsFiles(w.Request) {
		paths, err := h.paths()
		if err := h.optional("the list of files", err); err != nil {
			return policy.Decision{}, err
		}
		w.Files = survey.SourcePaths(paths, cfg.Survey)
	}
	if w.Admitted == (agent.Limits{}) { // else only its limits are decided again, and no spec moves those
		asked := w
		asked.Mode = cmp.Or(given.Mode, w.Mode)
		if w.Spec, err = h.namedSpec(ctx, asked); err != nil {
			return policy.Decision{}, err
		}
	}
	if w.Opinion, err = h.opinion(ctx, w, given); err != nil {
		return policy.Decision{}, err
	}
	defer cache.LimitParsing(len(w.Ledger) * ledger.EntryBytes)()
	d := policy.Decide(w, given, cfg)
	d.Size.Log(h.Log)
	return d, nil
}

func summarise(d policy.Decision) request.Size {
	return request.Size{
		Mode: d.Size.Mode, MaxTurns: d.Size.MaxTurns, Oversize: d.Size.Oversize, Overruled: d.Overruled,
		Complexity: d.Size.Complexity, Reasons: d.Reasons,
	}
}
