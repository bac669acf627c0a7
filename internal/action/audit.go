package action

import (
	"context"
	"errors"
	"time"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/audit/collect"
	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/report"
	"github.com/scopefit/scopefit/internal/runs/ledger"
)

// auditDays is how far back the collector looks. A job's token has 1,000 calls an hour, which its repository's other jobs share.
const auditDays = 30

// audit is the collector: it adds the runs in the repository's logs to the ledger, and reports on them.
func (s *step) audit(ctx context.Context) error {
	cfg, err := s.config(ctx) // it may turn the ledger off, so nothing is written without it
	if err != nil {
		return err
	}
	now := time.Now()
	existing, _, err := ledger.Read(ctx, s.github, cfg, now)
	if err != nil {
		return err
	}
	since, memory := now.AddDate(0, 0, -auditDays), collect.NewLedgerCache(existing)
	if cfg.Ledger.Enabled() {
		s.warn("Runs that an earlier audit read may be read again", memory.Load(ctx, s.github, since))
	}
	collector := collect.Collector{
		Open:  func(repo event.Repo) collect.Repository { return s.github.Other(repo) },
		Cache: memory, Since: since,
	}
	survey, err := collector.Collect(ctx, []event.Repo{s.event.Repo})
	if err != nil {
		return err
	}
	survey.Configs = map[string]config.Config{"": cfg}
	r := audit.Summarize(survey, time.Time{})
	r.Trials = trial.Compare(audit.Trusted(r.Runs), nil)
	s.summary(report.AuditMarkdown(r))

	entries := survey.Unrecorded(existing)
	s.log.Info("Read the logs", "runs", r.Total.Runs, "new", len(entries))
	for _, month := range ledger.ByMonth(entries) {
		err = errors.Join(err, ledger.Append(ctx, s.github, cfg, month...))
	}
	if err == nil && cfg.Ledger.Enabled() && !cfg.DryRun {
		s.warn("The next audit will read some runs again", memory.Save(ctx, s.github))
	}
	return err
}
