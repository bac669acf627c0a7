package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/backlog"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

func (a *app) labelCommand() *cobra.Command {
	var (
		repo   string
		dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "label",
		Short: "Label a repository's oversized open issues",
		Long: `Sizes a repository's open issues, and adds or removes the oversize label. It passes over
pull requests and labels that a person has set, and posts no comment. It is safe to
interrupt and run again.

The token comes from SCOPEFIT_GITHUB_TOKEN, GH_TOKEN, GITHUB_TOKEN or gh. If
SCOPEFIT_SIZE_MODEL names a model, it is asked once for each version of an issue's text.`,
		Example: `  scopefit label --dry-run
  scopefit label --repo acme/shop`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			b, err := a.backlog(ctx, repo, dryRun)
			if err != nil {
				return err
			}
			return a.labelBacklog(ctx, b)
		},
	}
	cmd.Flags().StringVar(&repo, "repo", "", "the repository, as `OWNER/NAME` (default: the checkout's origin)")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list what would change and why, and what a model would cost")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) backlog(ctx context.Context, name string, dryRun bool) (b bot.Backlog, err error) {
	repo, err := repoOrOrigin(ctx, name)
	if err != nil {
		return b, err
	}
	site, err := a.signedIn(ctx, name, "scopefit label needs a token, to see who set a label")
	if err != nil {
		return b, err
	}
	client, err := a.client(site, briefPatience) // the backlog waits by itself
	if err != nil {
		return b, err
	}
	b.GitHub = client.Repository(0, repo)
	if b.Config, err = a.remoteConfig(ctx, remote{b.GitHub, repo, site}); err != nil {
		return b, err
	}
	b.Config.DryRun = b.Config.DryRun || dryRun
	b.Log = slog.New(slog.NewTextHandler(a.stderr, nil))
	b.Pace = backlog.Pace{PerMinute: backlog.WritesPerMinute, Patience: time.Hour, Waiting: func(wait time.Duration) {
		fmt.Fprintf(a.stderr, "Waiting %s for GitHub's rate limit.\n", wait.Round(time.Second))
	}}

	cacheDir, err := os.UserCacheDir()
	if err != nil {
		return b, fmt.Errorf("there is no cache folder: %w; set HOME", err)
	}
	b.Files.Cache = &workspace.Cache{
		Dir:  filepath.Join(cacheDir, "scopefit", "label", strings.ReplaceAll(site.host, ":", "_"), strings.ToLower(repo.FullName())),
		Warn: func(err error) { a.warn(fmt.Sprintf("The next run will not know what this one did: %v", err)) },
	}
	if b.Adviser, err = bot.AdviserFromEnv(a.getenv); b.Adviser != nil {
		b.Adviser.Cache = b.Files
	}
	return b, err
}

func repoOrOrigin(ctx context.Context, name string) (event.Repo, error) {
	if name != "" {
		return parseRepo(name)
	}
	origin, known := workspace.Origin(ctx, ".")
	if !known {
		return origin, errors.New("this is no checkout of a repository on GitHub; give --repo OWNER/NAME")
	}
	return origin, nil
}

func (a *app) labelBacklog(ctx context.Context, b bot.Backlog) error {
	const issuesPerLine = 100 // in a log
	terminal := isTerminal(a.stderr)
	b.Progress = func(done, total int) {
		line := fmt.Sprintf("Sized %s of %s", text.Commas(done), text.Count(total, "issue"))
		switch {
		case terminal && done == total:
			fmt.Fprintf(a.stderr, "\r%-60s\r", "")
		case terminal:
			fmt.Fprintf(a.stderr, "\r%-60s\r", line)
		case done%issuesPerLine == 0:
			fmt.Fprintln(a.stderr, line)
		}
	}
	report, err := b.Label(ctx)
	if err != nil && report.Sized == 0 {
		return explainLabelError(ctx, err)
	}
	if report.Added > 0 && !report.DryRun {
		if self, err := b.GitHub.Self(ctx); err == nil && !self.IsBot() {
			a.warn("The labels are in the name of " + self.Login + ", so the server and the Action will take them as that person's word.")
		}
	}
	if a.asJSON {
		return errors.Join(explainLabelError(ctx, err), a.json().Encode(report))
	}
	fmt.Fprint(a.stdout, report.Terminal())
	return explainLabelError(ctx, err)
}

func explainLabelError(ctx context.Context, err error) error {
	switch {
	case err == nil, errors.Is(err, bot.ErrLabelOff):
		return err
	case ctx.Err() != nil:
		return outside(errors.New("interrupted; run it again to label the rest"))
	case errors.Is(err, github.ErrNotFound):
		return fmt.Errorf("%w; check the repository's name, and that the token may write its issues", err)
	case errors.Is(err, github.ErrForbidden):
		return outside(fmt.Errorf("%w; set GH_TOKEN to a token that may write the repository's issues", err))
	}
	return outside(fmt.Errorf("%w; run it again to label the rest", err))
}
