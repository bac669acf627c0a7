package pullcheck

import (
	"context"
	"errors"
	"fmt"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/spec"
)

// CheckEvent is [Check] for the event's pull request or merge group. One with neither has nothing to check.
func CheckEvent(ctx context.Context, gh GitHub, e event.Event, cfg config.Config, opts Options) (Result, error) {
	switch {
	case e.Queued != nil:
		return checkQueued(ctx, gh, *e.Queued, cfg, opts)
	case e.Pull != nil:
		return Check(ctx, gh, e.Repo, *e.Pull, cfg, opts)
	}
	return Result{}, nil
}

// checkQueued judges a pull request's specs as its merge queue would merge them, on top of
// those ahead of it. It writes no comment, and reports even with nothing to say, since the queue waits for that.
func checkQueued(ctx context.Context, gh GitHub, queued event.Pull, cfg config.Config, opts Options) (Result, error) {
	if !cfg.Spec.PullRequests {
		return Result{}, nil
	}
	verdict, err := assess(ctx, gh, queued, cfg)
	if errors.Is(err, github.ErrNotFound) {
		// Whatever is in the group passed this check to enter the queue.
		verdict, err = spec.PullReport{Config: cfg}, nil
	}
	if err != nil {
		return Result{}, fmt.Errorf("checking the specs of #%d in the merge queue: %w", queued.Number, err)
	}
	result := resultOf(verdict)
	if !opts.CheckRun || cfg.DryRun {
		return result, nil
	}
	p := publisher{gh: gh, pull: queued, fingerprint: "queued"}
	if err := p.checkRun(ctx, verdict, result); err != nil && !errors.Is(err, github.ErrForbidden) {
		return result, fmt.Errorf("reporting the check on #%d in the merge queue: %w", queued.Number, err)
	}
	return result, nil
}
