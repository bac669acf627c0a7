// Package replay runs events through the real bot with no credentials and no
// effects. It writes down what the bot would have changed, and each answer that
// it had to assume in place of GitHub's.
package replay

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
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
	Workflow []byte            // the file that is dispatched
	Added    map[string][]byte // the files that a pull request adds, by path; a payload lists none

	memory memory

	mu      sync.Mutex // held while the offline GitHub is in use
	threads map[event.Ref]*thread
	lastID  int64
}

// Play handles one event as if it had just happened.
func (p *Player) Play(ctx context.Context, e event.Event) (Result, error) {
	if p.memory == nil {
		p.memory = memory{}
	}
	if e.Run != nil {
		p.memory.identify(e.Repo, *e.Run)
	}
	var outcome bot.Outcome
	result, err := p.WithGitHub(e, func(gh bot.GitHub) (err error) {
		b := bot.Bot{
			GitHub: gh, Memory: p.memory, Starter: bot.Dispatcher{}, CheckRuns: true,
			Log: slog.New(slog.DiscardHandler),
			Adjust: func(cfg *config.Config) {
				*cfg = p.Config
				cfg.DryRun = false // or there would be nothing to show
			},
			Now: func() time.Time { return timeOf(e) },
		}
		outcome, err = b.Handle(ctx, e)
		return err
	})
	if outcome.Request != nil {
		result.Assumed = append(result.Assumed, "the event has only just happened, and no run but these counts towards the limits")
	}
	result.Reason = outcome.Reason
	return result, err
}

// WithGitHub calls handle with the offline GitHub of an event, and returns what handle did there.
// It is for a caller that has a bot of its own. Calls from several goroutines take turns.
func (p *Player) WithGitHub(e event.Event, handle func(bot.GitHub) error) (Result, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.threads == nil {
		p.threads = map[event.Ref]*thread{}
	}
	if p.threads[e.Ref()] == nil {
		p.threads[e.Ref()] = &thread{}
	}
	gh := &offline{Player: p, thread: p.threads[e.Ref()], event: e, result: Result{Effects: []Effect{}, Assumed: []string{}}}
	err := handle(gh)
	return gh.result, err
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
