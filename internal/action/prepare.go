package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/text/markdown"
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
		s.output("branch", job.WorkBranch(t.Ref.Number))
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
	settings, err := s.hookSettings()
	if err != nil {
		return job.Setup{}, fmt.Errorf("registering the budget reminders: %w", err)
	}
	setup := job.Setup{BudgetUSD: own.Limits().BudgetUSD, Escape: loggable, Launch: job.Launch{
		Own: own.Words(), Settings: settings, Model: s.GetInput("model"),
		Tools: agent.SplitTools(s.GetInput("allowed_tools")), TestCommand: s.GetInput("test_command"),
	}}
	if t.Ask != "" {
		setup.AskFile, err = s.writeTemp("request.md", []byte(markdown.CleanTrusted(t.Ask)))
		setup.AskFile = filepath.ToSlash(setup.AskFile)
	}
	return setup, err
}

// agentOutputs sets up the agent step that comes next.
func (s *step) agentOutputs(next job.Step) {
	s.output("prompt", loggable(next.Prompt))
	s.output("claude_args", next.Launch.String())
	if model := next.Launch.Chosen.Model; model != "" && s.Getenv("ANTHROPIC_MODEL") != "" {
		s.export("ANTHROPIC_MODEL", model) // which outranks --model
	}
	// These turn on the hook's reminders of the turns that are left.
	s.export("SCOPEFIT_MAX_TURNS", strconv.Itoa(next.Launch.MaxTurns))
	s.export("SCOPEFIT_ATTEMPT", strconv.Itoa(next.Attempt))
}

func (s *step) workspace() string { return cmp.Or(s.Getenv("GITHUB_WORKSPACE"), ".") }

// hookSettings writes Claude Code settings that run this binary after each round of tool calls.
func (s *step) hookSettings() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	const settings = `{"hooks":{"PostToolBatch":[{"hooks":[{"type":"command","command":%q}]}]}}`
	path, err := s.writeTemp("settings.json", fmt.Appendf(nil, settings, agent.Quote(filepath.ToSlash(binary))+" hook"))
	return filepath.ToSlash(path), err
}
