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

// slices cuts an issue along its own structure, or that of the spec which is named. A pull request has none of its own.
func (h *handler) slices(issue event.Issue, spec sizing.Spec) []slice.Slice {
	if issue.IsPull && len(spec.Chunks) < 2 {
		return nil
	}
	cfg := h.settings.Config
	w := policy.Work{Request: sizing.Request{Title: issue.Title, Body: issue.Body, GitHubTools: cfg.GitHubTools, Model: h.Model}, Workflow: h.Workflow}
	w.Spec = spec
	if cfg.Profile != config.Classic {
		w.Ledger, _ = h.ledger() // Sizing the whole issue has dealt with a failure.
	}
	w.History = w.LikeRuns(cfg)
	return slice.Propose(w.Request, cfg)
}

// withProposal adds the way out to a size that is too big.
func (h *handler) withProposal(size request.Size, issue event.Issue, spec sizing.Spec) request.Size {
	if size.Oversize && issue.IsPull {
		size.Proposal = slice.MarkdownOnPull(h.slices(issue, spec))
	} else if size.Oversize {
		size.Proposal = slice.Markdown(h.slices(issue, spec))
	}
	return size
}

// split creates the sub-issues of a request, or those that a crash left out.
func (h *handler) split(ctx context.Context, r request.Request) error {
	asked := policy.WorkOf(*r.Issue, r.Ask, event.User{Login: r.Requester}, h.settings.Config)
	asked.Mode = r.Given.Mode
	spec, err := h.namedSpec(ctx, asked)
	if err != nil {
		return err
	}
	children, err := slice.CreateIssues(ctx, h.GitHub, *r.Issue, h.slices(*r.Issue, spec), h.settings.Config)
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
