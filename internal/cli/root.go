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
		Example: `  scopefit size --title "Fix the crash when a profile has no name"
  scopefit check docs/specs
  scopefit init`,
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
	addGroup(root, "Size work", a.sizeCommand(), a.labelCommand(), a.checkCommand(), a.splitCommand(), a.scanCommand(), a.packCommand(), a.replayCommand())
	addGroup(root, "Learn from runs", a.auditCommand(), a.recordCommand(), a.usageCommand())
	addGroup(root, "Set up", a.adoptCommand(), a.initCommand(), a.doctorCommand(), a.createAppCommand(), a.completionCommand())
	addGroup(root, "Run for GitHub and Claude Code", a.serveCommand(), a.deliveriesCommand(), a.actionCommand(), a.hookCommand())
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
