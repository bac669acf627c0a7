package main

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
)

func turnsCommand() *cobra.Command {
	var githubTools bool
	cmd := &cobra.Command{
		Use:     "turns BENCHMARK_TASKS",
		Short:   "Measure how many recorded runs the default caps would have let finish",
		Example: "  go run ./internal/tools/fit turns data/issues",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			tasks, err := readCorpus[benchmarkTask](args[0])
			if err == nil {
				printDefaultCaps(cmd.OutOrStdout(), tasks, githubTools)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&githubTools, "github-tools", false, "size as for a run with GitHub tools")
	return cmd
}

// A capTally counts the runs that some way of choosing caps lets finish.
type capTally struct {
	tally
	turns int
}

func (t *capTally) add(run recordedRun, turns int) {
	t.tally.add(run.finishes(turns))
	t.turns += turns
}

func (t capTally) meanCap() float64 { return float64(t.turns) / float64(t.total) }

func (t capTally) String() string { return fmt.Sprintf("%.1f%% at %.0f", 100*t.share(), t.meanCap()) }

func printDefaultCaps(w io.Writer, tasks []benchmarkTask, githubTools bool) {
	type group struct {
		calibrated, classic capTally
		misread             tally
	}
	const all = "all"
	groups := map[string]group{}
	for _, task := range tasks {
		req := task.request()
		req.GitHubTools = githubTools
		result := sizing.Size(req, config.Default())
		for _, name := range []string{all, task.Source} {
			g := groups[name]
			g.misread.add(result.Mode != agent.Implement)
			for _, run := range task.Runs {
				if run.Turns > 0 {
					g.calibrated.add(run, result.MaxTurns)
					g.classic.add(run, result.Complexity)
				}
			}
			groups[name] = g
		}
	}
	printHeader(w, "Tasks", "Runs that finish", "Mean cap", "Classic, at its mean cap", "Tasks not read as `implement`")
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		g := groups[name]
		printRow(w, name, g.calibrated.tally.String(), fmt.Sprintf("%.1f", g.calibrated.meanCap()), g.classic.String(), g.misread.String())
	}
}
