package bot

import (
	"context"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/github"
)

// A Starter gets a request its run. It is a [Dispatcher] or a [NextJob].
type Starter interface {
	// target returns the workflow that would run a request, with any reason why it cannot.
	target(ctx context.Context, h *handler) (target, error)
	// rival names another workflow that answers the same ask, if there is one.
	rival(ctx context.Context, h *handler, ask request.Ask) (string, error)
	// start moves a waiting request on, and stores what became of it.
	start(ctx context.Context, h *handler, r request.Request, behindAnother bool) error
	// alwaysComments reports whether a request that goes well gets a status comment too.
	alwaysComments() bool
}

// Dispatcher starts each run by dispatching the workflow that the config names.
type Dispatcher struct{}

func (Dispatcher) target(ctx context.Context, h *handler) (target, error) { return h.findTarget(ctx) }

func (Dispatcher) rival(ctx context.Context, h *handler, ask request.Ask) (string, error) {
	return h.findRival(ctx, ask)
}

func (Dispatcher) start(ctx context.Context, h *handler, r request.Request, behindAnother bool) error {
	return h.dispatch(ctx, r, behindAnother)
}

// Nothing else would show that the request was heard.
func (Dispatcher) alwaysComments() bool { return true }

// NextJob leaves the run to a later job of the workflow that the bot is in. That
// job gets the request and its prompt from the [Outcome].
type NextJob struct{}

func (NextJob) target(context.Context, *handler) (target, error) { return target{}, nil }

func (NextJob) rival(context.Context, *handler, request.Ask) (string, error) { return "", nil }

func (NextJob) start(ctx context.Context, h *handler, r request.Request, _ bool) (err error) {
	summariser := h.Summariser
	if !r.Fork {
		summariser = nil // claude-code-action nearly always writes this prompt itself, so it is not worth paying for
	}
	if h.outcome.Task, err = h.task(ctx, r, github.MaxInputChars, summariser); err != nil {
		return h.failToPack(ctx, r, err)
	}
	return h.started(ctx, r, request.Started)
}

// claude-code-action keeps a comment of its own.
func (NextJob) alwaysComments() bool { return false }
