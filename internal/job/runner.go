package job

import (
	"log/slog"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/workspace"
)

// An Origin says which workflow job a step is in, and what started it.
type Origin struct {
	Event event.Event
	Run   event.Run // its Path is the workflow's file name
	Job   string    // its id in the workflow
}

// OnPullEvent reports whether a pull request's own event started the workflow.
func (o Origin) OnPullEvent() bool { return isPullEvent(o.Event.Name) }

// A Runner is what the steps before and after the agent have to work with.
type Runner struct {
	Origin
	GitHub   *github.Repository
	Config   config.Config
	Adjust   func(*config.Config) // what the step has changed in Config
	Checkout workspace.Checkout

	Branch, Commit string // that the workflow runs on
	Attempt        string // the number of the agent's latest attempt
	Cancelled      bool

	Log  *slog.Logger
	Warn func(consequence string, err error) // does nothing if err is nil
}

func (r Runner) workingCopy(t Ticket) workingCopy {
	return workingCopy{Checkout: r.Checkout, Request: t.Request, OnPullEvent: r.Event.Issue.IsPull}
}
