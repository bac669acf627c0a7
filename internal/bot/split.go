package bot

import (
	"context"
	"strings"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// slices cuts an issue along its own structure. A pull request has none.
func (h *handler) slices(issue event.Issue) []slice.Slice {
	if issue.IsPull {
		return nil
	}
	cfg := h.settings.Config
	w := policy.Work{Request: sizing.Request{Title: issue.Title, Body: issue.Body, GitHubTools: cfg.GitHubTools, Model: h.Model}, Workflow: h.Workflow}
	if cfg.Profile != config.Classic {
		w.Ledger, _ = h.ledger() // Sizing the whole issue has dealt with a failure.
	}
	w.History = w.LikeRuns(cfg)
	return slice.Propose(w.Request, cfg)
}

// withProposal adds the way out to a size that is too big.
func (h *handler) withProposal(size request.Size, issue event.Issue) request.Size {
	if size.Oversize {
		size.Proposal = slice.Markdown(h.slices(issue))
	}
	return size
}

// split creates the sub-issues of a request, or those that a crash left out.
func (h *handler) split(ctx context.Context, r request.Request) error {
	children, err := slice.CreateIssues(ctx, h.GitHub, *r.Issue, h.slices(*r.Issue), h.settings.Config)
	if github.Permanent(err) {
		reason := refusal("The sub-issues could not be created", err, "Issues: write")
		reason.Remedy = strings.Replace(reason.Remedy, "/scopefit run", "/scopefit split", 1)
		return h.save(ctx, r.With(request.Failed, reason))
	}
	if err != nil {
		return err
	}
	r.Size.Proposal = ""
	for _, child := range children {
		r.Children = append(r.Children, child.Number)
	}
	return h.save(ctx, r.With(request.Split, text.Problem{}))
}
