package bot

import (
	"context"
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
)

// withRuleFacts adds what the rules and the cap of a review look at. It calls GitHub
// only for what is needed, and a fact that cannot be read matches no rule.
func (h *handler) withRuleFacts(ctx context.Context, w policy.Work, given agent.Limits) (policy.Work, error) {
	w.Event, w.Action = h.event.Name, h.event.Action
	if !w.OnPull {
		return w, nil
	}
	for _, r := range h.thread.Requests {
		if r.State.Counted() && (r.State != request.Finished || r.Succeeded()) {
			w.EarlierRuns++
		}
	}
	rules, number := w.MayApply(h.settings.Config), h.event.Issue.Number
	if pull := h.event.Pull; pull != nil {
		w.Draft = pull.Draft
	} else if slices.ContainsFunc(rules, func(r config.Rule) bool { return r.When.Draft != nil }) {
		pull, err := h.GitHub.Pull(ctx, number)
		if err := h.optional("the pull request", err); err != nil {
			return w, err
		}
		w.Draft = pull.Draft
	}
	readsFiles := slices.ContainsFunc(rules, func(r config.Rule) bool { return r.When.ReadsFiles() })
	if !readsFiles && !policy.Reviews(w, given, h.settings.Config) {
		return w, nil
	}
	w, err := WithChanges(ctx, h.GitHub, w, h.settings.Config)
	return w, h.optional("the changed files", err)
}
