package job

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

const replyPatience = 5 * time.Second

// Refuse is [Cap] for a run that must not start because its limits are not known.
func Refuse(ctx context.Context, gh *github.Repository, in CapInput, why text.Problem) CapResult {
	c := &capper{CapInput: in, gh: gh}
	c.result.Args = in.Args
	c.result.Reason = "refused: " + why.Cause
	c.result.Summary = doc.Doc{doc.Heading(3, doc.Prose("scopefit: refused")), doc.Paragraph(doc.Prose(why.Message()))}
	c.stop(ctx, text.Problem{}, why)
	return c.result
}

// StatesLimits reports whether a config says that some runs must not start, or what they may use.
func StatesLimits(cfg config.Config) bool {
	return cfg.Limits.MaxBudgetUSD > 0 || cfg.Limits.CapsSpending() || slices.ContainsFunc(cfg.Rules, func(r config.Rule) bool {
		return r.Counts() || r.MaxBudgetUSD > 0 || r.MaxTurns > 0 || r.Skip != nil
	})
}

// limitsSomeWork reports whether a rule limits spending, and depends on facts about the pull request.
func limitsSomeWork(rule config.Rule) bool {
	when := rule.When
	fromEvent := config.When{Workflow: when.Workflow, Job: when.Job, Event: when.Event, Mode: when.Mode}
	return (rule.Counts() || rule.MaxBudgetUSD > 0) && !reflect.DeepEqual(when, fromEvent)
}

// stop keeps the agent from running, if there is a reason. A skip comes first, since it needs no limit checked.
func (c *capper) stop(ctx context.Context, skip, refusal text.Problem) {
	if !refusal.IsZero() {
		// An earlier release of adopt left some agents' steps with no condition, so the arguments must stop those.
		c.result.Args = c.result.Args.With(agent.Limits{MaxTurns: 1}).WithNoBudget()
		c.result.MaxTurns = 1
	}
	switch {
	case !skip.IsZero():
		c.result.Skip = skip.Cause
		c.reply(ctx, skip)
	case !refusal.IsZero():
		c.result.Refusal = refusal
		c.reply(ctx, refusal)
	}
}

// reply tells a person who asked by a mention, since nobody watches the checks of a comment.
// Most adopted jobs cannot write, which is no fault.
func (c *capper) reply(ctx context.Context, why text.Problem) {
	e := c.Event
	firstAgent := c.Leg == 0 && c.EarlierSteps == 0
	if c.gh == nil || !firstAgent || e.Sender.IsBot() || e.Issue.Number == 0 || !c.trigger().Mentioned {
		return
	}
	// The reads may have used up the step's time.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), replyPatience)
	defer cancel()
	body := doc.Doc{doc.Paragraph(doc.Prose("The agent did not run. " + why.Message()))}.Markdown()
	_, err := c.gh.CreateComment(ctx, e.Issue.Number, markdown.Inert(body, c.Config.Trigger.Phrase))
	if !errors.Is(err, github.ErrForbidden) {
		c.warn("Whoever asked could not be told", err)
	}
}
