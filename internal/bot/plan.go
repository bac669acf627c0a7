package bot

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/scopefit/scopefit/internal/bot/plan"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// admitPlan turns "/scopefit run all" into a stored request, and starts what can start.
func (h *handler) admitPlan(ctx context.Context, ask request.Ask, target target) error {
	r := request.NewPlan(h.event, ask, h.thread, h.now())
	children, err := slice.Children(ctx, h.GitHub, h.event.Issue)
	if err != nil && !github.Permanent(err) {
		return err
	}
	for _, child := range children {
		r.Children = append(r.Children, child.Number)
	}
	ask.Mistake = cmp.Or(ask.PlanMistake(), h.planObstacle(r, target, err))
	ask.Doubt = text.Problem{}
	facts := request.Facts{Ask: ask, Thread: h.thread, Config: h.settings.Config, BadConfig: h.configProblem()}
	if r = request.Decide(r, facts); r.State == request.Waiting {
		r = r.With(request.RunningAll, text.Problem{})
	}
	r.Reason = request.ForPlan(r.Reason)
	if h.dryRun(string(r.State)) {
		return nil
	}
	fresh, err := h.Memory.Admit(ctx, r.Ref, r.Key, h.now(), func([]runs.Run) request.Request { return r })
	if err != nil || !fresh {
		return err
	}
	h.outcome.Request = &r
	h.remember(r)
	err = h.updateAndComment(ctx, true)
	h.outcome.Reason = describe(*h.outcome.Request)
	return err
}

// planObstacle says why a plan cannot begin, if so. unread is the failure to list its sub-issues.
func (h *handler) planObstacle(r request.Request, target target, unread error) text.Problem {
	switch {
	case h.event.Issue.IsPull:
		return text.Problem{Cause: "A pull request has no sub-issues.", Remedy: "Comment `/scopefit run all` on their parent issue."}
	case unread != nil:
		return refusal("The sub-issues could not be listed", unread, "Issues: write")
	case len(r.Children) == 0:
		return text.Problem{
			Cause:  "There are no sub-issues here to run.",
			Remedy: "Comment `/scopefit split` to make some, or `/scopefit run all` on the issue that has them.",
		}
	case h.event.Issue.Closed:
		return text.Problem{Cause: "This issue is closed.", Remedy: "Reopen it, then comment `/scopefit run all`."}
	}
	return h.unfitForPlan(r, target)
}

// unfitForPlan says why the workflow cannot run a plan's sub-issues, if so.
func (h *handler) unfitForPlan(r request.Request, target target) text.Problem {
	switch _, takesBudget := target.Input("max_budget_usd"); {
	case h.Workflow != "" && !target.fault.IsZero():
		return text.Problem{
			Cause: "This workflow cannot start a run for a sub-issue. " + target.fault.Cause,
			Remedy: "Rename the file, run `scopefit init` to write a new one with its settings, and delete the old one. " +
				"Then comment `/scopefit run all`.",
		}
	case target.fault.IsZero() && r.Given.BudgetUSD > 0 && !takesBudget:
		return text.Problem{
			Cause:  "`" + target.Path + "` has no `max_budget_usd` input, so the budget could not be kept.",
			Remedy: "Declare it under `workflow_dispatch`, then comment `/scopefit run all`.",
		}
	}
	return request.ForPlan(target.fault)
}

// stepPlan starts the sub-issues whose turn has come, and records where all of them stand.
func (h *handler) stepPlan(ctx context.Context, was request.Request) error {
	r, err := h.advancePlan(ctx, was)
	switch {
	case errors.Is(err, github.ErrNotFound) && h.issueIsGone(ctx):
		r = was.With(request.Failed, text.Problem{Cause: "The issue was deleted or transferred."})
	case github.Permanent(err):
		r = was.With(request.Failed, request.ForPlan(refusal("The plan could not go on", err, "Issues: write")))
	case err != nil:
		return err
	}
	if reflect.DeepEqual(r, was) {
		return nil
	}
	return h.save(ctx, r)
}

func (h *handler) issueIsGone(ctx context.Context) bool {
	_, err := h.GitHub.Issue(ctx, h.event.Issue.Number)
	return errors.Is(err, github.ErrNotFound)
}

func (h *handler) advancePlan(ctx context.Context, r request.Request) (request.Request, error) {
	if slices.ContainsFunc(h.thread.Requests, func(later request.Request) bool {
		return later.Plan != nil && later.State != request.Refused && r.Asked.Before(later.Asked)
	}) {
		return r.With(request.Released, text.Problem{}), nil
	}
	parent, err := h.GitHub.Issue(ctx, r.Ref.Number)
	if err != nil {
		return r, err
	}
	facts, err := h.planFacts(ctx, r, parent)
	if err != nil {
		return r, err
	}
	d := plan.Decide(facts)
	r.Plan = &request.Plan{Steps: d.Steps, Told: r.Plan.Told}
	if h.thread.Stop.Covers(r) {
		r.StoppedBy = h.thread.Stop.By
		return r.With(request.Stopped, text.Problem{}), h.stopSubIssues(ctx, facts.SubIssues)
	}
	if ended, err := h.whyPlanEnds(ctx, r, parent, d); err != nil || !ended.IsZero() {
		return r.With(request.Failed, ended), err
	}
	if d.Finished() {
		delivered := slices.ContainsFunc(d.Steps, func(s request.Step) bool { return s.Stage == request.StepDone })
		if delivered && !parent.Closed {
			err = h.GitHub.CloseIssue(ctx, parent.Number)
			h.outcome.Closed = err == nil
		}
		return r.With(request.RanAll, text.Problem{}), err
	}
	// A config that is broken for a while must not use up the one try that each sub-issue has.
	if problem := h.configProblem(); !problem.IsZero() {
		r.Reason = text.Problem{Cause: "Nothing starts until the config can be used. " + problem.Cause}
		return r, nil
	}
	r.Reason = text.Problem{}
	for ; d.Next >= 0; d = plan.Decide(facts) {
		if err := h.startSubIssue(ctx, r, facts.SubIssues, d); err != nil {
			return r, err
		}
	}
	r.Plan.Steps = d.Steps
	return r, nil
}

