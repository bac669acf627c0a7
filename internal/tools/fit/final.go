package main

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/sizing"
)

func finalCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "final BENCHMARK_TASKS RUNS",
		Short:   "Replay each set-up's finished runs under the Action's cap step, from an empty ledger",
		Example: "  go run ./internal/tools/fit final data/issues data/runs/runs.jsonl.gz",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			setups, err := readFinishedRuns(args[0], args[1])
			if err == nil {
				printFinalCaps(cmd.OutOrStdout(), setups)
			}
			return err
		},
	}
}

// A finishedRun is a change, and the turns that it took. Its text may be unknown.
type finishedRun struct {
	request sizing.Request
	turns   int
}

// readFinishedRuns gives the runs that no limit cut off, by set-up, in the corpora's order.
func readFinishedRuns(tasksPath, runsPath string) (map[string][]finishedRun, error) {
	tasks, err := readCorpus[benchmarkTask](tasksPath)
	if err != nil {
		return nil, err
	}
	setups := map[string][]finishedRun{}
	for _, task := range tasks {
		for _, run := range task.Runs {
			if name := run.Agent + ", " + run.Model; run.Turns > 0 && !run.Capped {
				setups[name] = append(setups[name], finishedRun{task.request(), run.Turns})
			}
		}
	}
	rows, err := readCorpus[struct {
		Setup, Model, Subtype string
		Turns                 int
	}](runsPath)
	for _, run := range rows {
		if name := run.Setup + ", " + run.Model; run.Turns > 0 && run.Subtype == "success" {
			setups[name] = append(setups[name], finishedRun{turns: run.Turns})
		}
	}
	return setups, err
}

func printFinalCaps(w io.Writer, setups map[string][]finishedRun) {
	cfg := config.Default()
	var all capTally
	printHeader(w, "Set-up", "Runs that still finish", "Mean cap")
	for _, name := range slices.Sorted(maps.Keys(setups)) {
		var setup capTally
		var ledger []runs.Run
		for _, finished := range setups[name] {
			needed := finished.turns
			work := policy.Work{Request: finished.request, Kind: sizing.Change, Final: true}
			work.Mode = agent.Implement
			work.GitHubTools = cfg.GitHubTools
			start := policy.Decide(work, agent.Limits{}, cfg).Limits.MaxTurns
			run := runs.Run{Outcome: agent.Success, Turns: needed}
			run.MaxTurns, _ = policy.FinalCap(start, ledger, run.At, cfg.Turns)
			if needed > run.MaxTurns {
				run.Outcome = agent.MaxTurns
				run.Turns = run.MaxTurns
			}
			ledger = append(ledger, run)
			setup.add(recordedRun{Turns: needed}, run.MaxTurns)
			all.add(recordedRun{Turns: needed}, run.MaxTurns)
		}
		printRow(w, name, setup.tally.String(), fmt.Sprintf("%.0f", setup.meanCap()))
	}
	printRow(w, "all", all.tally.String(), fmt.Sprintf("%.0f", all.meanCap()))
}
