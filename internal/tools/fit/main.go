// Fit is the maintainers' tool for fitting scopefit's constants on public
// corpora, and for measuring them. The corpora are not part of the project:
// each subcommand is given their paths.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func main() {
	root := &cobra.Command{
		Use:           "fit",
		Short:         "Fit and measure scopefit's constants on public corpora",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		trialsCommand(), runsCommand(), oversizeCommand(), modesCommand(), asksCommand(), turnsCommand(), learnCommand(), finalCommand(),
		specsCommand(), chunksCommand(), packCommand(), slicesCommand(), opinionCommand(), onlyNewCommand(),
	)
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "fit:", err)
		os.Exit(1)
	}
}
