package bot

import (
	"context"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/spec/named"
	"github.com/scopefit/scopefit/internal/spec/pullcheck"
)

// NamedSpec sizes the spec that some work asks to have built, if any, in the repository "owner/name".
func NamedSpec(ctx context.Context, gh pullcheck.Reader, repo string, w policy.Work, cfg config.Config) (sizing.Spec, error) {
	pull := 0
	if w.OnPull {
		pull = w.Pull
	}
	features, err := named.Find(ctx, named.OnGitHub(gh, repo, pull), w.Request, cfg)
	return named.Size(features, cfg), err
}

// namedSpec is [NamedSpec] for a handler. Its calls count against whoever ctx is on behalf of.
func (h *handler) namedSpec(ctx context.Context, w policy.Work) (sizing.Spec, error) {
	size, err := NamedSpec(ctx, h.GitHub, h.event.Repo.FullName(), w, h.settings.Config)
	return size, h.optional("the spec that is named", err)
}
