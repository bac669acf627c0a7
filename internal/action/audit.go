package action

import (
	"context"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/audit/collect"
)

// audit is the collector: it adds the runs in the repository's logs to the ledger, and reports on them.
func (s *step) audit(ctx context.Context) error {
	cfg, err := s.config(ctx) // it may turn the ledger off, so nothing is written without it
	if err != nil {
		return err
	}
	total := 0
	show := func(r audit.Report) {
		total = r.Total.Runs
		s.summary(r.Markdown())
	}
	added, err := collect.IntoLedger(ctx, s.github, s.event.Repo, cfg, show, s.warn)
	if err == nil {
		s.log.Info("Read the logs", "runs", total, "new", added)
	}
	return err
}
