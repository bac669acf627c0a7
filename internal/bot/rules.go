package bot

import (
	"context"
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
)

// withOccasion adds what the rules and the cap of a review look at. It calls GitHub
// only for what is needed, and a fact that cannot be read matches no rule.
func (v *visit) withOccasion(ctx context.Context, w policy.Work, given agent.Limits) (policy.Work, error) {
	w.Event, w.Action = v.event.Name, v.event.Action
	if !w.OnPull {
		return w, nil
	}
	for _, r := range v.thread.Requests {
		if r.State.Counted() {
			w.EarlierRuns++
		}
	}
	rules, number := w.MayApply(v.settings.Config), v.event.Issue.Number
	if pull := v.event.Pull; pull != nil {
		w.Draft = pull.Draft
	} else if slices.ContainsFunc(rules, func(r config.Rule) bool { return r.When.Draft != nil }) {
		pull, err := v.asks.Pull(ctx, number)
		if err := v.optional("the pull request", err); err != nil {
			return w, err
		}
		w.Draft = pull.Draft
	}
	if !slices.ContainsFunc(rules, func(r config.Rule) bool { return r.When.ReadsFiles() }) && !policy.Reviews(w, given, v.settings.Config) {
		return w, nil
	}
	w, err := WithChanges(ctx, v.threads, w, v.settings.Config)
	return w, v.optional("the changed files", err)
}
