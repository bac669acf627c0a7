package action

import (
	"cmp"
	"context"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/workspace"
)

func (s *step) origin() job.Origin {
	return job.Origin{Event: s.event, Run: s.run, Job: s.Getenv("GITHUB_JOB")}
}

// jobRunner reads from the environment what the steps around the agent need.
func (s *step) jobRunner() job.Runner {
	return job.Runner{
		Origin: s.origin(), GitHub: s.github, Log: s.log, Warn: s.warn, Adjust: s.adjust,
		Checkout:  workspace.Checkout{Dir: s.workspace(), Remote: s.serverURL() + "/" + s.event.Repo.FullName() + ".git", Token: s.token},
		Branch:    s.Getenv("GITHUB_REF_NAME"),
		Commit:    s.Getenv("GITHUB_SHA"),
		Attempt:   cmp.Or(s.Getenv("SCOPEFIT_ATTEMPT"), "1"),
		Cancelled: s.Getenv("SCOPEFIT_JOB_STATUS") == "cancelled",
	}
}

// afterRun adds the config. It does not fail, since the run is paid for by now.
func (s *step) afterRun(ctx context.Context) job.Runner {
	runner := s.jobRunner()
	runner.Config = s.configOrDefault(ctx, "Going on with the default config and no ledger")
	return runner
}

// configOrDefault does not fail.
func (s *step) configOrDefault(ctx context.Context, consequence string) config.Config {
	cfg, err := s.config(ctx)
	if err != nil {
		s.warn(consequence, err)
		return s.fallbackConfig()
	}
	return cfg
}

// fallbackConfig stands in for a config that cannot be read. That may have turned the ledger off, so this has it off.
func (s *step) fallbackConfig() config.Config {
	cfg := config.Default()
	s.adjust(&cfg)
	cfg.Ledger = "off"
	return cfg
}
