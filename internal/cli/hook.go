package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/hook"
)

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Answer a Claude Code hook event",
		Long: `Hook reads one Claude Code hook event on standard input. It stops an oversized
spec before it is written, tells a planning conversation how large a spec may
be, and, where SCOPEFIT_MAX_TURNS is set, reminds a run of its turns and stops
one that loops. 'scopefit init --claude' installs it.

It always exits 0. What goes wrong is noted on standard error.`,
		Example:     `  echo '{"hook_event_name":"UserPromptSubmit","session_id":"demo","prompt":"Write a spec for billing"}' | scopefit hook`,
		Annotations: map[string]string{alwaysSucceeds: "yes"},
		Args:        cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.interactive() {
				return errors.New("hook reads an event from Claude Code on standard input; see 'scopefit hook --help'")
			}
			return hook.Hook{Getenv: a.getenv, Config: a.ownConfig, StateDir: hook.StateDir()}.Run(cmd.Context(), a.stdin, a.stdout)
		},
	}
}