// whyPlanEnds says why the plan's comment allows nothing more, if so. Who wrote it is checked before every effect.
func (h *handler) whyPlanEnds(ctx context.Context, r request.Request, parent event.Issue, d plan.Decision) (text.Problem, error) {
	const again = "With write access, comment `/scopefit run all` to go on."
	switch {
	case len(d.Steps) == 0:
		return text.Problem{Cause: "The issue no longer has sub-issues."}, nil
	case parent.Closed && !d.Finished():
		return text.Problem{Cause: "The issue was closed, so no more of its sub-issues start."}, nil
	case !d.Finished() && h.now().Sub(r.Asked.At) > plan.Lifetime:
		return text.Problem{Cause: "It was asked for over 30 days ago, so it may no longer be wanted.", Remedy: again}, nil
	case d.Next < 0 && !d.Finished():
		return text.Problem{}, nil
	}
	if allowed, err := h.GitHub.CanWrite(ctx, r.Requester); !allowed {
		return text.Problem{Cause: request.AccessLost.Cause, Remedy: again}, err
	}
	comments, err := h.GitHub.Comments(ctx, parent.Number)
	if !slices.ContainsFunc(comments, func(c event.Comment) bool { return r.Includes(c) && !c.UpdatedAt.After(c.CreatedAt) }) {
		return text.Problem{Cause: "The comment that asked was edited or deleted.", Remedy: again}, err
	}
	if err != nil || d.Finished() || h.settings.Broken != nil {
		return text.Problem{}, err
	}
	target, err := h.Starter.target(ctx, h)
	return h.unfitForPlan(r, target), err
}

// startSubIssue gives the next sub-issue its request, or else notes in subs why it must wait for a person.
//
// This call has only the parent to itself. So it just admits the request, which is one transaction with a
// once-only key, and leaves the dispatch to a call for the sub-issue: see [Outcome.Wake].
func (h *handler) startSubIssue(ctx context.Context, r request.Request, subs []plan.SubIssue, d plan.Decision) error {
	sub := &subs[d.Next]
	// Its text was read before this, which leaves no gap for an edit.
	if err := h.lookForChanges(ctx, sub, r.Asked.At); err != nil || sub.Added || sub.EditedBy != "" {
		return err
	}
	earlier, err := h.delivered(ctx, subs)
	if err != nil {
		return err
	}
	target, err := h.Starter.target(ctx, h)
	if err != nil {
		return err
	}
	child := *h
	child.event = event.Event{
		Name: r.Event, Action: r.Action, Installation: r.Installation,
		Repo: r.Ref.Repo, Sender: event.User{Login: r.Requester}, Issue: sub.Issue.Issue,
	}
	child.labelHistory = nil
	child.askedModel = false
	if err := child.loadThread(ctx); err != nil {
		return err
	}
	child.visiting = true
	part, limits, err := child.decide(ctx, r.PartAsk(earlier), target)
	if err != nil {
		return err
	}
	part.URL = r.URL
	if d.BudgetUSD > 0 && (part.BudgetUSD == 0 || d.BudgetUSD < part.BudgetUSD) {
		part.BudgetUSD = d.BudgetUSD
		part.Given.BudgetUSD = d.BudgetUSD
	}
	part, lines, err := child.spending(part, limits)
	if err != nil {
		return err
	}
	if part, _, err = child.reserve(ctx, part, limits, lines); err != nil {
		return err
	}
	sub.Requests = append(sub.Requests, part)
	h.wake(sub.Number)
	return nil
}

// stopSubIssues passes the parent's stop on to the sub-issues that have a run or a plan going, whoever asked for it.
func (h *handler) stopSubIssues(ctx context.Context, subs []plan.SubIssue) error {
	for _, sub := range subs {
		if own := (request.Thread{Requests: sub.Requests}); !own.Live() && !own.RunsAll() {
			continue
		}
		ref := event.Ref{Repo: h.event.Repo, Number: sub.Number}
		thread, err := h.Memory.Thread(ctx, ref)
		if err == nil && thread.Stop.At.Before(h.thread.Stop.At) {
			err = h.Memory.SaveStop(ctx, ref, h.thread.Stop.PassedOn())
		}
		if err != nil {
			return err
		}
		h.wake(sub.Number)
	}
	return nil
}

// inheritStop takes over a parent's stop, if that covers a request which its plan made here.
// The parent passes it on too, but perhaps only after the dispatch.
func (h *handler) inheritStop(ctx context.Context) error {
	for _, r := range h.thread.Requests {
		if r.Part.Parent == 0 || !r.State.Live() {
			continue
		}
		parent, err := h.Memory.Thread(ctx, event.Ref{Repo: h.event.Repo, Number: r.Part.Parent})
		if err == nil && parent.Stop.Covers(r) && h.thread.Stop.At.Before(parent.Stop.At) {
			err = h.saveStop(ctx, parent.Stop.PassedOn())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// wakeParents tells the plans that have run this issue to look at it again.
func (h *handler) wakeParents() {
	for _, r := range h.thread.Requests {
		if r.Part.Parent != 0 {
			h.wake(r.Part.Parent)
		}
	}
}

func (h *handler) wake(issue int) {
	if !slices.Contains(h.outcome.Wake, issue) {
		h.outcome.Wake = append(h.outcome.Wake, issue)
	}
}
