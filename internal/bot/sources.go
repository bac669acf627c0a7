package bot

import (
	"cmp"
	"context"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github/cache"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/survey"
)

// Sources are where an entry point learns what bears on a size, beyond the work's own text.
// Where a source is nil, the work keeps what it has.
type Sources struct {
	Paths   func() ([]string, error) // the repository's files
	Spec    func(context.Context, policy.Work) (sizing.Spec, error)
	Opinion func(context.Context, policy.Work) (sizing.Opinion, error)
}

// Decide completes w from the sources, and decides it. The facts come first, because where they give the size
// no model is asked. Only a person's word then ranks above the decision; see [WithWord].
func (s Sources) Decide(ctx context.Context, w *policy.Work, given agent.Limits, cfg config.Config) (policy.Decision, error) {
	if err := s.complete(ctx, w, given, cfg); err != nil {
		return policy.Decision{}, err
	}
	defer cache.LimitParsing(len(w.Ledger) * ledger.EntryBytes)()
	return policy.Decide(*w, given, cfg), nil
}

func (s Sources) complete(ctx context.Context, w *policy.Work, given agent.Limits, cfg config.Config) (err error) {
	if s.Paths != nil && cfg.Profile != config.Classic && sizing.WantsFiles(w.Request) {
		paths, err := s.Paths()
		if err != nil {
			return err
		}
		w.Files = survey.SourcePaths(paths, cfg.Survey)
	}
	asked := *w
	asked.Mode = cmp.Or(given.Mode, w.Mode)
	if s.Spec != nil && w.Admitted == (agent.Limits{}) { // else only its limits are decided again, and no spec moves those
		if asked.Spec, err = s.Spec(ctx, asked); err != nil {
			return err
		}
	}
	w.Spec = asked.Spec
	if s.Opinion != nil {
		w.Opinion, err = s.Opinion(ctx, asked)
	}
	return err
}
