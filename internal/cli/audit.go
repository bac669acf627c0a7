package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/audit/whatif"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

type auditFlags struct {
	repos                            []string
	org, logs, whatIf, ledger, html  string
	since, until, compare, failAbove string
	markdown, all                    bool
}

func (a *app) auditCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show what Claude has cost, from the logs of past workflow runs",
		Long: `Audit reads the job logs of the workflows that run claude-code-action, and says
what they cost now, what changed, and what to do first. Nothing need be
installed in the repository. The token comes from SCOPEFIT_GITHUB_TOKEN,
GH_TOKEN, GITHUB_TOKEN or "gh auth token", and must be able to read actions and
contents. The figures of each run are kept in your cache folder, so a second
audit reads only what is new.`,
		Example: `  scopefit audit --repo acme/shop
  scopefit audit --org acme --since 2026-12-01 --html audit.html
  scopefit audit --what-if try.yml
  scopefit audit --compare 2026-12-15
  scopefit audit --org acme --fail-above 2000
  scopefit audit --logs testdata/logs`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A script's unset variable must not turn the alarm off.
			if cmd.Flags().Changed("fail-above") && strings.TrimSpace(f.failAbove) == "" {
				return errors.New("--fail-above is empty; give an amount of dollars, such as 1500")
			}
			return a.audit(cmd.Context(), f)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.repos, "repo", nil, "GitHub repository, as `OWNER/NAME`; may be repeated (default: the checkout's origin)")
	flags.StringVar(&f.org, "org", "", "audit every repository of the organisation `NAME`")
	flags.StringVar(&f.logs, "logs", "", "read job logs, GitHub's log archives and execution files in `DIR`, not GitHub")
	flags.StringVar(&f.since, "since", "", "leave out runs before this `date`, such as 2026-12-01 (UTC; default on GitHub: 90 days ago)")
	flags.StringVar(&f.until, "until", "", "leave out runs after this `date` (UTC; the day itself is included)")
	flags.StringVar(&f.compare, "compare", "", "set the 30 days before this `date` beside the time after it")
	flags.StringVar(&f.whatIf, "what-if", "", "replay the runs under this config `file`, and show what it would have saved and stopped")
	flags.StringVar(&f.failAbove, "fail-above", "", "exit 1 if the last 30 days cost more than this many `dollars`")
	flags.BoolVar(&f.all, "all", false, "list every job and finding")
	flags.StringVar(&f.ledger, "ledger", "", "add the runs to this ledger `file`, each once")
	flags.StringVar(&f.html, "html", "", "also write the report to this `file`, as one page with plots")
	a.addJSONFlag(cmd)
	flags.BoolVar(&f.markdown, "markdown", false, "print Markdown")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return cmd
}

// auditDates are the flags' times. Each is zero if its flag was not given.
type auditDates struct{ since, until, compare time.Time }

func (f auditFlags) dates() (d auditDates, err error) {
	if d.since, err = ledger.ParseTime(f.since); err != nil {
		return d, fmt.Errorf("--since: %w", err)
	}
	if d.compare, err = ledger.ParseTime(f.compare); err != nil {
		return d, fmt.Errorf("--compare: %w", err)
	}
	if d.until, err = ledger.ParseTime(f.until); err != nil {
		return d, fmt.Errorf("--until: %w", err)
	}
	if d.until.IsZero() {
		return d, nil
	}
	if !strings.Contains(f.until, ":") { // a date with no time includes its whole day
		d.until = d.until.AddDate(0, 0, 1).Add(-time.Second)
	}
	if d.until.Before(d.since) {
		return d, errors.New("--until is before --since; swap them")
	}
	if now := time.Now().UTC(); d.until.After(now) { // days to come would count as quiet ones
		d.until = now
	}
	return d, nil
}

