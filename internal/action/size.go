package action

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/anthropic"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/runlist"
	"github.com/scopefit/scopefit/internal/bot/status"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/text"
)

// maxOutages is how often an event is handled while GitHub keeps failing.
const maxOutages = 3

// maxAskChars keeps a ticket within what one environment variable can hold.
const maxAskChars = 60_000

// A botCommand is how one of the Action's commands sets the bot up.
type botCommand struct {
	starter     bot.Starter
	agentRunsIn runlist.Workflow
	workflow    string // the file of the agent's workflow, if not the one that the config names
	checksSpecs bool
}

// size decides whether the next job of this workflow runs the agent.
func (s *step) size(ctx context.Context) error {
	if id, _ := request.FindID(s.dispatchInput("request_id")); id != "" { // a plan has sized it, and dispatched this run
		return s.accept(ctx)
	}
	return s.runBot(ctx, s.ownWorkflow())
}

func (s *step) ownWorkflow() botCommand {
	return botCommand{starter: bot.NextJob{}, agentRunsIn: runlist.Own{}, workflow: s.run.Path}
}

// sizeAndDispatch does all that the server would, short of following the run.
func (s *step) sizeAndDispatch(ctx context.Context) error {
	return s.runBot(ctx, botCommand{starter: bot.Dispatcher{}, agentRunsIn: runlist.Dispatched{}, checksSpecs: true})
}

// runBot lets the bot handle the event, and sets the outputs whatever becomes of that.
func (s *step) runBot(ctx context.Context, command botCommand) error {
	outcome, err := s.handle(ctx, command)
	parents, unread := s.plansAffected(ctx, outcome)
	err = errors.Join(err, unread, s.advancePlans(ctx, command, parents))
	cfg := outcome.Config
	size, limits := outcome.Size, agent.Limits{BudgetUSD: cfg.Limits.MaxBudgetUSD}
	started := len(outcome.Started) > 0
	if started {
		size, limits = outcome.Started[0].Shown(), outcome.Started[0].Limits
	} else if size.MaxTurns <= 0 {
		size = bot.SizeEvent(s.event, cfg).Shown() // an empty cap would mean none
		size.Oversize = s.oversizeByWord(ctx, size, cfg)
	}
	handedOver := started && outcome.Task != ""
	s.sizeOutputs(handedOver, cmp.Or(outcome.Reason, "it could not be decided"), size, limits)
	s.output("complexity", strconv.Itoa(size.Complexity))
	s.output("trigger_phrase", cmp.Or(outcome.Trigger, cfg.Trigger.Phrase))
	if handedOver {
		s.output("request", encode(s.ticketFor(outcome)))
	}
	if outcome.Warning != "" {
		s.annotate("warning", outcome.Warning, map[string]string{"title": "scopefit"})
	}
	if s.event.Issue.Number > 0 {
		s.summary(status.Summary(size, outcome.Reason))
	}

	// A label that could not be set must not stop a run, nor turn every new issue red.
	if _, asked := request.Find(s.event, cfg.Trigger); started || !asked && outcome.Request == nil && errors.Is(err, github.ErrForbidden) {
		s.warn("Not everything could be written to GitHub (that needs `issues: write` and `pull-requests: write`)", err)
		return nil
	}
	return err
}

func (s *step) sizeOutputs(shouldRun bool, reason string, size request.Size, limits agent.Limits) {
	s.log.Info("Decided", "should_run", shouldRun, "reason", reason,
		"mode", size.Mode, "max_turns", size.MaxTurns, "oversize", size.Oversize)
	s.output("should_run", strconv.FormatBool(shouldRun))
	s.output("reason", reason)
	s.output("max_turns", strconv.Itoa(size.MaxTurns))
	s.output("oversize", strconv.FormatBool(size.Oversize))
	s.output("mode", string(size.Mode))
	s.output("read_only", strconv.FormatBool(size.Mode.ReadOnly()))
	limits.MaxTurns = size.MaxTurns
	s.output("model", limits.Model)
	s.output("claude_args", agent.Args{}.With(limits).String())
}

func (s *step) handle(ctx context.Context, command botCommand) (bot.Outcome, error) {
	cfg, err := s.config(ctx)
	idle := bot.Outcome{Config: cfg, Reason: s.whyNotHandled(command)}
	if _, mistaken := errors.AsType[UsageError](err); mistaken {
		s.warn("The config has a mistake, so nothing will run", err) // the bot tells whoever asks
		idle.Config = config.Default()
		if idle.Reason != "" {
			return idle, nil
		}
	} else if err != nil || idle.Reason != "" {
		return idle, err
	}

	b, err := s.botForEvent(ctx, command, cfg)
	if err != nil {
		return idle, err
	}
	outcome, err := s.handleWithRetry(ctx, s.event, b.Handle)
	closed, failure := s.reconcile(ctx, b, outcome.Wake)
	outcome.Closed = outcome.Closed || closed
	err = errors.Join(err, failure)
	if outcome.Size.MaxTurns <= 0 {
		outcome.Config = idle.Config // only a sound config gives sound numbers
	}
	return outcome, err
}

