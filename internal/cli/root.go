// Package cli is the command line: it turns flags, files and the environment
// into calls of the other packages, and their results into text or JSON.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// version is stamped in by the release build.
var version string

// Main runs the command that the process was started with, and returns its
// exit status.
func Main() int {
	cobra.EnableCommandSorting = false // --help lists the commands in the order in which people need them
	stdout := &output{file: os.Stdout}
	a := &app{stdin: os.Stdin, stdout: stdout, stderr: os.Stderr, getenv: os.Getenv}
	cmd, err := a.rootCommand().ExecuteContextC(context.Background())
	if stdout.err != nil {
		err = outside(stdout.err)
	}
	if err == nil {
		return exitOK
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintf(a.stderr, "scopefit: %v\n", err)
	}
	// An unknown flag before a command's name takes that name as its value.
	if cmd.Annotations[alwaysSucceeds] != "" || !cmd.HasParent() && slices.Contains(os.Args[1:], "hook") {
		return exitOK
	}
	return exitStatus(err)
}

// alwaysSucceeds is the annotation of a command that exits 0 even after a
// usage error.
const alwaysSucceeds = "always-succeeds"

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "scopefit",
		Short: "Size work for a coding agent before anyone pays for it",
		Long: `scopefit sizes work for a coding agent before anyone pays for it. It labels
GitHub issues that are too big for one run, sets max_turns on claude-code
workflows, and comments on pull requests that add oversized specs.`,
		Example: `  scopefit demo
  scopefit size --title "Fix the crash when a profile has no name"
  scopefit check docs/specs`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(flagError)
	root.PersistentFlags().StringVar(&a.configFile, "config", "", "config `file` (default: the repository's .github/scopefit.yml)")
	root.PersistentFlags().StringVar(&a.profile, "profile", "", "calibrated or classic (default: from the config)")
	addGroup(root, "Try it", a.demoCommand())
	addGroup(root, "Label issues, set max_turns and check specs",
		a.labelCommand(), a.sizeCommand(), a.checkCommand(), a.splitCommand())
	addGroup(root, "Put it on a repository", a.initCommand(), a.adoptCommand(), a.doctorCommand())
	addGroup(root, "See what runs cost", a.auditCommand(), a.usageCommand(), a.recordCommand())
	addGroup(root, "Run the server", a.createAppCommand(), a.serveCommand(), a.deliveriesCommand(), a.replayCommand())
	addGroup(root, "Called by workflows and by Claude Code", a.actionCommand(), a.hookCommand())
	root.AddCommand(a.packCommand(), a.scanCommand(), a.completionCommand())
	return root
}

func flagError(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		kinds := map[string]string{
			"int": "a whole number", "int64": "a whole number", "float64": "a number",
			"bool": "true or false", "duration": "a duration such as 90s or 2m",
		}
		if kind := kinds[bad.GetFlag().Value.Type()]; kind != "" {
			err = fmt.Errorf("--%s takes %s, not %q", bad.GetFlag().Name, kind, bad.GetValue())
		}
	}
	return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
}

// addGroup adds commands that --help lists under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
