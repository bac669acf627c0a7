package action

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strconv"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/text/markdown"
	"github.com/scopefit/scopefit/internal/workflow"
)

// prepare readies the checkout for the agent, and gives its step the prompt and the arguments.
func (s *step) prepare(ctx context.Context) error {
	t, err := s.ticket()
	if err != nil {
		return err
	}
	setup, err := s.setup(t)
	if err == nil {
		t, err = s.recheck(ctx, t)
	}
	if err != nil {
		return errors.Join(err, s.saveState(job.Blocked(t, err)))
	}
	st, err := s.jobRunner().Prepare(ctx, t, setup)
	switch {
	case errors.Is(err, job.ErrFork), errors.Is(err, job.ErrLongTask):
		err = UsageError{err}
	case err == nil:
		s.output("branch", request.WorkBranch(t.Ref.Number))
		s.output("base_branch", st.BaseBranch())
		s.output("restrict_untrusted_prs", strconv.FormatBool(!st.Work.Ours))
		s.agentOutputs(st.FirstStep())
	}
	return errors.Join(err, s.saveState(st))
}

// setup reads prepare's inputs, and writes the files that the agent's arguments name.
func (s *step) setup(t job.Ticket) (job.Setup, error) {
	if t.Ref.Number == 0 || t.MaxTurns == 0 {
		return job.Setup{}, usagef("prepare has no request; set its input request to the output of size or accept")
	}
	own, err := agent.ParseArgs(s.GetInput("claude_args"))
	if err != nil {
		return job.Setup{}, usagef("claude_args cannot be read: %w", err)
	}
	setup := job.Setup{BudgetUSD: own.Limits().BudgetUSD, Escape: loggable, Launch: job.Launch{
		Own: own.Words(), Model: s.GetInput("model"),
		Tools: agent.SplitTools(s.GetInput("allowed_tools")), TestCommand: s.GetInput("test_command"),
		HasIDToken: s.Getenv("ACTIONS_ID_TOKEN_REQUEST_URL") != "",
	}}
	if t.Ask != "" {
		setup.AskFile, err = s.writeTemp("request.md", []byte(markdown.CleanTrusted(t.Ask)))
		setup.AskFile = filepath.ToSlash(setup.AskFile)
	}
	return setup, err
}

// agentOutputs sets up the agent step that comes next.
func (s *step) agentOutputs(next job.Step) {
	if next.Launch.Plugin = s.plugin(next.Launch.Brief()); next.Launch.Plugin != "" {
		// A hook that the project registers too must go by the same brief.
		s.export(agent.BriefVariable, next.Launch.Plugin+"/"+briefFile)
	}
	s.output("prompt", loggable(next.Prompt))
	s.output("claude_args", next.Launch.String())
	s.overrideVariable(workflow.ModelVariable, next.Launch.Chosen.Model)
	s.overrideVariable(workflow.EffortVariable, next.Launch.Chosen.Effort)
	// claude-code-action ends at the first result, even if a subagent is still at work in the background.
	s.export(workflow.ForegroundVariable, cmp.Or(s.Getenv(workflow.ForegroundVariable), "1"))
	s.export("SCOPEFIT_MAX_TURNS", strconv.Itoa(next.Launch.MaxTurns))
	s.export("SCOPEFIT_ATTEMPT", strconv.Itoa(next.Attempt))
}

// overrideVariable gives a choice to the variable that would otherwise win over its flag.
func (s *step) overrideVariable(name, chosen string) {
	if chosen != "" && s.Getenv(name) != "" {
		s.export(name, chosen)
	}
}

func (s *step) workspace() string { return cmp.Or(s.Getenv("GITHUB_WORKSPACE"), ".") }
