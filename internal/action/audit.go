package action

import (
	"context"
	"fmt"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/audit/collect"
	"github.com/scopefit/scopefit/internal/event"
)

// audit is the collector: it adds the runs in the repository's logs to the ledger. After a
// workflow's run it reads that workflow alone. On any other event it reads them all, and reports on them.
func (s *step) audit(ctx context.Context) error {
	threshold, err := audit.ParseThreshold(s.GetInput("fail_above"))
	if err != nil {
		return usagef("fail_above: %w", err)
	}
	cfg, err := s.config(ctx) // it may turn the ledger off, so nothing is written without it
	if err != nil {
		return err
	}
	collector := collect.Ledger{GitHub: s.github, Repo: s.event.Repo, Config: cfg}
	var result collect.Result
	var overspent error
	if s.event.Name == event.WorkflowRun && s.event.Run != nil {
		result, err = collector.AfterRun(ctx, *s.event.Run)
	} else {
		result, err = collector.CatchUp(ctx)
		report := result.Report()
		if err == nil || report.Total.Runs > 0 {
			s.summary(report.Markdown())
		}
		overspent = report.CheckThreshold(threshold)
	}
	for _, missing := range result.Missing {
		s.annotate("notice", missing, nil)
	}
	if err != nil {
		return err
	}
	s.log.Info("Read the logs", "new", result.Added)
	if overspent != nil {
		return VerdictError{fmt.Errorf("fail_above: %w", overspent)}
	}
	return nil
}
