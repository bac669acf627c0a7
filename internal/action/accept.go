package action

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/runlist"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/policy"
)

// accept opens a dispatched run: it checks the inputs, gives way to an earlier
// run of the same request, and holds a dispatch made by hand to the ceilings and budgets.
func (s *step) accept(ctx context.Context) error {
	if s.event.Name != event.WorkflowDispatch {
		return usagef("accept is for a workflow_dispatch event; on this one, use size")
	}
	t, err := s.ticket()
	if err != nil {
		return err
	}
	for _, name := range []string{"issue", "request_id", "max_turns", request.TaskInput} {
		if s.dispatchInput(name) == "" {
			return usagef("the input %s is empty", name)
		}
	}
	duplicate, err := s.earlierDuplicate(ctx, t)
	if err != nil {
		return fmt.Errorf("looking for an earlier run of the request (that needs `actions: read`): %w", err)
	}
	if duplicate != 0 {
		reason := fmt.Sprintf("run %d already has this request", duplicate)
		s.annotate("notice", "Nothing to do: "+reason+".", nil)
		s.sizeOutputs(false, reason, t.Shown(), t.Limits)
		return nil
	}
	if t.ByHand() {
		cfg, err := s.config(ctx)
		if err != nil {
			return fmt.Errorf("the limits cannot be checked: %w", err)
		}
		var changes []string
		t.Limits, changes = policy.WithinCeilings(t.Limits, cfg)
		s.announce(changes)
		if err := t.CheckBudgets(ctx, s.github, s.runList(cfg)); err != nil {
			return err
		}
	}
	if id, _ := request.FindID(t.ID); id != "" {
		t.AdmittedAt = time.Now().UTC()
	}
	s.sizeOutputs(true, "accepted", t.Shown(), t.Limits)
	t.Task = "" // every job can read it from the event
	s.output("request", encode(t))
	return nil
}

// recheck holds a request that scopefit admitted to what is true now that its job has its turn.
func (s *step) recheck(ctx context.Context, t job.Ticket) (job.Ticket, error) {
	if t.AdmittedAt.IsZero() {
		return t, nil
	}
	issue, err := s.github.Issue(ctx, t.Ref.Number)
	if err != nil {
		return t, fmt.Errorf("reading %s: %w", t.Ref, err)
	}
	if err := t.Recheck(ctx, s.github, issue); err != nil {
		return t, err
	}
	cfg, err := s.config(ctx)
	mistake, _ := errors.AsType[UsageError](err)
	if problems, _ := errors.AsType[config.Problems](mistake.error); problems.OnlyUnreadableParents() && t.FromServer() {
		// An App can read a private parent, and a job's token never can.
		s.log.Info("The request keeps the limits that the server gave it", "error", err)
		return t, nil
	} else if err != nil {
		return t, fmt.Errorf("the limits cannot be checked: %w", err)
	}
	list := s.runList(cfg)
	if by := s.stoppedBy(ctx, t, list); by != "" {
		return t, fmt.Errorf("it was stopped by %s", by)
	}
	var changes []string
	t.Limits, changes, err = t.Relimit(ctx, s.github, issue, list)
	s.announce(changes)
	return t, err
}

// stoppedBy names whoever has stopped a request that another job dispatched. A server follows its own runs.
func (s *step) stoppedBy(ctx context.Context, t job.Ticket, list *runlist.Reader) string {
	if !t.Dispatched || t.ByHand() || t.FromServer() {
		return ""
	}
	parents, unread := bot.ParentsOf(ctx, s.github, t.Ref.Number)
	stop, err := list.MissedStop(ctx, t.Request, parents)
	s.warn("A stop that came just after the dispatch may be missed", errors.Join(unread, err))
	return stop.By
}

// announce tells of the limits that were lowered.
func (s *step) announce(changes []string) {
	for _, change := range changes {
		s.annotate("notice", change, nil)
		s.summary(change)
	}
}

// earlierDuplicate is the id of a run before this one with the request's ID in its name, or 0.
func (s *step) earlierDuplicate(ctx context.Context, t job.Ticket) (int64, error) {
	if s.run.Path == "" {
		return 0, nil
	}
	runs, err := s.runList(config.Config{}).List(ctx, s.run.Path, time.Now().Add(-config.LongestRequestAge))
	return t.EarlierDuplicate(runs), err
}

// ticket is the request that the job works on: the one in the input request,
// or else as much of it as the event and the other inputs tell.
func (s *step) ticket() (t job.Ticket, err error) {
	if word := s.GetInput("request"); word != "" {
		t, err = decode[job.Ticket]("request", word)
	} else {
		t, err = s.ticketFromInputs()
	}
	t.Run = s.run
	if t.Dispatched {
		t.Task = s.dispatchInput(request.TaskInput)
	}
	return t, err
}

func (s *step) ticketFromInputs() (job.Ticket, error) {
	input := func(name string) string { return cmp.Or(s.GetInput(name), s.dispatchInput(name)) }
	t, err := job.ParseTicket(input, s.event, runlist.Key(s.run))
	if err != nil {
		return t, UsageError{err}
	}
	t.Dispatched = s.event.Name == event.WorkflowDispatch
	return t, nil
}

// dispatchInput reads an input of the workflow, whatever type it was declared with.
func (s *step) dispatchInput(name string) string {
	var value string
	if raw := s.dispatch[name]; json.Unmarshal(raw, &value) != nil {
		value = string(raw)
	}
	return strings.TrimSpace(value)
}
