package action

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/report"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// capPatience is how long the agent waits for all of cap's calls together.
const capPatience = 20 * time.Second

// capInputs are the inputs of cap, checked.
type capInputs struct {
	args   agent.Args
	stated agent.Limits
	// unread lists the flags whose value is no limit that we know, such as the 0
	// that turns one off. The workflow has stated them all the same.
	unread []string

	mode            agent.Mode
	kind            sizing.JobKind
	pull            int
	resize, observe bool
}

// cap sets the limits of a run that the workflow has already decided on.
func (s *step) cap(ctx context.Context) error {
	in, err := s.capInputs()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, capPatience)
	defer cancel()
	cfg := s.configOrDefault(ctx, "Going on with the starting cap")
	in.observe = in.observe || cfg.DryRun

	work := s.gatherWork(ctx, in, cfg)
	var since string
	work.EarlierRuns, since = s.reviewedBefore(ctx, work, cfg)
	s.output("since", since)
	decision := policy.Decide(work, agent.Limits{}, cfg)
	decision.Size.Log(s.log)
	s.capOutputs(in, work, decision, cmp.Or(decision.Skip.Cause, s.overQuota(ctx, work, decision, cfg)))
	return nil
}

func (s *step) capInputs() (in capInputs, err error) {
	written := s.Getenv("INPUT_CLAUDE_ARGS") // GetInput would trim it
	if in.args, err = agent.ParseArgs(written); in.args.String() != written {
		return in, usagef("the input claude_args cannot be read: %w", err)
	}
	s.warn("claude_args may not be read as it was meant", err)

	// The inputs are for the releases of claude-code-action that have no claude_args.
	// What is no limit states nothing, as for the flags.
	var outside, overriding agent.Limits
	_ = outside.Set("max_turns", cmp.Or(s.GetInput("max_turns"), s.Getenv("CLAUDE_CODE_MAX_TURNS")))
	_ = outside.Set("model", s.GetInput("model"))
	_ = overriding.Set("model", s.Getenv("ANTHROPIC_MODEL"))
	in.stated = overriding.Over(in.args.Limits()).Over(outside)
	for _, arg := range in.args.List() {
		if key, isLimit := agent.KeyNamed(arg.Flag); isLimit && !arg.Lost && arg.Value() != "" && key.Of(in.args.Limits()) == "" {
			in.unread = append(in.unread, arg.Flag)
		}
	}

	switch mode := strings.ToLower(s.GetInput("mode")); mode {
	case "", "auto":
	case string(sizing.Triage), string(sizing.OpenEnded), string(policy.Asked):
		in.kind = sizing.JobKind(mode)
	default:
		if in.mode, err = agent.ParseMode(mode); err != nil {
			return in, usagef("the input mode is %q; use ask, review, plan, implement, request, triage or open-ended", text.Truncate(mode, 40))
		}
	}
	if pull := s.GetInput("pull_request"); pull != "" {
		if in.pull, err = strconv.Atoi(strings.TrimPrefix(pull, "#")); err != nil || in.pull <= 0 {
			return in, usagef("the input pull_request is %q; give the pull request's number", text.Truncate(pull, 40))
		}
	}
	if in.resize, err = s.boolInput("resize"); err != nil {
		return in, err
	}
	if in.resize {
		in.unread = nil
	}
	in.observe, err = s.boolInput("observe")
	return in, err
}

func (s *step) boolInput(name string) (bool, error) {
	switch value := s.GetInput(name); strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0", "":
		return false, nil
	default:
		return false, usagef("the input %s is %q; use true or false", name, text.Truncate(value, 40))
	}
}

