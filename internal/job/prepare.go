package job

import (
	"cmp"
	"context"
	"fmt"
)

// maxPromptBytes leaves the variable's name room within the 128 KiB that Linux
// allows it: claude-code-action passes the prompt in the environment.
const maxPromptBytes = 127 << 10

// ErrLongTask refuses a task that could not reach the agent.
var ErrLongTask = fmt.Errorf("claude-code-action can take %d", maxPromptBytes)

// A Step is what one agent step is started with.
type Step struct {
	Prompt  string // empty for tag mode, which writes its own
	Launch  Launch
	Attempt int
}

// A Setup is what the workflow and its runner bring to a run.
type Setup struct {
	Launch    Launch  // the workflow's own arguments, model, tools and test command
	BudgetUSD float64 // among those arguments
	AskFile   string  // holds the ticket's Ask, if it has one
	// Escape makes a prompt safe for the runner's log.
	Escape func(string) string
}

// Prepare readies the checkout for the ticket's run. The state has no Work
// after an error, whose text it keeps for the person who asked.
func (r Runner) Prepare(ctx context.Context, t Ticket, setup Setup) (State, error) {
	// A resumed session counts its budget afresh, so Record must know the workflow's own too.
	t.BudgetUSD = cmp.Or(t.BudgetUSD, setup.BudgetUSD)
	c := r.workingCopy(t)
	work, err := c.begin(ctx, r.GitHub)
	if err == nil {
		err = work.pin(ctx, r.GitHub, t)
	}
	if err != nil {
		return Blocked(t, err), err
	}
	headMoved := work.Pull != nil && t.HeadSHA != "" && t.HeadSHA != work.Pull.HeadSHA
	if headMoved {
		t.Task = cmp.Or(t.Task, t.Standby)
	}
	if size := len(setup.Escape(t.Task)); size > maxPromptBytes {
		err = fmt.Errorf("the task is %d bytes long, and %w", size, ErrLongTask)
	}
	if err == nil {
		err = c.enter(ctx, work, t.Task == "")
	}
	if err == nil && !c.OnPullEvent {
		err = c.useBaseSettings(ctx, work)
	}
	if err != nil {
		return Blocked(t, err), err
	}
	st := NewState(t)
	setup.Launch.Fork = t.Fork || work.Pull != nil && work.Pull.Fork
	distrusted := c.OnPullEvent && work.ByBot && !work.Ours
	st.Prepared = true
	st.Work = &work
	st.Launch = setup.launch(t, headMoved, distrusted)
	return st, nil
}

// Blocked is the state of a job whose agent cannot start.
func Blocked(t Ticket, obstacle error) State {
	st := NewState(t)
	st.Prepared = true
	st.Obstacle = obstacle.Error()
	return st
}

// FirstStep starts the agent of a prepared job.
func (st State) FirstStep() Step {
	l := st.Launch
	l.MaxTurns = st.Ticket.MaxTurns
	l.BudgetUSD = st.Ticket.BudgetUSD
	l.Chosen = st.Ticket.Limits
	return Step{Prompt: st.Ticket.Task, Launch: l, Attempt: 1}
}

// BaseBranch is the base_branch of a prepared job. Tag mode works on a pull
// request's own branch, and takes trusted settings from this one.
func (st State) BaseBranch() string {
	if w := st.Work; w.Pull == nil || w.From != w.Pull.HeadRef {
		return w.From
	}
	return st.Ticket.Ref.Repo.DefaultBranch
}

// launch promises no tests on a pull request that claude-code-action distrusts, where it denies them.
func (s Setup) launch(t Ticket, headMoved, distrusted bool) Launch {
	l := s.Launch
	l.Mode = t.Mode
	l.TagMode = t.Task == ""
	if l.TestCommand != "" && !l.runsNoCode() && !distrusted {
		l.Notes = append(l.Notes, "You may run the project's tests with: "+l.TestCommand+" .")
	}
	if l.TagMode { // else the task says it
		l.Notes = append(l.Notes, tagModeNotes(t, s.AskFile)...)
	}
	if headMoved {
		l.Notes = append(l.Notes, "The pull request has had new commits since the request was made, at "+t.HeadSHA+".")
	}
	return l
}

// tagModeNotes tell the agent what a packed task would, where claude-code-action writes the prompt.
func tagModeNotes(t Ticket, askFile string) []string {
	notes := []string{fmt.Sprintf("You have %d turns. "+
		"In a comment, '/scopefit run' asks you to do the work of this issue or pull request.", t.MaxTurns)}
	switch {
	case t.Mode.ReadOnly():
		notes = append(notes, "This request is read-only ("+string(t.Mode)+"): answer in your comment, and change no files.")
	case t.Size.Oversize:
		notes = append(notes, "This request is probably too big for one run. "+
			"Plan it in slices first, commit after each, and end by saying which remain.")
	}
	notes = append(notes, t.IssueState.Notes()...)
	if askFile != "" {
		notes = append(notes, "The comment that triggered you is not the whole request. "+
			"Read all of it first, in "+askFile+" , and carry that out.")
	}
	return notes
}
