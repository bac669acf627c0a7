package bot

import (
	"context"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/survey"
)

// Known says what the caller of [WithRepository] has filled in already.
type Known struct{ Files, Ledger bool }

// WithRepository adds the repository's files and past runs to work that no event brought.
// A size without them is still worth having, so a failure is only a warning.
func WithRepository(
	ctx context.Context, gh *github.Repository, w policy.Work, cfg config.Config, known Known, warn func(string),
) policy.Work {
	if !known.Files && sizing.WantsFiles(w.Request) {
		paths, err := gh.Paths(ctx)
		if err != nil {
			warn("sizing without the list of files: " + err.Error())
		}
		w.Files = survey.SourcePaths(paths, cfg.Survey)
	}
	if policy.Reviews(w, agent.Limits{}, cfg) {
		var err error
		if w, err = WithChanges(ctx, gh, w, cfg); err != nil {
			warn("sizing without the changed files: " + err.Error())
		}
	}
	if !known.Ledger {
		entries, warnings, err := ledger.Read(ctx, gh, cfg, time.Now())
		if err != nil {
			warn("sizing without the ledger: " + err.Error())
		}
		for _, warning := range warnings {
			warn(warning)
		}
		w.Ledger = entries
	}
	return w
}
