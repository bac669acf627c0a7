package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

type auditFlags struct {
	repos                          []string
	org, logs, since, ledger, html string
	markdown                       bool
}

func (a *app) auditCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show what Claude has cost, from the logs of past workflow runs",
		Long: `Audit reads the job logs of the workflows that run claude-code-action, and says
what they cost, where money was wasted, and what their limits should be. Nothing
need be installed in the repository. The token comes from SCOPEFIT_GITHUB_TOKEN,
GH_TOKEN, GITHUB_TOKEN or "gh auth token", and must be able to read actions and
contents. The figures of each run are kept in your cache folder, so a second
audit reads only what is new.`,
		Example: `  scopefit audit --repo acme/shop
  scopefit audit --org acme --since 2026-12-01 --html audit.html
  scopefit audit --logs testdata/logs`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.audit(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.repos, "repo", nil, "GitHub repository, as `OWNER/NAME`; may be repeated (default: the checkout's origin)")
	flags.StringVar(&f.org, "org", "", "audit every repository of the organisation `NAME`")
	flags.StringVar(&f.logs, "logs", "", "read job logs, GitHub's log archives and execution files in `DIR`, not GitHub")
	flags.StringVar(&f.since, "since", "", "leave out runs before this `date`, such as 2026-12-01 (UTC; default on GitHub: 90 days ago)")
	flags.StringVar(&f.ledger, "ledger", "", "add the runs to this ledger `file`, each once")
	flags.StringVar(&f.html, "html", "", "also write the report to this `file`, as one page with plots")
	a.addJSONFlag(cmd)
	flags.BoolVar(&f.markdown, "markdown", false, "print Markdown")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return cmd
}

func (a *app) audit(ctx context.Context, f auditFlags) error {
	since, err := ledger.ParseTime(f.since)
	if err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	var r audit.Report
	switch {
	case f.logs == "":
		var survey audit.Survey
		survey, err = a.auditGitHub(ctx, f, since, time.Time{})
		r = audit.Summarize(survey, time.Time{})
	case f.org != "" || len(f.repos) > 0:
		return errors.New("give either --logs, or --repo and --org")
	default:
		r, err = a.auditFolder(f.logs, since)
	}
	if err != nil {
		return err
	}
	switch {
	case a.asJSON:
		for _, missing := range r.Missing {
			a.warn(missing)
		}
		err = a.json().Encode(r)
	case f.markdown:
		_, err = fmt.Fprint(a.stdout, r.Markdown())
	default:
		_, err = fmt.Fprint(a.stdout, r.Terminal(false))
	}
	if f.html != "" {
		err = errors.Join(err, a.writePage(f.html, r))
	}
	if f.ledger != "" {
		err = errors.Join(err, a.addToLedger(f.ledger, r))
	}
	return err
}

func (a *app) auditFolder(path string, since time.Time) (audit.Report, error) {
	cfg, err := a.config(".")
	if err != nil {
		return audit.Report{}, err
	}
	dir, root := path, "."
	if info, err := os.Stat(path); err != nil {
		return audit.Report{}, fmt.Errorf("--logs %s: %w; check the path", path, errors.Unwrap(err))
	} else if !info.IsDir() {
		dir, root = filepath.Dir(path), filepath.Base(path)
	}
	survey, err := audit.ReadFolder(workspace.FS(dir), root, cfg)
	if err == nil && len(survey.Runs) == 0 && root != "." && len(survey.Missing) > 0 {
		err = errors.New(text.Printable(survey.Missing[0]))
	}
	if err != nil {
		return audit.Report{}, fmt.Errorf("--logs %s: %w", path, err)
	}
	return audit.Summarize(survey, since), nil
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
