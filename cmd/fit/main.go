// Fit is the maintainers' tool for fitting scopefit's constants on public
// corpora, and for measuring them. The corpora are not part of the project:
// each subcommand is given their paths.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

var commands []func() *cobra.Command

// register adds a subcommand: var _ = register(oversizeCommand).
func register(command func() *cobra.Command) bool {
	commands = append(commands, command)
	return true
}

func main() {
	root := &cobra.Command{
		Use:           "fit",
		Short:         "Fit and measure scopefit's constants on public corpora",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "fit:", err)
		os.Exit(1)
	}
}