func (a *app) audit(ctx context.Context, f auditFlags) error {
	dates, err := f.dates()
	if err != nil {
		return err
	}
	threshold, err := audit.ParseThreshold(f.failAbove)
	if err != nil {
		return fmt.Errorf("--fail-above: %w", err)
	}
	tried, err := a.whatIfConfig(f.whatIf)
	if err != nil {
		return err
	}
	survey, err := a.auditSurvey(ctx, f, dates)
	if err != nil {
		return err
	}
	if !dates.until.IsZero() {
		survey.EndAt(dates.until)
	}
	r := audit.Summarize(survey, dates.since)
	if tried != nil {
		r.WhatIf = new(whatif.Replay(r.Runs, *tried, survey.Config))
	}
	if !dates.compare.IsZero() {
		if err := r.Compare(dates.compare); err != nil {
			return fmt.Errorf("--compare: %w", err)
		}
	}
	if err := a.showAudit(f, r); err != nil {
		return err
	}
	if err := r.CheckThreshold(threshold); err != nil {
		return findings(fmt.Errorf("--fail-above: %w", err))
	}
	if f.failAbove != "" && r.CutsRecentDays(dates.since) {
		return errors.New("--fail-above: --since leaves out some of the last 30 days, so the cost may be higher; give an earlier date, or none")
	}
	if f.failAbove != "" && survey.Partial {
		return outside(errors.New("--fail-above: some runs could not be read, so the cost may be higher; see what is missing"))
	}
	return nil
}

func (a *app) auditSurvey(ctx context.Context, f auditFlags, dates auditDates) (audit.Survey, error) {
	switch {
	case f.logs == "":
		return a.auditGitHub(ctx, f, dates.since, dates.until)
	case f.org != "" || len(f.repos) > 0:
		return audit.Survey{}, errors.New("give either --logs, or --repo and --org")
	}
	return a.auditFolder(f.logs)
}

// showAudit prints the report, and writes the files that the flags ask for.
func (a *app) showAudit(f auditFlags, r audit.Report) (err error) {
	switch {
	case a.asJSON:
		for _, missing := range r.Missing {
			a.warn(missing)
		}
		err = a.json().Encode(r)
	case f.markdown:
		_, err = fmt.Fprint(a.stdout, r.Markdown())
	default:
		_, err = fmt.Fprint(a.stdout, r.Terminal(f.all))
	}
	if f.html != "" {
		err = errors.Join(err, a.writePage(f.html, r))
	}
	if f.ledger != "" {
		err = errors.Join(err, a.addToLedger(f.ledger, r))
	}
	return err
}

func (a *app) auditFolder(path string) (audit.Survey, error) {
	cfg, err := a.config(".")
	if err != nil {
		return audit.Survey{}, err
	}
	dir, root := path, "."
	if info, err := os.Stat(path); err != nil {
		return audit.Survey{}, fmt.Errorf("--logs %s: %w; check the path", path, errors.Unwrap(err))
	} else if !info.IsDir() {
		dir, root = filepath.Dir(path), filepath.Base(path)
	}
	survey, err := audit.ReadFolder(workspace.FS(dir), root, cfg)
	if err == nil && len(survey.Runs) == 0 && root != "." && len(survey.Missing) > 0 {
		err = errors.New(text.Printable(survey.Missing[0]))
	}
	if err != nil {
		return audit.Survey{}, fmt.Errorf("--logs %s: %w", path, err)
	}
	return survey, nil
}

func (a *app) writePage(path string, r audit.Report) error {
	page, err := r.HTML()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = os.WriteFile(path, []byte(page), 0o666)
	}
	if err != nil {
		return outside(fmt.Errorf("--html: %w", err))
	}
	fmt.Fprintf(a.stderr, "Wrote %s.\n", path)
	return nil
}

// addToLedger adds the report's runs to a ledger file.
func (a *app) addToLedger(path string, r audit.Report) error {
	existing, warnings, err := ledger.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, warning := range warnings {
		a.warn(warning)
	}
	entries := r.Unrecorded(existing)
	if err := ledger.AppendFile(path, entries...); err != nil {
		return outside(fmt.Errorf("--ledger: %w", err))
	}
	fmt.Fprintf(a.stderr, "Added %s to %s.\n", text.Count(len(entries), "run"), path)
	return nil
}
