package bot

import (
	"context"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/spec/pullcheck"
	"github.com/scopefit/scopefit/internal/text"
)

// slices cuts an issue along its own structure, or that of the spec which is named.
func (h *handler) slices(issue event.Issue, spec sizing.Spec) []slice.Slice {
	return slicesOf(issue, spec, h.settings.Config)
}

// A pull request has no structure of its own.
func slicesOf(issue event.Issue, spec sizing.Spec, cfg config.Config) []slice.Slice {
	if issue.IsPull && len(spec.Chunks) < 2 {
		return nil
	}
	return slice.Propose(sizing.Request{Title: issue.Title, Body: issue.Body, OnPull: issue.IsPull, Spec: spec}, cfg)
}

// Splitter is what deciding on a split reads of a repository.
type Splitter interface {
	pullcheck.Reader
	slice.Finder
}

// splitWords are those of a request that is to be cut up. On a pull request, they must point at its spec.
func splitWords(r request.Request) string {
	if r.Issue.IsPull {
		return "Build this spec. " + r.Ask
	}
	return r.Ask
}

// proposal cuts up what a request is about.
func proposal(ctx context.Context, gh Splitter, r request.Request, cfg config.Config) ([]slice.Slice, error) {
	asked := policy.WorkOf(*r.Issue, splitWords(r), event.User{Login: r.Requester}, cfg)
	asked.Mode = agent.Implement
	spec, err := NamedSpec(ctx, gh, r.Ref.Repo.FullName(), asked, cfg)
	if github.Permanent(err) {
		err = nil // as in sizing, a spec that may not be read is no spec
	}
	return slicesOf(*r.Issue, spec, cfg), err
}

// CountSlices says how many sub-issues a split comes to with no agent's help. It counts those
// that an agent has proposed before, so that a repeated command pays for no second breakdown.
func CountSlices(ctx context.Context, gh Splitter, r request.Request, cfg config.Config) (int, error) {
	slices, err := proposal(ctx, gh, r, cfg)
	if err != nil || len(slices) > 0 || r.Issue.IsPull {
		return len(slices), err
	}
	return slice.CountOpen(ctx, gh, *r.Issue)
}

// withProposal adds the way out to a size that is too big.
func (h *handler) withProposal(size request.Size, issue event.Issue, spec sizing.Spec) request.Size {
	if size.Oversize {
		size.Proposal = slice.Markdown(h.slices(issue, spec))
	}
	return size
}

// split creates the sub-issues of a request, or those that a crash left out.
func (h *handler) split(ctx context.Context, r request.Request) error {
	slices, err := proposal(ctx, h.GitHub, r, h.settings.Config)
	if err != nil {
		return err
	}
	var split slice.Split
	if len(slices) > 0 || !r.Issue.IsPull {
		split, err = slice.CreateIssues(ctx, h.GitHub, *r.Issue, slices, h.settings.Config)
	}
	if github.Permanent(err) {
		reason := refusal("The sub-issues could not be created", err, "Issues: write")
		reason.Remedy = strings.Replace(reason.Remedy, "/scopefit run", "/scopefit split", 1)
		return h.save(ctx, r.With(request.Failed, reason))
	}
	if err != nil {
		return err
	}
	if len(split.Children) == 0 {
		gone := text.Problem{Cause: "What was to be split changed meanwhile.", Remedy: "Comment `/scopefit split` again."}
		return h.save(ctx, r.With(request.Failed, gone))
	}
	if r.Issue.IsPull {
		r.Parent = split.Parent.Number
		if err := h.optional("the check of the specs", h.recheckSpecs(ctx, r)); err != nil {
			return err
		}
	}
	r.Size.Proposal = ""
	r.Children = split.Numbers()
	return h.save(ctx, r.With(request.Split, split.Caveat))
}

// recheckSpecs judges a pull request's specs by their new sub-issues, without waiting for a push.
func (h *handler) recheckSpecs(ctx context.Context, r request.Request) error {
	options := pullcheck.Options{CheckRun: h.CheckRuns, Sender: r.Requester}
	_, err := pullcheck.Check(ctx, h.GitHub, h.event.Repo, event.Pull{Number: r.Ref.Number}, h.settings.Config, options)
	return err
}
