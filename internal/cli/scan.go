package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

func (a *app) scanCommand() *cobra.Command {
	var repo, ref string
	cmd := &cobra.Command{
		Use:   "scan [DIR]",
		Short: "Survey a repository's source files, frameworks and tests",
		Long: `Counts the source files of a git checkout, or of a repository on GitHub, by language, purpose,
directory and package. Ignored files, dependencies, build output, generated files and settings are left out.`,
		Example: `  scopefit scan
  scopefit scan packages/api --json
  scopefit scan --repo acme/shop --ref v2.0.0`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var (
				found survey.Report
				err   error
			)
			switch {
			case repo != "" && len(args) > 0:
				return errors.New("give a directory or --repo, not both")
			case repo != "":
				found, err = a.scanRemote(cmd.Context(), repo, ref)
			case ref != "":
				return errors.New("--ref needs --repo; a checkout is scanned as it is on disk")
			default:
				found, err = a.scanCheckout(cmd.Context(), append(args, ".")[0])
			}
			if err != nil {
				return err
			}
			a.warnAll(found.Warnings)
			if a.asJSON {
				return a.json().Encode(found)
			}
			_, err = fmt.Fprint(a.stdout, found.Terminal())
			return outside(err)
		},
	}
	cmd.Flags().StringVar(&repo, "repo", "", "scan `OWNER/NAME` through GitHub's API; set GITHUB_TOKEN for a private one")
	cmd.Flags().StringVar(&ref, "ref", "", "branch, tag or commit for --repo (default: its default branch)")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) scanCheckout(ctx context.Context, dir string) (survey.Report, error) {
	if err := workspace.CheckDirectory(dir); err != nil {
		return survey.Report{}, err
	}
	if _, found := workspace.Root(dir); !found {
		return survey.Report{}, fmt.Errorf("%s: not a git repository, nor inside one; run 'git init' there, or use --repo OWNER/NAME", dir)
	}
	cfg, err := a.config(dir)
	if err != nil {
		return survey.Report{}, err
	}
	uncommitted := make(chan int, 1)
	go func() { uncommitted <- workspace.Uncommitted(ctx, dir) }()
	tree, err := workspace.List(ctx, dir)
	if err != nil {
		return survey.Report{}, err
	}
	if n := <-uncommitted; n > 0 {
		tree.Warnings = append(tree.Warnings, "The checkout has "+text.Count(n, "uncommitted change")+"; files are counted as they are on disk.")
	}
	return survey.Survey(tree, cfg.Survey), nil
}

func (a *app) scanRemote(ctx context.Context, name, ref string) (survey.Report, error) {
	repo, err := a.remote(name)
	if err != nil {
		return survey.Report{}, err
	}
	tree, err := repo.tree(ctx, ref)
	if err != nil {
		return survey.Report{}, err
	}
	cfg, err := a.remoteConfig(ctx, repo)
	if err != nil {
		return survey.Report{}, err
	}
	return survey.Survey(tree, cfg.Survey), nil
}
