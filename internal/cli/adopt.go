package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/setup/scaffold"
	"github.com/scopefit/scopefit/internal/text"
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
record step after it. Only the limits change; triggers, permissions, comments
and quoting stay. It shows the diff, and each step's limits before and after.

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
	if origin, ok := workspace.Origin(ctx, dir); ok {
		f.Repo = origin.FullName()
	}
	planner, collector := adopt.Adopt, adopt.Plan.WithCollector
	if f.remove {
		planner, collector = adopt.Remove, adopt.Plan.WithoutCollector
	}
	plan, err := planner(os.DirFS(dir), paths, f.Options)
	if err != nil {
		return err
	}
	plan = collector(plan, os.DirFS(dir), f.Options)
	for _, file := range plan.Files {
		if !file.Changed || f.dryRun {
			continue
		}
		if err := writeAdopted(filepath.Join(dir, file.Path), file); err != nil {
			return outside(fmt.Errorf("writing %s: %w; fix that and run adopt again, which keeps what is done", file.Path, err))
		}
	}
	if a.asJSON {
		err = a.json().Encode(plan)
	} else {
		a.printAdoption(plan, f)
	}
	done := plan.FilesWith(adopt.Adopted, adopt.Updated, adopt.Unchanged)
	if f.remove {
		done = plan.FilesWith(adopt.Removed)
	}
	if i := slices.IndexFunc(plan.NotAdopted, func(p adopt.Problem) bool { return p.Refused }); i >= 0 && done == nil {
		first := plan.NotAdopted[i]
		return errors.New(text.Printable(fmt.Sprintf("no step could be changed: %s: %s; %s", first.File, first.Message, first.Remedy)))
	}
	return outside(err)
}

// writeAdopted changes a file; the collector's may be new, or may go.
func writeAdopted(path string, file adopt.File) error {
	switch {
	case file.Old == "":
		return workspace.Create(path, file.New)
	case file.New == "":
		return os.Remove(path)
	}
	return workspace.Replace(path, file.New)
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

func (a *app) printAdoption(plan adopt.Plan, f adoptFlags) {
	say := func(format string, args ...any) { fmt.Fprintln(a.stdout, text.Printable(fmt.Sprintf(format, args...))) }
	place := func(path string, line int) string { return strings.TrimSuffix(path+":"+strconv.Itoa(line), ":0") }
	for _, file := range plan.Files {
		changes := diff.Diff("a/"+file.Path, []byte(text.NormalizeLines(file.Old)), "b/"+file.Path, []byte(text.NormalizeLines(file.New)))
		_, patch, _ := strings.Cut(string(changes), "\n") // its first line repeats the names
		for line := range strings.Lines(patch) {
			say("%s", strings.TrimSuffix(line, "\n"))
		}
		if file.Changed {
			say("")
		}
	}
	files, steps := 0, 0
	for _, file := range plan.Files {
		if file.Changed {
			files++
		}
		for _, step := range file.Steps {
			job := ""
			if step.Job != "" {
				job = ", job " + step.Job
			}
			say("%s%s: %s", place(file.Path, step.Line), job, step.Change)
			if step.Change == adopt.Unchanged {
				say("  limits: %s", step.After)
			} else {
				steps++
				say("  before: %s", step.Before)
				say("  after:  %s", step.After)
			}
			for _, note := range step.Notes {
				say("  note:   %s", note)
			}
		}
	}
	for _, p := range plan.NotAdopted {
		say("%s: left as it is: %s", place(p.File, p.Line), p.Message)
		say("  fix:    %s", p.Remedy)
	}
	if len(plan.Next) > 0 {
		say("")
		say("Next:")
	}
	for _, next := range plan.Next {
		say("  - %s", next)
	}
	if len(plan.Files)+len(plan.NotAdopted) == 0 {
		say("Found no step that runs claude-code-action; 'scopefit init' writes a workflow that has one.")
		return
	}
	say("")
	switch changed := text.Count(steps, "agent step") + " in " + text.Count(files, "file"); {
	case files == 0:
		say("Nothing changed.")
	case f.dryRun:
		say("This would change %s. It was a dry run: nothing was written.", changed)
	default:
		say("Changed %s.", changed)
	}
}
