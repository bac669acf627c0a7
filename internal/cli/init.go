package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/setup/scaffold"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
	"github.com/scopefit/scopefit/internal/workflow"
	"github.com/scopefit/scopefit/internal/workspace"
)

// releasedFrom is the OWNER/REPO whose release this binary is. The release
// build stamps it in.
var releasedFrom string

type initFlags struct {
	scaffold.Options
	claude, dryRun bool
}

// github reports whether workflows are wanted: --claude alone is only about Claude Code.
func (f initFlags) github() bool {
	return !f.claude || f.Dispatched || f.EnterpriseServer || f.Action+f.App+f.TestCommand != ""
}

func (a *app) initCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write workflows and a config, or Claude Code hooks, into a repository",
		Long: `Write workflows and a commented config into a repository: by default the set
that needs no server. No file is overwritten.

Where a job answers mentions with claude-code-action and has no prompt of its
own, its authentication, model, tools and set-up steps are carried over. init
lists what it drops, what it widens, and what to remove so that nothing runs
twice. To keep a workflow as it is, use adopt.

With --claude alone, it adds only the hooks to .claude/settings.json, keeping
all else there, and the /scope-check skill.`,
		Example: `  scopefit init --action acme/scopefit@v1.0.0
  scopefit init --dispatch --action acme/scopefit@v1.0.0 --app acme-scopefit
  scopefit init --claude`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.initialise(cmd.Context(), args, f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Action, "action", "", "your copy of the Action, as `OWNER/REPO@REF` (default: the release that this binary is from, else scopefit@main beside this repository)")
	flags.BoolVar(&f.Dispatched, "dispatch", false, "write the workflow that a server starts")
	flags.BoolVar(&f.EnterpriseServer, "enterprise-server", false, "write workflows for GitHub Enterprise Server, with no queue and no YAML anchors")
	flags.StringVar(&f.App, "app", "", "`slug` of the server's GitHub App, for allowed_bots")
	flags.StringVar(&f.TestCommand, "test-command", "", "`command` with which the agent may run the tests (default: detected from the project's files)")
	flags.BoolVar(&f.claude, "claude", false, "install the Claude Code hooks and skill")
	flags.BoolVar(&f.dryRun, "dry-run", false, "say what would be written, and write nothing")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) initialise(ctx context.Context, args []string, f initFlags) error {
	if f.App != "" && !f.Dispatched {
		return errors.New("--app is for a server's workflow; add --dispatch, or leave it out")
	}
	dir, err := repositoryDir(args)
	if err != nil {
		return err
	}
	plan, err := a.plan(ctx, dir, f)
	if err != nil {
		return err
	}
	if !f.dryRun {
		if err := setup.Write(dir, plan.Files); err != nil {
			return outside(err)
		}
	}
	return a.printReport(plan, plan.Report(f.dryRun))
}

// repositoryDir is the folder that was named, or else the top of the checkout
// that holds the current one.
func repositoryDir(args []string) (string, error) {
	if len(args) == 0 {
		if top, ok := workspace.Root("."); ok {
			return top, nil
		}
		return ".", nil
	}
	if info, err := os.Stat(args[0]); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder; name the top of a repository", text.Printable(args[0]))
	}
	return args[0], nil
}

func (a *app) plan(ctx context.Context, dir string, f initFlags) (scaffold.Plan, error) {
	plan, repo := scaffold.NewPlan(), workspace.FS(dir)
	if f.github() {
		var err error
		if f.Config, err = a.config(dir); err != nil {
			return plan, err
		}
		if f.Action == "" {
			f.Action = defaultAction(ctx, dir)
		}
		f.Repo = originName(ctx, dir)
		if err := plan.AddGitHub(repo, f.Options); err != nil {
			return plan, err
		}
	}
	if f.claude {
		if err := plan.AddClaude(repo); err != nil {
			return plan, err
		}
	}
	return plan, nil
}

// defaultAction never names a stranger's account: the Action is handed the
// repository's token.
func defaultAction(ctx context.Context, dir string) string {
	if releasedFrom != "" {
		return releasedFrom + "@" + version
	}
	if origin, ok := workspace.Origin(ctx, dir); ok {
		return origin.Owner + "/scopefit@main"
	}
	return workflow.UnnamedAction
}

// originName is the OWNER/NAME of the checkout's remote origin, or "".
func originName(ctx context.Context, dir string) string {
	if origin, ok := workspace.Origin(ctx, dir); ok {
		return origin.FullName()
	}
	return ""
}

// printReport prints the value with --json, and else the report.
func (a *app) printReport(value any, report doc.Doc) error {
	if a.asJSON {
		return outside(a.json().Encode(value))
	}
	_, err := fmt.Fprint(a.stdout, report.Terminal())
	return outside(err)
}
