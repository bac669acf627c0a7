package bot

import (
	"context"
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/text"
)

// settle moves the requests on as far as they can go, and then tells
// people where they stand. Dispatches come first: they are what a person waits
// for, and writes may be rationed.
func (v *visit) settle(ctx context.Context, react bool) error {
	if v.dryRun("follow the issue's runs") {
		return nil
	}
	err := v.advance(ctx)
	if react {
		v.react(ctx)
	}
	if err != nil {
		return err
	}
	return v.publish(ctx, false)
}

// advance takes the requests in order, so that each sees what became of those
// before it. Every step is stored, and any of them may be where a crash left off.
func (v *visit) advance(ctx context.Context) error {
	if err := v.obeyStop(ctx); err != nil {
		return err
	}
	for i := range v.thread.Requests {
		for moved := true; moved; {
			r := v.thread.Requests[i]
			if err := v.step(ctx, r, v.thread.Requests[:i]); err != nil {
				return fmt.Errorf("request %s: %w", r.ID, err)
			}
			// Finding a run, or giving up on one, leaves the next thing to do at once.
			state := v.thread.Requests[i].State
			moved = r.State == request.Sending && (state == request.Waiting || state == request.Started)
		}
	}
	return v.obeyStop(ctx) // a run that was lost track of just now cannot be stopped
}

func (v *visit) step(ctx context.Context, r request.Request, earlier []request.Request) error {
	switch {
	case r.State == request.Waiting && r.StoppedBy != "": // its dispatch was in doubt, and started nothing
		return v.save(ctx, r.With(request.Stopped, text.Problem{}))
	case r.State == request.Held && v.resumed(r):
		return v.save(ctx, r.With(request.Released, text.Problem{}))
	case r.State == request.Splitting:
		return v.split(ctx, r)
	case r.State == request.Waiting:
		return v.start(ctx, r, request.Thread{Requests: earlier}.Live())
	case r.State == request.Sending:
		return v.resolve(ctx, r)
	case r.State == request.Started, v.reportsOn(r):
		return v.follow(ctx, r)
	}
	return nil
}

// resumed reports whether a later request has taken over a held one.
func (v *visit) resumed(held request.Request) bool {
	return slices.ContainsFunc(v.thread.Requests, func(r request.Request) bool { return r.Releases(held) })
}
