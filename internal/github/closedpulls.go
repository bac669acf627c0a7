package github

import (
	"context"
	"net/url"

	"github.com/scopefit/scopefit/internal/event"
)

// ClosedPulls lists the merged and abandoned pull requests from one branch of the given owner's copy of the repository.
func (r *Repository) ClosedPulls(ctx context.Context, owner, branch string) ([]event.Pull, error) {
	return list(ctx, r.client, r.read("pulls", url.Values{"state": {"closed"}, "head": {owner + ":" + branch}}), event.WirePull.Slim)
}
