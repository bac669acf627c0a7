package action

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/config/repoconfig"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

// capConfig takes a config that the token may not read for one that could not be fetched, since there may be none.
func (s *step) capConfig(ctx context.Context) (repoconfig.Result, error) {
	found, err := s.findConfig(ctx)
	if errors.Is(found.Broken, github.ErrForbidden) {
		err = found.Broken
		found.Broken = nil
	}
	return found, err
}

// capWithoutConfig ends a cap step whose config is broken, or could not be fetched.
func (s *step) capWithoutConfig(ctx context.Context, in job.CapInput, broken, unfetched error) error {
	why := text.Problem{
		Cause:  "The config cannot be used, so its limits are not known: " + cmp.Or(broken, unfetched).Error(),
		Remedy: "mend it on the default branch, then re-run the job",
	}
	if errors.Is(unfetched, github.ErrForbidden) {
		why.Remedy = "give the job a token with `contents: read`"
	} else if unfetched != nil {
		why.Remedy = "re-run the job once GitHub answers"
	}
	mustRefuse := !in.Config.DryRun
	if broken == nil {
		mustRefuse = s.checkoutMayLimit(unfetched)
	}
	if mustRefuse && !in.Observe {
		return s.showCap(in, job.Refuse(ctx, s.github, in, why))
	}
	s.warn("Going on without the config, and with the agent's own arguments", cmp.Or(broken, unfetched))
	s.passThrough("the config could not be read, so the arguments are as they were")
	return nil
}

// checkoutMayLimit reports whether the checkout, which stands in for a config that could not be fetched,
// leaves it open that a limit is stated. Only in an outage is having no checkout taken for having no config.
// A token that may not read it would let limits lapse for good, and a flood uses up the calls just when they are needed.
func (s *step) checkoutMayLimit(unfetched error) bool {
	path := filepath.Join(s.workspace(), config.Path)
	noParent := func(config.Parent) ([]byte, error) { return nil, config.Unreadable("GitHub does not answer") }
	cfg, err := workspace.ReadConfig(path, config.Parents{Owner: s.event.Repo.Owner, Read: noParent})
	if !errors.Is(err, fs.ErrNotExist) {
		return !cfg.DryRun && (err != nil || job.StatesLimits(cfg))
	}
	wait, _ := github.Retryable(unfetched)
	_, noCheckout := os.Stat(filepath.Dir(path))
	return noCheckout != nil && (wait > 0 || errors.Is(unfetched, github.ErrForbidden))
}

// capFailed answers for a cap step that could not decide, as when an input is wrong.
// The agent runs as it would have without the step, unless a limit is stated.
func (s *step) capFailed(ctx context.Context, failure error) {
	if _, answered := errors.AsType[VerdictError](failure); answered {
		return
	}
	if observe, _ := s.boolInput("observe"); observe || !s.limitMayBeStated(ctx) {
		s.passThrough("scopefit failed, so the arguments are as they were")
		return
	}
	in := job.CapInput{Origin: s.origin(), Config: config.Default(), Log: s.log}
	in.Args, _ = agent.ParseArgs(s.Getenv("INPUT_CLAUDE_ARGS")) // any will do, since no agent runs
	why := text.Problem{Cause: "scopefit failed, so the config's limits cannot be applied.", Remedy: "The step's other error says why."}
	s.annotate("error", s.showCap(in, job.Refuse(ctx, s.github, in, why)).Error(), map[string]string{"title": "scopefit"})
}

func (s *step) limitMayBeStated(ctx context.Context) bool {
	if s.github == nil {
		return s.checkoutMayLimit(nil)
	}
	ctx, cancel := context.WithTimeout(ctx, capPatience)
	defer cancel()
	found, err := s.capConfig(ctx)
	if err != nil && found.Broken == nil {
		return s.checkoutMayLimit(err)
	}
	return !found.DryRun && (found.Broken != nil || job.StatesLimits(found.Config))
}

// passThrough lets the agent run as it would have without the step.
func (s *step) passThrough(reason string) {
	s.output("should_run", "true")
	s.output("reason", reason)
	s.output("claude_args", s.Getenv("INPUT_CLAUDE_ARGS"))
	s.passToRecord(job.Capped{Run: runs.Run{At: time.Now(), Issue: s.event.Issue.Number}})
}
