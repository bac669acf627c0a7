package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/setup/scaffold"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
	"github.com/scopefit/scopefit/internal/workspace"
)

type adoptFlags struct {
	adopt.Options
	remove, dryRun bool
}

func (a *app) adoptCommand() *cobra.Command {
	var f adoptFlags
	cmd := &cobra.Command{
		Use:   "adopt [FILE...]",
		Short: "Put scopefit around the agent steps of workflows that you have",
		Long: `Edit workflows in place: a cap step before each claude-code-action step, and a
record step after it. Triggers, comments and quoting stay. A job gets actions: read
if the config's limits need it. It shows the diff, and each step's limits
before and after.

With no FILE it takes all of the repository's workflows. It follows them into
the repository's reusable workflows and composite actions. A second run changes
only what its flags ask for, and --remove gives back every byte.`,
		Example: `  scopefit adopt --action acme/scopefit@v1.0.0
  scopefit adopt --observe --dry-run .github/workflows/review.yml
  scopefit adopt --remove`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("resize") {
				f.Resize = nil
			}
			if !cmd.Flags().Changed("observe") {
				f.Observe = nil
			}
			return a.adopt(cmd.Context(), args, f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Action, "action", "", "your copy of the Action, as `OWNER/REPO@REF` (default: the one in use, else as for init)")
	f.Resize = flags.Bool("resize", false, "replace the limits that a workflow states; --resize=false keeps them again")
	f.Observe = flags.Bool("observe", false, "only report what the limits would be; --observe=false applies them")
	flags.BoolVar(&f.remove, "remove", false, "take scopefit out again")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the changes, and write nothing")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) adopt(ctx context.Context, args []string, f adoptFlags) error {
	if f.remove && (f.Resize != nil || f.Observe != nil) {
		return errors.New("--remove takes scopefit out altogether; leave out --resize and --observe, or turn one off with =false")
	}
	if f.Action != "" {
		if err := scaffold.CheckAction(f.Action); err != nil {
			return err
		}
	}
	dir, paths, err := inRepository(args)
	if err != nil {
		return err
	}
	f.DefaultAction = defaultAction(ctx, dir)
	f.Config, _ = a.configOver(dir, a.parents(dir)) // the keys that can be read will do; doctor reports the rest
	plan, err := planAdoption(workflow.Load(workspace.FS(dir), originName(ctx, dir)), paths, f)
	if err != nil {
		return err
	}
	if !f.dryRun {
		if err := plan.Write(dir); err != nil {
			return outside(err)
		}
	}
	return cmp.Or(a.printReport(plan, plan.Report(f.dryRun)), plan.Err)
}

func planAdoption(repo *workflow.Repo, paths []string, f adoptFlags) (adopt.Plan, error) {
	if f.remove {
		plan, err := adopt.Remove(repo, paths)
		return plan.WithoutCollector(repo), err
	}
	plan, err := adopt.Adopt(repo, paths, f.Options)
	return plan.WithCollector(repo, f.Options), err
}

// inRepository returns the top of the repository that holds the files, and their paths in it.
// With no files, or with a folder, it means the whole repository.
func inRepository(files []string) (dir string, paths []string, err error) {
	if dir, err := repositoryDir(files); len(files) <= 1 && err == nil {
		if len(files) == 1 {
			dir, err = filepath.Abs(dir)
			dir = repositoryTop(dir)
		}
		return dir, nil, err
	}
	for _, file := range files {
		full, err := filepath.Abs(file)
		if err != nil {
			return "", nil, err
		}
		if dir == "" {
			dir = repositoryTop(filepath.Dir(full))
		}
		path, err := filepath.Rel(dir, full)
		if err != nil || !filepath.IsLocal(path) {
			return "", nil, fmt.Errorf("%s is not in %s; adopt one repository at a time", text.Printable(file), text.Printable(dir))
		}
		paths = append(paths, filepath.ToSlash(path))
	}
	return dir, paths, nil
}

// repositoryTop is the folder that holds .github, or else the top of the checkout, or else dir.
func repositoryTop(dir string) string {
	if i := strings.LastIndex(filepath.ToSlash(dir)+"/", "/.github/"); i >= 0 {
		if top, ok := workspace.Root(dir); !ok || len(top) <= i { // else the repository itself is named .github
			return dir[:i+1]
		}
	}
	if top, ok := workspace.Root(dir); ok {
		return top
	}
	return dir
}
