package main

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/sizing"
)

func learnCommand() *cobra.Command {
	var orders int
	cmd := &cobra.Command{
		Use:     "learn BENCHMARK_TASKS | RUNS.jsonl.gz",
		Short:   "Replay each recorded set-up through the learner",
		Example: "  go run ./internal/tools/fit learn data/issues --orders 50",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			read := readCorpus[benchmarkTask]
			if strings.HasSuffix(args[0], ".gz") {
				read = runsAsTasks
			}
			tasks, err := read(args[0])
			if err == nil {
				printReplays(cmd.OutOrStdout(), setUps(tasks), max(orders, 1))
			}
			return err
		},
	}
	cmd.Flags().IntVar(&orders, "orders", 20, "how many seeded random orders to replay")
	return cmd
}

// runsAsTasks reads runs that have no text, each source's as one set-up.
func runsAsTasks(path string) (tasks []benchmarkTask, err error) {
	runs, err := readRuns(path)
	for _, run := range runs {
		recorded := recordedRun{Agent: run.Source, Model: run.Model, Turns: run.Turns, Capped: run.Subtype == "error_max_turns"}
		tasks = append(tasks, benchmarkTask{Title: "Fix the fault", Runs: []recordedRun{recorded}})
	}
	return tasks, err
}

const (
	leastSetUpRuns = 100
	warmUpRuns     = 30
)

// A taskRun is a recorded run with the request that it answered.
type taskRun struct {
	recordedRun
	request sizing.Request
	classic int
}

// setUps groups runs by agent and model, leaving out the groups with too few.
func setUps(tasks []benchmarkTask) map[string][]taskRun {
	groups := map[string][]taskRun{}
	for _, task := range tasks {
		classic := sizing.Size(task.request(), config.Default()).Complexity
		for _, run := range task.Runs {
			if name := run.Agent + ", " + run.Model; run.Turns > 0 {
				groups[name] = append(groups[name], taskRun{run, task.request(), classic})
			}
		}
	}
	maps.DeleteFunc(groups, func(_ string, runs []taskRun) bool { return len(runs) < leastSetUpRuns })
	return groups
}

// A replay counts how a learner's caps fared, over many orders of the runs.
type replay struct {
	next     capTally // the 30 runs that follow the first 30
	later    capTally // all that follow the first 30
	extended tally    // all runs, each with one extension of half its cap
}

// play shows the learner only what its own cap would have let it see: no
// extension, and of a run that it cut off, only that it did.
func (r *replay) play(runs []taskRun, cfg config.Config) {
	var history []sizing.Observation
	for i, run := range runs {
		run.request.History = history
		result := sizing.Size(run.request, cfg)
		turns := result.MaxTurns
		history = append(history, sizing.Observation{Mode: result.Mode, Turns: min(run.Turns, turns), Capped: !run.finishes(turns)})

		r.extended.add(run.finishes(min(turns+turns/2, policy.Ceiling(cfg).MaxTurns)))
		if i >= warmUpRuns {
			r.later.add(run.recordedRun, turns)
		}
		if i >= warmUpRuns && i < 2*warmUpRuns {
			r.next.add(run.recordedRun, turns)
		}
	}
}

func printReplays(w io.Writer, groups map[string][]taskRun, orders int) {
	printHeader(w, "Set-up", "Runs", "Learned, runs 31–60", "Learned, runs 31 on", "With one extension", "Fixed 15", "Fixed 50", "Fixed 100", "Classic")
	var extended tally
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		runs := groups[name]
		var r replay
		for seed := range orders {
			rand.New(rand.NewPCG(uint64(seed), 0)).Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
			r.play(runs, config.Default())
		}
		extended = tally{extended.hits + r.extended.hits, extended.total + r.extended.total}

		row := []string{name, strconv.Itoa(len(runs)), r.next.String(), r.later.String(), fmt.Sprintf("%.1f%%", 100*r.extended.share())}
		for _, turns := range []int{15, 50, 100} {
			var fixed tally
			for _, run := range runs {
				fixed.add(run.finishes(turns))
			}
			row = append(row, fmt.Sprintf("%.1f%%", 100*fixed.share()))
		}
		var classic capTally
		for _, run := range runs {
			classic.add(run.recordedRun, run.classic)
		}
		printRow(w, append(row, classic.String())...)
	}
	fmt.Fprintf(w, "\nWith one extension, %.1f%% of all runs finish.\n", 100*extended.share())
}
