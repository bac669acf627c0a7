package action

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

// Without a server, a plan moves on whenever a job hears of something that bears on it: a command on the parent,
// the closing of an issue, the merge of a spec, or the end of a sub-issue's run. Each sub-issue gets a run of its own
// by a dispatch, which is the one event by which a workflow's token can start another run.

// continuePlan is the last job of a sub-issue's run. It reports on the parent, and starts whatever can go next.
func (s *step) continuePlan(ctx context.Context) error {
	s.run.Status = "completed"
	s.run.Conclusion = s.GetInput("conclusion")
	if !slices.Contains([]string{"success", "failure", "cancelled"}, s.run.Conclusion) {
		return usagef("conclusion is %q; set it to the result of the agent's job", text.Truncate(s.run.Conclusion, 40))
	}
	issue := s.event.Issue.Number
	if s.event.Name == event.WorkflowDispatch {
		issue, _ = strconv.Atoi(s.dispatchInput("issue")) // accept has checked it
	}
	parents, err := bot.ParentsOf(ctx, s.github, issue)
	return errors.Join(err, s.advancePlans(ctx, s.ownWorkflow(), parents))
}

// plansAffected lists the parents whose plans the event may move on, once the bot has handled it.
func (s *step) plansAffected(ctx context.Context, outcome bot.Outcome) ([]int, error) {
	switch e := s.event; {
	case outcome.Stopped:
		return []int{e.Issue.Number}, nil
	case e.Action == "closed" && e.Issue.Number > 0, outcome.Closed:
		return bot.ParentsWaitingFor(ctx, s.github, e.Issue)
	case e.Run != nil && e.Run.Completed():
		if _, issue := request.FindID(e.Run.Title); issue > 0 {
			return bot.ParentsOf(ctx, s.github, issue)
		}
	}
	return nil, nil
}

func (s *step) advancePlans(ctx context.Context, command botCommand, parents []int) error {
	if len(parents) == 0 {
		return nil
	}
	cfg, err := s.config(ctx)
	if _, mistaken := errors.AsType[UsageError](err); err != nil && !mistaken { // the bot tells of a mistake
		return err
	}
	var failures []error
	for i := 0; i < len(parents); i++ {
		freed, err := s.advancePlan(ctx, command, cfg, parents[i])
		failures = append(failures, err)
		for _, next := range freed {
			if !slices.Contains(parents[i:], next) {
				parents = append(parents, next)
			}
		}
	}
	return errors.Join(failures...)
}

// advancePlan moves one plan on. If that closes the parent, it lists the parents whose plans
// waited for it, because GitHub starts no workflow for what a job's token does.
func (s *step) advancePlan(ctx context.Context, command botCommand, cfg config.Config, parent int) ([]int, error) {
	b, err := s.planBot(ctx, command, cfg, parent)
	if b == nil {
		return nil, err
	}
	closed, err := s.reconcile(ctx, b, []int{parent})
	if !closed {
		return nil, err
	}
	freed, unread := bot.ParentsWaitingFor(ctx, s.github, event.Issue{Number: parent})
	return freed, errors.Join(err, unread)
}

// planBot sets the bot up for a parent's plan. It is nil if there is none.
func (s *step) planBot(ctx context.Context, command botCommand, cfg config.Config, parent int) (*bot.Bot, error) {
	memory, err := s.runList(cfg).PlanMemory(ctx, command.agentRunsIn, parent)
	if memory == nil {
		return nil, err
	}
	b, err := s.bot(command)
	if err != nil {
		return nil, err
	}
	b.Memory = memory
	b.Starter = bot.Dispatcher{}
	b.Adjust = func(cfg *config.Config) {
		s.adjust(cfg)
		if command.workflow != "" {
			cfg.Workflow = command.workflow
		}
	}
	return b, nil
}

// reconcile does for some issues, and for those that they wake, what a server's reconciler would.
// It reports whether a plan closed its parent.
func (s *step) reconcile(ctx context.Context, b *bot.Bot, issues []int) (closed bool, err error) {
	for len(issues) > 0 {
		e := event.Event{Repo: s.event.Repo, Issue: event.Issue{Number: issues[0]}}
		outcome, failure := s.handleWithRetry(ctx, e, b.Reconcile)
		issues = append(issues[1:], outcome.Wake...)
		closed = closed || outcome.Closed
		err = errors.Join(err, failure)
	}
	return closed, err
}
