package cli

import (
	"context"
	"fmt"

	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/runs"
)

// trials compares the models of each trial among the runs. If online, it asks
// GitHub which of their pull requests were merged.
func (a *app) trials(ctx context.Context, runs []runs.Run, online bool) []trial.Comparison {
	merged, asked := map[trial.Branch]bool{}, map[string]bool{}
	for _, branch := range trial.Branches(runs) {
		if !online || asked[branch.Repository] {
			continue
		}
		asked[branch.Repository] = true
		var branches map[string]bool
		repo, err := a.remote(branch.Repository)
		if err == nil {
			branches, err = repo.Merged(ctx)
		}
		if err != nil {
			a.warn(fmt.Sprintf("The share merged is left out, because the pull requests could not be read: %v", err))
			continue
		}
		for name, was := range branches {
			merged[trial.Branch{Repository: branch.Repository, Name: name}] = was
		}
	}
	return trial.Compare(runs, merged)
}
