package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/audit/usage"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
)

type usageFlags struct {
	ledger, repo, by, since string
	csv, markdown           bool
}

func (a *app) usageCommand() *cobra.Command {
	var f usageFlags
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Report the runs, tokens and cost in a ledger",
		Long: `Usage adds up a ledger: runs, tokens and cost, how often the cap struck, and
coverage against its target, and the two sides of any trial of models. With
--repo it reads the repository's scopefit/ledger branch, with the token in
SCOPEFIT_GITHUB_TOKEN, GH_TOKEN or GITHUB_TOKEN if there is one.`,
		Example: `  scopefit usage --ledger runs.jsonl
  scopefit usage --repo acme/app --by issue --since 2026-12-01
  scopefit usage --repo acme/app --markdown >> "$GITHUB_STEP_SUMMARY"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.usage(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.ledger, "ledger", "", "ledger `file`")
	flags.StringVar(&f.repo, "repo", "", "GitHub repository, as `OWNER/NAME`")
	flags.StringVar(&f.by, "by", string(usage.ByDay), "group by day, mode, model, requester or issue")
	flags.StringVar(&f.since, "since", "", "leave out runs before this `date`, such as 2026-12-01 (UTC)")
	a.addJSONFlag(cmd)
	flags.BoolVar(&f.csv, "csv", false, "print CSV")
	flags.BoolVar(&f.markdown, "markdown", false, "print Markdown, for a step summary")
	cmd.MarkFlagsMutuallyExclusive("json", "csv", "markdown")
	return cmd
}

func (a *app) usage(ctx context.Context, f usageFlags) error {
	by, err := usage.ParseDimension(f.by)
	if err != nil {
		return err
	}
	since, err := ledger.ParseTime(f.since)
	if err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	if (f.ledger == "") == (f.repo == "") {
		return errors.New("give either --ledger FILE or --repo OWNER/NAME")
	}
	var (
		cfg      config.Config
		entries  []runs.Run
		warnings []string
		merged   trial.Merged
	)
	if f.repo != "" {
		merged = a.merged(ctx, func(string) (remote, error) { return a.remote(f.repo) })
		cfg, entries, warnings, err = a.remoteLedger(ctx, f.repo, since)
	} else if cfg, err = a.config("."); err == nil {
		entries, warnings, err = ledger.ReadFile(f.ledger)
	}
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		a.warn(warning)
	}
	r := usage.Summarize(entries, by, since, cfg.Turns.Coverage, merged)
	switch {
	case a.asJSON:
		return a.json().Encode(r)
	case f.csv:
		return r.CSV(a.stdout)
	case f.markdown:
		_, err = fmt.Fprint(a.stdout, r.Markdown())
	default:
		_, err = fmt.Fprint(a.stdout, r.Terminal())
	}
	return err
}

// remoteLedger reads a repository's config and its ledger branch.
func (a *app) remoteLedger(ctx context.Context, name string, since time.Time) (cfg config.Config, entries []runs.Run, warnings []string, err error) {
	repo, err := a.remote(name)
	if err != nil {
		return cfg, nil, nil, err
	}
	// A missing branch and a repository that we may not see both answer 404.
	if _, err := repo.Describe(ctx); err != nil {
		return cfg, nil, nil, repo.explain(err)
	}
	if cfg, err = a.remoteConfig(ctx, repo); err != nil {
		return cfg, nil, nil, err
	}
	entries, warnings, err = ledger.Since(ctx, repo, since)
	return cfg, entries, warnings, outside(err)
}
