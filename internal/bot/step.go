package bot

import (
	"context"
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/text"
)

// updateAndComment moves the requests on as far as they can go, and then tells
// people where they stand. Dispatches come first: they are what a person waits
// for, and writes may be rationed.
func (h *handler) updateAndComment(ctx context.Context, react bool) error {
	if h.dryRun("follow the issue's runs") {
		return nil
	}
	err := h.stepRequests(ctx)
	if react {
		h.react(ctx)
	}
	if err != nil {
		return err
	}
	return h.writeStatus(ctx, false)
}

// stepRequests takes the requests in order, so that each sees what became of those
// before it. Every step is stored, and any of them may be where a crash left off.
func (h *handler) stepRequests(ctx context.Context) error {
	if err := h.inheritStop(ctx); err != nil {
		return err
	}
	if err := h.applyStop(ctx); err != nil {
		return err
	}
	for i := range h.thread.Requests {
		for moved := true; moved; {
			r := h.thread.Requests[i]
			if err := h.step(ctx, r, h.thread.Requests[:i]); err != nil {
				return fmt.Errorf("request %s: %w", r.ID, err)
			}
			// Finding a run, or giving up on one, leaves the next thing to do at once.
			state := h.thread.Requests[i].State
			moved = r.State == request.Sending && (state == request.Waiting || state == request.Started)
		}
	}
	return h.applyStop(ctx) // a run that was lost track of just now cannot be stopped
}

func (h *handler) step(ctx context.Context, r request.Request, earlier []request.Request) error {
	switch {
	case r.State == request.Waiting && r.StoppedBy != "": // its dispatch was in doubt, and started nothing
		return h.save(ctx, r.With(request.Stopped, text.Problem{}))
	case r.State == request.Held && h.takenOver(r):
		return h.save(ctx, r.With(request.Released, text.Problem{}))
	case r.State == request.RunningAll:
		return h.stepPlan(ctx, r)
	case r.State == request.Splitting:
		return h.split(ctx, r)
	case r.State == request.Waiting:
		return h.Starter.start(ctx, h, r, request.Thread{Requests: earlier}.Live())
	case r.State == request.Sending:
		return h.confirmDispatch(ctx, r)
	case r.State == request.Started, h.eventIsAbout(r):
		return h.follow(ctx, r)
	}
	return nil
}

// takenOver reports whether a later request has taken over a held one.
func (h *handler) takenOver(held request.Request) bool {
	return slices.ContainsFunc(h.thread.Requests, func(r request.Request) bool { return r.Releases(held) })
}