// capOutputs tells the later steps, and the summary, what was decided. skip, if
// not empty, is why the agent should not run.
func (s *step) capOutputs(in capInputs, w policy.Work, d policy.Decision, skip string) {
	run, reasons := d.Limits, d.Reasons
	reason := fmt.Sprintf("capped at %s", text.Count(run.MaxTurns, "turn"))
	if slices.Contains(in.unread, "--max-turns") && !d.FixedCap {
		run.MaxTurns, reason = 0, "the workflow's own --max-turns stays"
	} else if in.stated.MaxTurns > 0 && !in.resize && run.MaxTurns == in.stated.MaxTurns {
		reason = fmt.Sprintf("the workflow's own cap of %s stays", text.Count(run.MaxTurns, "turn"))
		if skip == "" && 2*run.MaxTurns <= d.Size.MaxTurns {
			s.annotate("warning", fmt.Sprintf("The workflow's cap of %d turns is far below the %d that this work calls for, and a run that hits it is wasted. "+
				"Raise it, or set `resize: true` on this step.", run.MaxTurns, d.Size.MaxTurns), map[string]string{"title": "scopefit"})
		}
	}
	if slices.Contains(in.unread, "--max-budget-usd") {
		run.BudgetUSD = 0
	}
	if skip != "" {
		reason = "skipped: " + skip
	}
	if skip == "" && s.Getenv("ANTHROPIC_MODEL") != "" && run.Model != in.stated.Model {
		s.annotate("warning", fmt.Sprintf("The rules choose the model %s, but ANTHROPIC_MODEL in the environment wins over it. "+
			"Remove the variable, and put --model in claude_args.", run.Model), map[string]string{"title": "scopefit"})
	}
	args := in.args.With(changed(run, in.stated))
	if in.observe {
		reason = "only observing; otherwise " + reason
	}
	s.summary(report.Cap(reason, in.stated, run, reasons, !in.observe && skip == ""))
	if in.observe {
		args, skip, d.Arm, run = in.args, "", "", agent.Limits{Mode: run.Mode}.Over(in.stated)
	}
	if skip != "" { // the check is green, and cap may not comment
		s.annotate("notice", "The agent did not run. "+skip, map[string]string{"title": "scopefit"})
	}

	s.log.Info("Decided", "should_run", skip == "", "reason", reason, "mode", run.Mode, "max_turns", d.Limits.MaxTurns)
	s.output("should_run", strconv.FormatBool(skip == ""))
	s.output("reason", reason)
	s.output("max_turns", strconv.Itoa(d.Limits.MaxTurns))
	s.output("mode", string(run.Mode))
	s.output("claude_args", args.String())
	s.output("model", run.Model)
	s.passToRecord(job.Ticket{
		Request: request.Request{
			Ref: event.Ref{Repo: s.event.Repo, Number: cmp.Or(w.Pull, s.event.Issue.Number)}, Requester: s.event.Sender.Login, Limits: run, Arm: d.Arm,
			Size: request.Size{Mode: d.Size.Mode, MaxTurns: d.Size.MaxTurns, Oversize: d.Size.Oversize, Complexity: d.Size.Complexity},
		},
		Capped: &job.Capped{Files: d.Size.FilesToRead},
	})
}

// changed is the limits whose flags are to be written. The cap always is, since
// claude-code-action fails some runs that succeeded unless it has an equals sign.
func changed(run, stated agent.Limits) agent.Limits {
	l := agent.Limits{MaxTurns: run.MaxTurns}
	for _, key := range agent.Keys() {
		if value := key.Of(run); value != "" && value != key.Of(stated) {
			_ = l.Set(key.Option, value) // Set reads whatever Of gives
		}
	}
	return l
}

// capFailed lets the agent run as it would have without the step.
func (s *step) capFailed() {
	s.output("should_run", "true")
	s.output("reason", "scopefit failed, so the arguments are as they were")
	s.output("claude_args", s.Getenv("INPUT_CLAUDE_ARGS"))
	s.passToRecord(job.Ticket{Request: request.Request{Ref: s.event.Ref()}, Capped: &job.Capped{}})
}

// configOrDefault does not fail. A config that cannot be read may have turned the ledger off, so the default has it off.
func (s *step) configOrDefault(ctx context.Context, consequence string) config.Config {
	cfg, err := s.config(ctx)
	if err != nil {
		s.warn(consequence, err)
		cfg = config.Default()
		s.adjust(&cfg)
		cfg.Ledger = "off"
	}
	return cfg
}
