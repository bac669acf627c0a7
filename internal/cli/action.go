package cli

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/action"
	"github.com/scopefit/scopefit/internal/config"
)

func (a *app) actionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "action",
		Short: "Run one step of a GitHub Actions workflow",
		Long: `Run one step of a GitHub Actions workflow. action.yml calls this.

It reads the event from GITHUB_EVENT_PATH and its inputs from INPUT_* variables,
and writes outputs to GITHUB_OUTPUT. INPUT_COMMAND is auto, size, cap, check,
dispatch, accept, prepare, record, deliver, audit or label.`,
		Example: `  GITHUB_EVENT_NAME=issues GITHUB_EVENT_PATH=event.json \
    INPUT_COMMAND=size INPUT_GITHUB_TOKEN="$TOKEN" scopefit action`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			adjust, err := a.configOverride()
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return actionStatus(action.Run(ctx, action.Process{Getenv: a.getenv, Stdout: a.stdout, Stderr: a.stderr, Adjust: adjust}))
		},
	}
}

// configOverride puts --config and --profile in the place of a config that is read from GitHub.
func (a *app) configOverride() (func(*config.Config), error) {
	if a.configFile != "" {
		given, err := a.config(".")
		return func(cfg *config.Config) { *cfg = given }, err
	}
	profiled, err := a.withProfile(config.Config{})
	return func(cfg *config.Config) {
		if profiled.Profile != "" {
			cfg.Profile = profiled.Profile
		}
	}, err
}

func actionStatus(err error) error {
	if err == nil {
		return nil
	}
	if _, usage := errors.AsType[action.UsageError](err); usage {
		return errReported
	}
	if _, verdict := errors.AsType[action.VerdictError](err); verdict {
		return findings(errReported)
	}
	return outside(errReported)
}
