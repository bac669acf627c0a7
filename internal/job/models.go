package job

import (
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
)

// withPublicModels makes a run fit for the ledger and for encoded outputs, where the runner masks no secret.
func (r Runner) withPublicModels(run runs.Run) runs.Run {
	run.Model = r.publicModel(run.Model)
	if len(run.Tokens) == 0 {
		return run
	}
	byModel := map[string]runs.Tokens{}
	for model, tokens := range run.Tokens {
		name := r.publicModel(model)
		byModel[name] = byModel[name].Plus(tokens)
	}
	run.Tokens = byModel
	return run
}

// publicModel keeps a name that the config holds, since that is no secret.
func (r Runner) publicModel(model string) string {
	_, priced := r.Config.Record.Prices[model]
	chosen := slices.ContainsFunc(r.Config.Rules, func(rule config.Rule) bool {
		return rule.Model == model || rule.Trial.Model == model
	})
	if priced || chosen || slices.Contains(r.Config.Models, model) {
		return model
	}
	return agent.PublicModel(model)
}
