package bot

import (
	"context"
	"fmt"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/subissue"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
)

// admit turns an authorised ask into a stored request, and sets it going.
func (v *visit) admit(ctx context.Context, ask request.Ask, target target) error {
	r, quota, err := v.decide(ctx, ask, target)
	if err != nil {
		return err
	}
	if r, err = v.yieldToRival(ctx, r, ask); err != nil {
		return err
	}
	r, spends, err := v.spends(r, quota)
	if err != nil || v.dryRun(string(r.State)) {
		return err
	}

	limits, decided := v.settings.Limits, r
	fresh, err := v.Memory.Admit(ctx, r.Ref, r.Key, quota.CountFrom(limits, r.AdmittedAt), func(charges []request.Charge) request.Request {
		r = request.Limit(quota.Limit(decided, charges, spends), limits, charges, spends)
		return r
	})
	if err != nil {
		return fmt.Errorf("admitting a request on %s: %w", r.Ref, err)
	}
	if !fresh {
		v.explain("this request was already taken")
		return nil
	}
	v.outcome.Request = &r
	v.remember(r)
	if r.State == request.Ceded {
		v.explain("another workflow answers it")
		return nil
	}
	err = v.settle(ctx, true)
	v.outcome.Reason = describe(*v.outcome.Request) // whatever became of earlier ones on the way
	return err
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
func (v *visit) decide(ctx context.Context, ask request.Ask, target target) (r request.Request, quota request.Quota, err error) {
	e, cfg := v.event, v.settings.Config
	if ask, err = v.complete(ctx, ask); err != nil {
		return r, quota, err
	}
	if e.Issue.IsPull && e.Pull == nil {
		pull, err := v.pullAt(ctx, e.Issue.Number, ask.At.At)
		if permanent(err) {
			target.fault = refusal("The pull request could not be read", err, "Pull requests: write")
		} else if err != nil {
			return r, quota, err
		}
		e.Pull = &pull
	}
	if err := v.catchUp(ctx, ask); err != nil {
		return r, quota, err
	}
	r = request.New(e, ask, v.thread, v.now())
	facts := request.Facts{Ask: ask, Thread: v.thread, Config: cfg, BadConfig: v.settings.fault(), BadWorkflow: target.fault}
	d, err := v.limit(ctx, *r.Issue, r.Ask, r.Given)
	if err != nil {
		return r, quota, err
	}
	r.Limits, r.Size, facts.Lowered = d.Limits, summarise(d), d.Lowered
	splits := request.Splits(r, ask, cfg.Oversize, subissue.IsChild(r.Issue.Body))
	if splits || r.Size.Oversize {
		r.Size = v.withProposal(r.Size, *r.Issue)
	}
	if splits {
		facts.Slices = len(v.slices(*r.Issue))
	}
	if r.Breakdown || splits && facts.Slices == 0 && !r.Issue.IsPull {
		if r, d, err = v.asBreakdown(ctx, r); err != nil {
			return r, quota, err
		}
	}
	facts.Skip = d.Skip
	r = request.Decide(r.Marked(d.FixedCap, d.Arm), facts)
	v.outcome.Size = r.Shown()
	if r.State.Counted() && r.Standing.SubIssues > 0 {
		var children []event.Issue
		children, err = v.GitHub.SubIssues(ctx, e.Issue.Number)
		r.Standing = r.Standing.Naming(children)
	}
	return r, d.Quota, v.optional("the sub-issues", err)
}

// asBreakdown asks the agent for the slices of an issue that we cannot cut.
func (v *visit) asBreakdown(ctx context.Context, r request.Request) (request.Request, policy.Decision, error) {
	d, err := v.limit(ctx, *r.Issue, r.Ask, agent.Limits{Mode: agent.Plan}.Over(r.Given))
	r.Breakdown, r.Limits, r.Size.Mode, r.Size.MaxTurns = true, d.Limits, d.Size.Mode, d.Size.MaxTurns
	r.Size.Reasons = []string{"It has no phases, task lists or headings to cut along, so the agent is asked to propose the sub-issues."}
	return r, d, err
}

// catchUp looks whether the thread's runs are still live, where that decides the
// ask or what it takes up: the event of a run's end can be late, or get lost.
func (v *visit) catchUp(ctx context.Context, ask request.Ask) error {
	if v.Host != Server || v.settings.DryRun || ask.Source != request.ByLabel && ask.Source != request.ByAssignee && !ask.Resumes() {
		return nil
	}
	return v.advance(ctx)
}

// spends reads what the limits on spending need. Without it they cannot be
// kept, so the request is held.
func (v *visit) spends(r request.Request, quota request.Quota) (request.Request, []request.Spend, error) {
	if !v.settings.Limits.CapsSpending() && quota.DailyBudgetUSD.Amount == 0 || !r.State.Counted() {
		return r, nil, nil
	}
	entries, err := v.ledger()
	if permanent(err) {
		return r.With(request.Held, refusal("The ledger could not be read, so the spending so far is unknown", err, "Contents: read")), nil, nil
	}
	var spends []request.Spend
	for _, run := range runs.Latest(entries) {
		spends = append(spends, request.Spend{
			RequestID: run.RequestID, At: run.At, CostUSD: run.CostUSD,
			Attempt: run.RunAttempt, Partial: run.Next == runs.Extend || run.Next == runs.Retry,
		})
	}
	return r, spends, err
}

// repoRef is where the notes on a whole repository are kept.
func (v *visit) repoRef() event.Ref { return event.Ref{Repo: v.event.Repo} }
