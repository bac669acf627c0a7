// Package replay runs events through the real bot with no credentials and no
// effects. It writes down what the bot would have changed, and each answer that
// it had to assume in place of GitHub's.
package replay

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
)

// A Kind is a kind of change on GitHub.
type Kind string

// The kinds of effect.
const (
	AddLabel      Kind = "add_label"
	RemoveLabel   Kind = "remove_label"
	React         Kind = "react"
	CreateComment Kind = "create_comment"
	EditComment   Kind = "edit_comment"
	Dispatch      Kind = "dispatch"
	CancelRun     Kind = "cancel_run"
	CreateIssue   Kind = "create_issue"
)

// An Effect is one change that the bot would make.
type Effect struct {
	Kind   Kind              `json:"kind"`
	Name   string            `json:"name,omitempty"` // of the label, the workflow or the new issue
	Body   string            `json:"body,omitempty"`
	Inputs map[string]string `json:"inputs,omitempty"`
}

// A Result is what one event would do.
type Result struct {
	Reason  string   `json:"reason"`
	Effects []Effect `json:"effects"`
	Assumed []string `json:"assumed"`
}

// A Player plays events in order, each seeing the effects of those before it.
type Player struct {
	Config   config.Config
	Workflow []byte // the file that is dispatched

	memory  memory
	threads map[event.Ref]*thread
	lastID  int64
}

// Play handles one event as if it had just happened.
func (p *Player) Play(ctx context.Context, e event.Event) (Result, error) {
	if p.threads == nil {
		p.threads, p.memory = map[event.Ref]*thread{}, memory{}
	}
	if p.threads[e.Ref()] == nil {
		p.threads[e.Ref()] = &thread{}
	}
	if e.Run != nil {
		p.memory.identify(e.Repo, *e.Run)
	}
	offline := &offline{Player: p, thread: p.threads[e.Ref()], event: e, result: Result{Effects: []Effect{}, Assumed: []string{}}}
	b := bot.Bot{
		GitHub: offline, Memory: p.memory, Starter: bot.Dispatcher{}, CheckRuns: true,
		Log: slog.New(slog.DiscardHandler),
		Adjust: func(cfg *config.Config) {
			*cfg = p.Config
			cfg.DryRun = false // or there would be nothing to show
		},
		Now: func() time.Time { return timeOf(e) },
	}
	outcome, err := b.Handle(ctx, e)
	if outcome.Request != nil {
		offline.assume("the event has only just happened, and no run but these counts towards the limits")
	}
	offline.result.Reason = outcome.Reason
	return offline.result, err
}

func timeOf(e event.Event) time.Time {
	switch {
	case e.Comment != nil:
		return cmp.Or(e.Comment.CreatedAt, time.Now())
	case e.Action == "opened":
		return cmp.Or(e.Issue.CreatedAt, time.Now())
	}
	return cmp.Or(e.Issue.UpdatedAt, time.Now())
}

func (o *offline) assume(what string) {
	if !slices.Contains(o.result.Assumed, what) {
		o.result.Assumed = append(o.result.Assumed, what)
	}
}

func (o *offline) do(effect Effect) { o.result.Effects = append(o.result.Effects, effect) }

func (p *Player) nextID() int64 {
	p.lastID++
	return p.lastID
}