func (s *step) whyNotHandled(command botCommand) string {
	switch {
	case s.event.RuledOut() != "":
		return s.event.RuledOut()
	case s.event.Name == event.WorkflowRun, s.event.Queued != nil, s.origin().OnPullEvent() && !command.checksSpecs:
		return "nothing was asked for"
	case s.event.OnReview() && s.event.Pull.Fork:
		return "a review of a fork's pull request gets no secrets and no write token; ask in a plain comment"
	}
	return ""
}

// botForEvent gives the bot the memory that the event needs.
func (s *step) botForEvent(ctx context.Context, command botCommand, cfg config.Config) (*bot.Bot, error) {
	ask, asked := request.Find(s.event, cfg.Trigger)
	if asked && (ask.Verb == request.VerbRunAll || ask.Verb == request.VerbStatus) {
		b, err := s.planBot(ctx, command, cfg, s.event.Issue.Number)
		if b != nil || err != nil && ask.Verb == request.VerbRunAll {
			return b, err
		}
		s.warn("The issue's sub-issues are not shown", err)
	}
	b, err := s.bot(command)
	if err != nil {
		return nil, err
	}
	list := s.runList(cfg)
	list.Advised = b.Adviser != nil
	b.Memory, err = list.Memory(ctx, command.agentRunsIn)
	return b, err
}

func (s *step) bot(command botCommand) (*bot.Bot, error) {
	b := &bot.Bot{
		GitHub: s.github, Starter: command.starter, Log: s.log,
		Adjust: s.adjust, Workflow: command.workflow, Model: s.GetInput("model"),
	}
	var err error
	if b.Summariser, err = anthropic.FromEnv(s.Getenv); err != nil {
		return nil, UsageError{err}
	}
	b.Adviser = s.adviser()
	if wait := s.Getenv("SCOPEFIT_DISPATCH_WAIT"); wait != "" {
		if b.DispatchWait, err = time.ParseDuration(wait); err != nil || b.DispatchWait <= 0 {
			return nil, usagef("SCOPEFIT_DISPATCH_WAIT is %q; give a duration such as 2m", text.Truncate(wait, 40))
		}
	}
	return b, nil
}

func (s *step) runList(cfg config.Config) *runlist.Reader {
	return &runlist.Reader{GitHub: s.github, Config: cfg, Event: s.event, Run: s.run, Warn: s.warn}
}

// handleWithRetry handles an event until the bot is done with it, as the server's queue would.
func (s *step) handleWithRetry(
	ctx context.Context, e event.Event, handle func(context.Context, event.Event) (bot.Outcome, error),
) (result bot.Outcome, err error) {
	for outages := 0; ; {
		outcome, err := handle(ctx, e)
		outcome.Wake = append(result.Wake, outcome.Wake...)
		result.Wake = outcome.Wake
		outcome.Closed = outcome.Closed || result.Closed
		result.Closed = outcome.Closed
		// A later call finds the request taken, and so has less to say of it.
		if result.Request == nil {
			result = outcome
		} else if len(outcome.Started) > 0 {
			result.Started, result.Task, result.Reason = outcome.Started, outcome.Task, string(request.Started)
		}

		wait, retryable := github.Retryable(err)
		if err != nil {
			if outages++; !retryable || outages == maxOutages || wait > patience {
				return result, err
			}
			outcome.RetryIn = max(wait, time.Duration(outages)*s.outagePause)
		}
		if outcome.RetryIn == 0 {
			return result, nil
		}
		if err := github.Wait(ctx, outcome.RetryIn); err != nil {
			return result, err
		}
	}
}

// ticketFor keeps of an admitted request what the agent's job cannot get from the event.
func (s *step) ticketFor(outcome bot.Outcome) job.Ticket {
	r := outcome.Started[0]
	t := job.Ticket{Request: r}
	t.Ask, t.Issue = "", nil
	ask, asked := request.Find(s.event, outcome.Config.Trigger)
	if r.Fork || !asked || r.Breakdown {
		// Tag mode would check the fork out, find no trigger in the event's own text, or post an answer that we must read.
		t.Task = outcome.Task
		return t
	}
	if r.Ask != ask.Text {
		t.Ask = text.Truncate(r.Ask, maxAskChars)
	}
	if s.event.Issue.IsPull {
		t.Standby = outcome.Task
	}
	return t
}
