package collect

import (
	"context"
	"errors"
	"time"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs/ledger"
)

// ledgerDays is how far back [IntoLedger] looks. A job's token has 1,000 calls an hour,
// which the repository's other jobs share.
const ledgerDays = 30

// IntoLedger audits one repository, and adds to its ledger the runs that are not yet there.
// It shows the report before it writes, and returns how many runs were new. warn is called
// with errors, which may be nil, that only cost the next audit some calls.
func IntoLedger(
	ctx context.Context, gh *github.Repository, repo event.Repo, cfg config.Config,
	show func(audit.Report), warn func(consequence string, err error),
) (added int, err error) {
	now := time.Now()
	existing, _, err := ledger.Read(ctx, gh, cfg, now)
	if err != nil {
		return 0, err
	}
	memory := NewLedgerCache(existing)
	collector := Collector{
		Open:   func(repo event.Repo) Repository { return gh.Other(repo) },
		Cache:  memory,
		Since:  now.AddDate(0, 0, -ledgerDays),
		Config: func(event.Repo) config.Config { return cfg },
	}
	if cfg.Ledger.Enabled() {
		warn("Runs that an earlier audit read may be read again", memory.Load(ctx, gh, collector.Since))
	}
	report, err := collector.Audit(ctx, []event.Repo{repo})
	if err != nil {
		return 0, err
	}
	show(report)

	unrecorded := report.Unrecorded(existing)
	for _, month := range ledger.ByMonth(unrecorded) {
		err = errors.Join(err, ledger.Append(ctx, gh, cfg, month...))
	}
	if err == nil && cfg.Ledger.Enabled() && !cfg.DryRun {
		warn("The next audit will read some runs again", memory.Save(ctx, gh))
	}
	return len(unrecorded), err
}
