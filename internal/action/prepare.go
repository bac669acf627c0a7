package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/scopefit/scopefit/internal/bot/deliver"
	"github.com/scopefit/scopefit/internal/markdown"
	"github.com/scopefit/scopefit/internal/workspace"
)

// maxPromptBytes leaves the variable's name room within the 128 KiB that Linux
// allows it: claude-code-action passes the prompt in the environment.
const maxPromptBytes = 127 << 10

// prepare readies the checkout for the agent, and gives its step the prompt and the arguments.
func (s *step) prepare(ctx context.Context) error {
	t, err := s.ticket()
	if err != nil {
		return err
	}
	st := state{result: result{Ticket: t}, Prepared: true, MaxTurns: t.MaxTurns}
	if err = s.ready(ctx, &st); err != nil {
		st.Obstacle = err.Error() // for deliver to pass on
	}
	return errors.Join(err, s.saveState(st))
}

func (s *step) ready(ctx context.Context, st *state) (err error) {
	t := &st.Ticket
	if t.Ref.Number == 0 || t.MaxTurns == 0 {
		return usagef("prepare has no request; set its input request to the output of size or accept")
	}
	courier := s.courier(*t)
	work, err := courier.Begin(ctx)
	if errors.Is(err, deliver.ErrFork) {
		return UsageError{err}
	} else if err != nil {
		return err
	}
	overtaken := work.Pull != nil && t.HeadSHA != "" && t.HeadSHA != work.Pull.HeadSHA
	if overtaken {
		t.Task = cmp.Or(t.Task, t.Standby)
	}
	prompt := loggable(t.Task)
	if len(prompt) > maxPromptBytes {
		return usagef("the task is %d bytes long, and claude-code-action can take %d", len(prompt), maxPromptBytes)
	}
	if st.Launch, err = s.launch(*t); err != nil {
		return err
	}
	if overtaken {
		st.Launch.Notes = append(st.Launch.Notes, "The pull request has had new commits since the request was made, at "+t.HeadSHA+".")
	}

	if !st.Launch.TagMode { // tag mode makes the branch itself
		err = courier.Enter(ctx, work)
	}
	// On a pull request's own events claude-code-action does this, and would lose the files if we had.
	if err == nil && !s.event.Issue.IsPull {
		err = courier.TrustBase(ctx, work)
	}
	if err != nil {
		return err
	}
	st.Work = &work

	s.output("branch", deliver.WorkBranch(t.Ref.Number))
	// Tag mode works on a pull request's own branch, and takes trusted settings from base_branch.
	if work.Pull != nil && work.From == work.Pull.HeadRef {
		work.From = t.Ref.Repo.DefaultBranch
	}
	s.output("base_branch", work.From)
	first := st.Launch
	first.MaxTurns, first.BudgetUSD = t.MaxTurns, t.BudgetUSD
	s.agentOutputs(prompt, first, 1)
	return nil
}

// agentOutputs sets up the agent step that comes next.
func (s *step) agentOutputs(prompt string, l launch, attempt int) {
	s.output("prompt", prompt)
	s.output("claude_args", l.String())
	// These turn on the hook's reminders of the turns that are left.
	s.export("SCOPEFIT_MAX_TURNS", strconv.Itoa(l.MaxTurns))
	s.export("SCOPEFIT_ATTEMPT", strconv.Itoa(attempt))
}

func (s *step) courier(t ticket) deliver.Courier {
	return deliver.Courier{GitHub: s.github, Request: t.Request, Checkout: workspace.Checkout{
		Dir: s.workspace(), Remote: s.serverURL() + "/" + s.event.Repo.FullName() + ".git", Token: s.token,
	}}
}

func (s *step) workspace() string { return cmp.Or(s.Getenv("GITHUB_WORKSPACE"), ".") }

func (s *step) launch(t ticket) (l launch, err error) {
	l = launch{
		Mode: t.Mode, TagMode: t.Task == "", Model: s.GetInput("model"),
		Tools: splitTools(s.GetInput("allowed_tools")), TestCommand: s.GetInput("test_command"),
	}
	if l.Own, err = splitWords(s.GetInput("claude_args")); err != nil {
		return l, usagef("claude_args cannot be read: %w", err)
	}
	if l.Settings, err = s.hookSettings(); err != nil {
		return l, fmt.Errorf("registering the budget reminders: %w", err)
	}
	if l.TestCommand != "" && !l.Mode.ReadOnly() {
		l.Notes = append(l.Notes, "You may run the project's tests with: "+l.TestCommand+" .")
	}
	if !l.TagMode {
		return l, nil // the task says all the rest
	}
	l.Notes = append(l.Notes, tagModeNotes(t)...)
	if t.Ask != "" {
		path, err := s.writeTemp("request.md", []byte(markdown.Clean(t.Ask)))
		if err != nil {
			return l, err
		}
		l.Notes = append(l.Notes, "The comment that triggered you is not the whole request. Read all of it first, in "+filepath.ToSlash(path)+" , and carry that out.")
	}
	return l, nil
}

// tagModeNotes tell the agent what a packed task would, where claude-code-action writes the prompt.
func tagModeNotes(t ticket) []string {
	notes := []string{fmt.Sprintf("You have %d turns. In a comment, '/scopefit run' asks you to do the work of this issue or pull request.", t.MaxTurns)}
	switch {
	case t.Breakdown:
		notes = append(notes, "This issue is too big for one run. Change no files: answer with a breakdown into two to six sub-issues, in order, each with a title and what it covers.")
	case t.Mode.ReadOnly():
		notes = append(notes, "This request is read-only ("+string(t.Mode)+"): answer in your comment, and change no files.")
	case t.Size.Oversize:
		notes = append(notes, "This request is probably too big for one run. Plan it in slices first, commit after each, and end by saying which remain.")
	}
	return notes
}

// hookSettings writes Claude Code settings that run this binary after each round of tool calls.
func (s *step) hookSettings() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	const settings = `{"hooks":{"PostToolBatch":[{"hooks":[{"type":"command","command":%q}]}]}}`
	path, err := s.writeTemp("settings.json", fmt.Appendf(nil, settings, quote(filepath.ToSlash(binary))+" hook"))
	return filepath.ToSlash(path), err
}
