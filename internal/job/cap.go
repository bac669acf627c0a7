package job

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
	"github.com/scopefit/scopefit/internal/workflow"
)

// CapInput describes an agent's step that a workflow has already decided to run.
type CapInput struct {
	Origin
	Config config.Config
	Log    *slog.Logger
	Now    time.Time // zero for the present

	// Leg is the job's place among the Legs of its matrix, from 0. EarlierSteps counts the job's cap steps before this one.
	Leg, Legs, EarlierSteps int

	Args   agent.Args   // the step's claude_args
	Inputs agent.Limits // stated outside Args, for releases of claude-code-action that have no claude_args
	Env    agent.Limits // the model and effort in the environment, which win over Args

	// Mode, Kind and Pull say what the work is, where the event would mislead.
	Mode agent.Mode
	Kind sizing.JobKind
	Pull int
	// Step is what the agent can do, besides what Args allow.
	Step policy.Step

	Resize  bool // the sized limits win over the workflow's own
	Observe bool // report the decision, and apply none of it
}

// CapResult is what the agent's step and the run's page are told.
type CapResult struct {
	// There are two ways not to run. Skip names a rule that wants no run, and leaves the job green.
	// Refusal says that a limit is reached or cannot be checked, and must fail the job.
	Skip    string
	Refusal text.Problem

	Reason   string // the decision in a few words
	Args     agent.Args
	MaxTurns int    // the cap that was decided, even if Args do not carry it; 0 for none
	Since    string // the pull request's head that this job last finished reviewing
	NewFiles string // under only_new, the paths to review as a JSON array
	Capped   Capped // for the record step
	ForkPull int    // a fork's pull request that the work is on, if the event does not show that

	Warnings []string
	Summary  doc.Doc
}

// A capper is one call of [Cap].
type capper struct {
	CapInput
	gh     *github.Repository
	result CapResult

	ledger      ledger.Contents
	ledgerErr   error
	factsErr    error                // in reading the pull request
	commits     []github.Commit      // all of the pull request's, if they came with its files
	filesAtHead []github.ChangedFile // nil unless they are all known, and are those of the event's head
	partial     bool                 // the agent is told to review only some of them
	ownRuns     []github.PastRun     // of this job's workflow, once listed
	ownRunsFrom time.Time
}

// Cap sets the limits of the step, or says that it must not run. It does not
// fail. If it cannot read what a limit depends on, it refuses the run. Of anything
// else it warns, and decides without that.
func Cap(ctx context.Context, gh *github.Repository, in CapInput) CapResult {
	in.Now = cmp.Or(in.Now, time.Now())
	c := &capper{CapInput: in, gh: gh}
	work := c.gatherWork(ctx)
	decision := policy.Decide(work, agent.Limits{}, in.Config)
	if work.Kind == "" { // else the issue's text is not what is asked for
		var err error
		if decision, err = bot.WithWord(ctx, gh, in.Event.Issue, work.Comment, decision, in.Config); err != nil {
			in.Log.Info("Going on without the label's history", "error", err) // it changes no limit
		}
	}
	decision.Size.Log(in.Log)
	fingerprint := c.reviewOnlyNew(ctx, work, &decision)
	refusal := c.checkLimits(ctx, work, decision)
	c.explain(work, decision, refusal)
	c.apply(work, decision)
	c.result.Capped.Run.Patches = string(fingerprint)
	if !c.observing() {
		c.stop(ctx, decision.Skip, refusal)
	} else if decision.Skip.IsZero() && !refusal.IsZero() {
		c.warnf("This run would be refused, if scopefit were not only observing. %s", refusal.Message())
	}
	return c.result
}

func (c *capper) observing() bool { return c.Observe || c.Config.DryRun }

