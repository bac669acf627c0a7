package policy

import (
	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/sizing"
)

// WorkOf is what gets sized when asker says words about an issue.
func WorkOf(issue event.Issue, words string, asker event.User, cfg config.Config) Work {
	w := Work{Occasion: Occasion{Subject: int64(issue.Number), Author: issue.Author.Login}, Request: sizing.Request{
		Title: issue.Title, Body: issue.Body, Comment: words, Borrowed: !asker.Is(issue.Author.Login),
		OnPull: issue.IsPull, Labels: issue.Labels, SubIssues: issue.SubIssues, Thread: issue.Comments,
		GitHubTools: cfg.GitHubTools,
	}}
	if issue.IsPull {
		w.Pull = issue.Number
	}
	return w
}

// A Trigger is what is known of why a workflow runs its agent, besides the event.
type Trigger struct {
	Mentioned bool   // the event asks for the run
	Words     string // in which it does; empty if the issue itself is the request

	// The workflow may say what the work is, and name a pull request where the event has none.
	Mode agent.Mode
	Kind sizing.JobKind
	Pull int

	Step Step
}

// WorkOn is the work of a run that a workflow has decided on by itself. The
// event says what it is, unless the trigger does, or the step can do more than the event suggests.
func WorkOn(e event.Event, t Trigger, cfg config.Config) Work {
	w := WorkOf(e.Issue, t.Words, e.Sender, cfg)
	w.Event = e.Name
	w.Action = e.Action
	w.Final = true
	named := t.Pull != 0 && !w.OnPull
	if named {
		w.OnPull = true
		w.Pull = t.Pull
		w.Subject = int64(t.Pull)
	}
	if e.Pull != nil {
		w.Draft = e.Pull.Draft
		w.FilesToRead = e.Pull.ChangedFiles
	}
	switch mentioned := t.Mentioned && !named; {
	case t.Kind != "":
		w.Kind = t.Kind
	case t.Mode == agent.Review && !mentioned:
		w.Kind = sizing.PullReview
	case t.Mode != "", mentioned:
		w.Mode = t.Mode
	case named, e.Name == event.PullRequest, e.Name == event.PullRequestTarget:
		w.Kind = sizing.PullReview
	case e.Name == event.Issues:
		w.Kind = sizing.Triage
	default:
		w.Kind = sizing.OpenEnded
	}
	w.Access = t.Step.access(w.Kind == sizing.PullReview)
	if w.Kind == sizing.Triage && w.Access == Changes {
		w.Kind = sizing.Change
	}
	if t.Mentioned && w.Kind == "" && (t.Step.CanPush == nil || *t.Step.CanPush) { // claude-code-action adds tools to edit and commit
		w.Access = Changes
	}
	if w.Kind != "" {
		w.Mode = w.Kind.Mode()
	}
	return w
}

// Unasked makes w the work of a run that its event starts, with no words from anyone.
func (w Work) Unasked(cfg config.Config) Work {
	e := event.Event{Name: w.Event, Action: w.Action, Issue: event.Issue{IsPull: w.OnPull}}
	job := WorkOn(e, Trigger{Mode: w.Mode}, cfg)
	w.Kind = job.Kind
	w.Mode = job.Mode
	w.Final = job.Final
	return w
}
