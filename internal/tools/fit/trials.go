package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/runs"
)

// A gradedRun is a run with its cost and a verdict on whether it did its task, where those are known.
type gradedRun struct {
	Source, Task, Setup, Agent, Model, Subtype string
	Turns                                      int
	CostUSD                                    *float64 `json:"cost_usd"`
	Resolved                                   *bool
}

// A setUp is one model in one harness. Those of a family ran the same tasks.
type setUp struct {
	family, name, model string
	tasks               map[string][]gradedRun
}

func trialsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "trials RUNS.jsonl.gz ISSUES",
		Short: "Replay graded runs as trials of two models, and of one model against itself",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			runs, err := readGraded(args[0], args[1])
			if err != nil {
				return err
			}
			setUps := groupSetUps(runs)
			printModelPairs(cmd.OutOrStdout(), setUps)
			printHalves(cmd.OutOrStdout(), setUps)
			return nil
		},
	}
}

func readGraded(runsPath, issuesPath string) (runs []gradedRun, err error) {
	if runs, err = readRuns(runsPath); err != nil {
		return nil, err
	}
	tasks, err := readCorpus[struct {
		ID, Source string
		Runs       []gradedRun
	}](issuesPath)
	for _, task := range tasks {
		for _, run := range task.Runs {
			run.Source, run.Setup, run.Task = task.Source+" "+run.Agent, run.Model, task.ID
			runs = append(runs, run)
		}
	}
	return runs, err
}

// readRuns reads a gzipped file with one run of Claude Code a line.
func readRuns(path string) (runs []gradedRun, err error) {
	data, err := readGzip(path)
	for lines := json.NewDecoder(bytes.NewReader(data)); err == nil && lines.More(); {
		var run gradedRun
		err = lines.Decode(&run)
		runs = append(runs, run)
	}
	return runs, err
}

func groupSetUps(runs []gradedRun) (setUps []setUp) {
	byName := map[string]setUp{}
	for _, run := range runs {
		if run.Resolved == nil || run.CostUSD == nil {
			continue
		}
		name := run.Source + " " + run.Setup
		if byName[name].tasks == nil {
			byName[name] = setUp{run.Source, run.Setup, run.Model, map[string][]gradedRun{}}
		}
		byName[name].tasks[run.Task] = append(byName[name].tasks[run.Task], run)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		setUps = append(setUps, byName[name])
	}
	return setUps
}

const replays = 1000

// runTrial makes a trial in which arms says which sides get each task.
func runTrial(usual, tried setUp, tasks []string, arms func() []agent.Arm) trial.Comparison {
	var entries []runs.Run
	for i, task := range tasks {
		for _, arm := range arms() {
			for _, run := range map[agent.Arm]setUp{agent.Usual: usual, agent.Tried: tried}[arm].tasks[task] {
				outcome := map[bool]agent.Outcome{true: agent.Success, false: agent.MaxTurns}[*run.Resolved]
				entries = append(entries, runs.Run{Issue: i + 1, Arm: arm, Model: string(arm), Outcome: outcome, CostUSD: run.CostUSD})
			}
		}
	}
	return trial.Compare(entries, nil)[0]
}

func byCoin(seed int) func() []agent.Arm {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	return func() []agent.Arm { return []agent.Arm{[]agent.Arm{agent.Usual, agent.Tried}[random.IntN(2)]} }
}

// printModelPairs takes as the truth what both models did on every task, and
// then gives each task to one of them, as a real trial does.
func printModelPairs(w io.Writer, setUps []setUp) {
	var right, wrong tally
	printHeader(w, "Usual", "Tried", "Tasks", "In the full data", "Trials that name it", "That name the other")
	for i, usual := range setUps {
		for _, tried := range setUps[i+1:] {
			tasks := slices.DeleteFunc(slices.Sorted(maps.Keys(usual.tasks)), func(task string) bool { return tried.tasks[task] == nil })
			if usual.family != tried.family || usual.model == tried.model || len(tasks) < 50 {
				continue
			}
			full := runTrial(usual, tried, tasks, func() []agent.Arm { return []agent.Arm{agent.Usual, agent.Tried} })
			if full.Cheaper == "" && full.Abler == "" {
				continue
			}
			var agrees, opposes tally
			for seed := range replays {
				c := runTrial(usual, tried, tasks, byCoin(seed))
				opposed := opposite(c.Cheaper, full.Cheaper) || opposite(c.Abler, full.Abler) ||
					full.Verdict != trial.TradeOff && c.Verdict != full.Verdict && (c.Verdict == trial.TriedBetter || c.Verdict == trial.UsualBetter)
				named := !opposed && (c.Cheaper != "" && c.Cheaper == full.Cheaper || c.Abler != "" && c.Abler == full.Abler || c.Verdict == full.Verdict)
				agrees.add(named)
				right.add(named)
				opposes.add(opposed)
				wrong.add(opposed)
			}
			printRow(w, usual.name, tried.name, fmt.Sprint(len(tasks)), string(full.Verdict), agrees.String(), opposes.String())
		}
	}
	printRow(w, "All", "", "", "", right.String(), wrong.String())
}

func opposite(a, b agent.Arm) bool { return a != "" && b != "" && a != b }

// printHalves counts the differences that are claimed where there is none.
func printHalves(w io.Writer, setUps []setUp) {
	fmt.Fprintln(w)
	printHeader(w, "Set-up", "Tasks", "A difference between its halves")
	var all tally
	for _, s := range setUps {
		if len(s.tasks) < 30 { // with fewer, nearly every trial is too early by rule
			continue
		}
		var claims tally
		for seed := range replays {
			c := runTrial(s, s, slices.Sorted(maps.Keys(s.tasks)), byCoin(seed))
			claims.add(c.Cheaper != "" || c.Abler != "")
			all.add(c.Cheaper != "" || c.Abler != "")
		}
		printRow(w, s.family+" "+s.name, fmt.Sprint(len(s.tasks)), claims.String())
	}
	printRow(w, "All", "", all.String())
}
