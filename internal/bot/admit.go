package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
)

// admit turns an authorised ask into a stored request, and sets it going.
func (h *handler) admit(ctx context.Context, ask request.Ask, target target) error {
	r, limits, err := h.decide(ctx, ask, target)
	if err != nil {
		return err
	}
	if r, err = h.yieldToRival(ctx, r, ask); err != nil {
		return err
	}
	r, lines, err := h.spending(r, limits)
	if err != nil || h.dryRun(string(r.State)) {
		return err
	}

	decided := r
	r, fresh, err := h.reserve(ctx, decided, limits, lines)
	if github.Permanent(err) {
		return h.refuseUncounted(ctx, decided, err)
	} else if err != nil {
		return fmt.Errorf("admitting a request on %s: %w", r.Ref, err)
	}
	if !fresh {
		h.explain("this request was already taken")
		return nil
	}
	h.outcome.Request = &r
	h.remember(r)
	if r.State == request.HandledElsewhere {
		h.explain("another workflow answers it")
		return nil
	}
	err = h.updateAndComment(ctx, !r.AskedBack)
	h.outcome.Reason = describe(*h.outcome.Request) // whatever became of earlier ones on the way
	return err
}

// reserve stores a request as the limits leave it, unless its key is taken. lines are the ledger's.
func (h *handler) reserve(
	ctx context.Context, decided request.Request, limits []policy.Limit, lines []runs.Run,
) (r request.Request, fresh bool, err error) {
	since := policy.CountFrom(limits, decided.AdmittedAt)
	fresh, err = h.Memory.Admit(ctx, decided.Ref, decided.Key, since, func(reservations []runs.Run) request.Request {
		r = h.checkLimits(decided, limits, slices.Concat(reservations, lines), decided.AdmittedAt)
		return r
	})
	return r, fresh, err
}

// refuseUncounted tells the asker that the limits cannot be checked. It returns the cause, so that the job fails too.
func (h *handler) refuseUncounted(ctx context.Context, r request.Request, cause error) error {
	const what = "The workflow's runs could not be listed, so the limits cannot be checked"
	r = r.With(request.Refused, refusal(what, cause, "actions: read"))
	h.outcome.Request = &r
	h.remember(r)
	err := errors.Join(h.Memory.Save(ctx, r), h.updateAndComment(ctx, true))
	h.outcome.Reason = describe(r)
	return errors.Join(fmt.Errorf("the limits cannot be checked without `actions: read`: %w", cause), err)
}

// describe is a request's state for logs. A reason may quote its sender.
func describe(r request.Request) string {
	if r.State == request.Untracked {
		return string(request.Started)
	}
	if r.Reason.Remedy == "" {
		return string(r.State)
	}
	return fmt.Sprintf("%s: %s", r.State, r.Reason.Gist())
}

// decide gathers the facts that [request.Decide] needs.
func (h *handler) decide(ctx context.Context, ask request.Ask, target target) (r request.Request, _ []policy.Limit, err error) {
	e, cfg := h.event, h.settings.Config
	if ask, err = h.completeAsk(ctx, ask); err != nil {
		return r, nil, err
	}
	if e.Issue.IsPull && e.Pull == nil {
		pull, err := h.pullAt(ctx, e.Issue.Number, ask.At.At)
		if github.Permanent(err) {
			target.fault = refusal("The pull request could not be read", err, "Pull requests: write")
		} else if err != nil {
			return r, nil, err
		}
		e.Pull = &pull
	}
	if err := h.refreshLiveRuns(ctx, ask); err != nil {
		return r, nil, err
	}
	ask = ask.During(h.thread)
	if e.Issue.Blockers, err = h.countBlockers(ctx, e.Issue); err != nil {
		return r, nil, err
	}
	r = request.New(e, ask, h.thread, h.now())
	facts := request.Facts{Ask: ask, Thread: h.thread, Config: cfg, BadConfig: h.configProblem(), BadWorkflow: target.fault}
	words := r.Ask
	if ask.Verb == request.VerbSplit {
		words = splitWords(r)
	}
	d, err := h.decideLimits(ctx, *r.Issue, words, r.Given)
	if err != nil {
		return r, nil, err
	}
	r.Limits = d.Limits
	r.Size = summarise(d)
	facts.Lowered = d.Lowered
	splits := request.Splits(r, ask, cfg.Oversize, slice.IsSubIssue(r.Issue.Body))
	if splits || r.Size.Oversize {
		r.Size = h.withProposal(r.Size, *r.Issue, d.Spec)
	}
	if splits {
		facts.Slices, err = CountSlices(ctx, h.GitHub, r, cfg)
		if err := h.optional("the earlier sub-issues", err); err != nil {
			return r, nil, err
		}
	}
	if r.Breakdown || splits && facts.Slices == 0 && !r.Issue.IsPull {
		if r, d, err = h.asBreakdown(ctx, r); err != nil {
			return r, nil, err
		}
	}
	facts.Skip = d.Skip
	r = request.Decide(r.Marked(d.FixedCap, d.Arm), facts)
	h.outcome.Size = r.Shown()
	if r.State.Counted() && r.IssueState.SubIssues > 0 {
		var children []event.Issue
		children, err = h.GitHub.SubIssues(ctx, e.Issue.Number)
		r.IssueState = r.IssueState.WithSubIssues(children)
	}
	return r, d.SharedLimits, h.optional("the sub-issues", err)
}

// asBreakdown asks the agent for the slices of an issue that we cannot cut.
func (h *handler) asBreakdown(ctx context.Context, r request.Request) (request.Request, policy.Decision, error) {
	d, err := h.decideLimits(ctx, *r.Issue, r.Ask, agent.Limits{Mode: agent.Plan}.Over(r.Given))
	r.Breakdown = true
	r.Limits = d.Limits
	r.Size.Mode = d.Size.Mode
	r.Size.MaxTurns = d.Size.MaxTurns
	r.Size.Reasons = []string{
		"It has no phases or tasks that could be handed over as they are, so the agent is asked to propose the sub-issues.",
	}
	return r, d, err
}

// refreshLiveRuns looks whether the thread's runs are still live, where that decides the
// ask or what it takes up: the event of a run's end can be late, or get lost.
func (h *handler) refreshLiveRuns(ctx context.Context, ask request.Ask) error {
	if !h.Memory.Durable() || h.settings.DryRun || !ask.DependsOnLiveRuns() {
		return nil
	}
	return h.stepRequests(ctx)
}

// repoRef is where the notes on a whole repository are kept.
func (h *handler) repoRef() event.Ref { return event.Ref{Repo: h.event.Repo} }