// apply gives the step its arguments, and the record step what it must know of them.
func (c *capper) apply(w policy.Work, d policy.Decision) {
	r := &c.result
	run := runs.Run{
		At: c.Now, Issue: cmp.Or(w.Pull, c.Event.Issue.Number), Requester: c.Event.Sender.Login, Mode: d.Limits.Mode,
		Partial: c.partial,
		Predicted: runs.Prediction{
			MaxTurns: d.Size.MaxTurns, Complexity: d.Size.Complexity, Oversize: d.Size.Oversize, Files: d.Size.FilesToRead,
			Overruled: d.Overruled,
		},
	}
	inForce := w.Stated
	r.Args = c.Args
	if !c.observing() {
		inForce = d.Limits
		run.Arm = d.Arm
		r.Args = c.Args.With(flagsToWrite(d.Limits, w.Stated)).WithoutFallbackTo(cmp.Or(c.Env.Model, d.Limits.Model))
	}
	r.MaxTurns = d.Limits.MaxTurns
	r.Capped = Capped{Run: run, Limits: inForce}
	r.Capped.Sized = !c.observing() && !d.FixedCap && (w.Stated.MaxTurns == 0 || w.Resize && !w.LedgerUnread)
}

// flagsToWrite leaves out the limits that the workflow states already. The cap is always
// written, since claude-code-action fails some runs that succeeded unless it has an equals sign.
func flagsToWrite(run, stated agent.Limits) agent.Limits {
	flags := agent.Limits{MaxTurns: run.MaxTurns}
	for _, key := range agent.Keys() {
		if value := key.Of(run); value != "" && value != key.Of(stated) {
			_ = flags.Set(key.Option, value) // Set reads whatever Of gives
		}
	}
	return flags
}

// explain writes the reason, the summary, and warnings of what in the workflow undoes the decision.
func (c *capper) explain(w policy.Work, d policy.Decision, refusal text.Problem) {
	starts := d.Skip.IsZero() && refusal.IsZero()
	turns := d.Limits.MaxTurns
	reason := "capped at " + text.Count(turns, "turn")
	switch {
	case !d.Skip.IsZero():
		reason = "skipped: " + d.Skip.Cause
	case !refusal.IsZero():
		reason = "refused: " + refusal.Cause
	case turns == 0 && !w.UnreadTurns:
		reason = "no cap, because the ledger could not be read"
	case turns == 0:
		reason = "the workflow's own --max-turns stays"
	case turns == w.Stated.MaxTurns && !w.Resize:
		reason = fmt.Sprintf("the workflow's own cap of %s stays", text.Count(turns, "turn"))
		if 2*turns <= d.Size.MaxTurns {
			c.warnf("The workflow's cap of %d turns is far below the %d that this work calls for, "+
				"and a run that hits it is wasted. Raise it, or set `resize: true` on this step.", turns, d.Size.MaxTurns)
		}
	}
	if starts {
		c.warnOfVariables(w.Stated, d.Limits)
	}
	if c.observing() {
		reason = "only observing; otherwise " + reason
	}

	column := "This run"
	if c.observing() || !starts {
		column = "Would be"
	}
	rows := [][]doc.Text{doc.Row("", "The workflow states", column)}
	for _, key := range agent.Keys() {
		if before, after := key.Of(w.Stated), key.Of(d.Limits); key.Flag != "" && before+after != "" {
			values := doc.Row(cmp.Or(before, "none"), cmp.Or(after, "none"))
			rows = append(rows, append([]doc.Text{doc.Code(key.Flag)}, values...))
		}
	}
	c.result.Reason = reason
	c.result.Summary = append(c.result.Summary,
		doc.Heading(3, doc.Prose("scopefit: "+text.Truncate(reason, 300))),
		doc.Table("lll", rows...),
		doc.List(doc.Each(doc.Prose, d.Reasons...)...))
}

// warnOfVariables names each variable of the environment that undoes what the rules chose.
func (c *capper) warnOfVariables(stated, chosen agent.Limits) {
	const undone = "The rules choose the %[1]s %[2]s, but %[3]s in the environment wins over it. " +
		"Remove the variable, and put --%[1]s in claude_args."
	if c.Env.Model != "" && chosen.Model != stated.Model {
		c.warnf(undone, "model", chosen.Model, workflow.ModelVariable)
	}
	if c.Env.Effort != "" && chosen.Effort != stated.Effort {
		c.warnf(undone, "effort", chosen.Effort, workflow.EffortVariable)
	}
}

func (c *capper) warnf(format string, args ...any) {
	c.result.Warnings = append(c.result.Warnings, fmt.Sprintf(format, args...))
}

// warn reports a failure and what follows from it, if there was one.
func (c *capper) warn(consequence string, err error) {
	if err != nil {
		c.warnf("%s: %v", consequence, err)
	}
}
