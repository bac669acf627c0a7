package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
)

func oversizeCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "oversize LABELLED_ISSUES BENCHMARK_TASKS [EVERYDAY_ISSUES]",
		Short: "Fit the oversize weights, and print figures cross-validated by owner",
		Example: `  go run ./internal/tools/fit oversize data/oversize data/issues data/everyday/train.jsonl.gz
  go run ./internal/tools/fit oversize data/oversize data/issues data/everyday/train.jsonl.gz --write internal/sizing/weights.json`,
		Args: cobra.RangeArgs(2, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			issues, err := readIssues(args[0], args[1], args[2:])
			if err != nil {
				return err
			}
			model, err := crossValidateOversize(issues)
			if err != nil {
				return err
			}
			printOversize(cmd.OutOrStdout(), issues, model)
			if out == "" {
				return nil
			}
			data, err := json.MarshalIndent(model, "", "  ")
			if err != nil {
				return err
			}
			return os.WriteFile(out, append(data, '\n'), 0o644)
		},
	}
	cmd.Flags().StringVar(&out, "write", "", "write the weights to this `file`")
	return cmd
}

const (
	// The most that may be flagged of small issues, of one-file fixes, and of everyday issues.
	smallLimit, fixLimit, everydayLimit = 0.02, 0.03, 0.005
	// thresholdMargin is the share of each limit that the training rows may
	// use up. The rest is for projects that write differently.
	thresholdMargin = 0.55

	longChars = 2000
	// Weights are drawn towards one common size, not towards zero, so that a
	// signal that is rare in these trackers still counts in others.
	priorWeight, weightPenalty = 0.5, 3.0
	// taskWeight keeps the benchmark tasks and the everyday issues, which are
	// many and all taken as small, from outweighing the labelled issues.
	taskWeight = 0.15
)

// A labelledIssue is a row of either corpus.
type labelledIssue struct {
	Source, Repo, Title, Body string
	Oversized                 bool

	task       bool // from the benchmark tasks
	everyday   bool // nobody sized it, and nearly all such are small
	oneFileFix bool
	trainable  bool

	unfitted sizing.Score  // its signals, and what the plain rules make of it
	heldOut  sizing.Result // by weights that never saw its owner
}

func (i *labelledIssue) request() sizing.Request { return sizing.Request{Title: i.Title, Body: i.Body} }
func (i *labelledIssue) long() bool              { return utf8.RuneCountInString(i.Body) > longChars }

func readIssues(labelledPath, tasksPath string, everydayPaths []string) ([]*labelledIssue, error) {
	issues, err := readCorpus[*labelledIssue](labelledPath)
	if err != nil {
		return nil, err
	}
	for _, issue := range issues {
		issue.trainable = issue.Source != "gitlab" // whose licence is non-commercial
	}
	tasks, err := readCorpus[benchmarkTask](tasksPath)
	if err != nil {
		return nil, err
	}
	for _, t := range tasks {
		issues = append(issues, &labelledIssue{
			Source: t.Source, Repo: t.Repo, Title: t.Title, Body: t.Body, task: true,
			oneFileFix: t.Patch.Files == 1 && t.Patch.Lines <= 20,
			trainable:  t.Patch.Files < 5 && t.Patch.Lines < 200, // nobody labelled the bigger ones
		})
	}
	for _, path := range everydayPaths {
		everyday, err := readCorpus[*labelledIssue](path)
		if err != nil {
			return nil, err
		}
		for _, issue := range everyday {
			issue.everyday, issue.trainable = true, true
		}
		issues = append(issues, everyday...)
	}
	for _, issue := range issues {
		issue.unfitted = sizing.Model{}.Size(issue.request(), config.Default()).Working.Score
	}
	return issues, nil
}

// crossValidateOversize sizes each issue with weights and a threshold from the
// other owners, and returns those from all of them.
func crossValidateOversize(issues []*labelledIssue) (sizing.Model, error) {
	models := map[string]sizing.Model{}
	for _, issue := range issues {
		heldOut := owner(issue.Repo)
		if _, done := models[heldOut]; !done {
			model, err := trainOversize(slices.DeleteFunc(slices.Clone(issues), func(i *labelledIssue) bool { return owner(i.Repo) == heldOut }))
			if err != nil {
				return model, fmt.Errorf("without %s: %w", heldOut, err)
			}
			models[heldOut] = model
		}
		issue.heldOut = models[heldOut].Size(issue.request(), config.Default())
	}
	return trainOversize(issues)
}

func trainOversize(issues []*labelledIssue) (sizing.Model, error) {
	issues = slices.DeleteFunc(slices.Clone(issues), func(i *labelledIssue) bool { return !i.trainable })
	signals := sizing.Signals()
	priors, column := make([]float64, len(signals)), map[string]int{}
	for j, signal := range signals {
		priors[j], column[signal.Name] = priorWeight, j
		if signal.Against {
			priors[j] = -priorWeight
		}
	}
	points := make([]point, len(issues))
	for i, issue := range issues {
		points[i] = point{make([]float64, len(signals)), issue.Oversized, 1}
		if issue.task || issue.everyday {
			points[i].weight = taskWeight
		}
		for _, term := range issue.unfitted.Terms {
			points[i].features[column[term.Name]] = term.Value
		}
	}

	model := sizing.Model{Weights: map[string]float64{}}
	for j, weight := range fitLogistic(points, priors, weightPenalty) {
		model.Weights[signals[j].Name] = math.Round(weight*1000) / 1000
	}
	cut := oversizeCut(issues, model)
	if math.IsInf(cut, 0) {
		return model, errors.New("no threshold keeps to the limits: there are no small issues, or the plain rules flag too many")
	}
	model.Bias = -math.Ceil(cut*1000+1) / 1000
	return model, nil
}

// oversizeCut is the sum of points above which the limits hold, with the margin.
// What the plain rules flag counts against them.
func oversizeCut(issues []*labelledIssue, model sizing.Model) float64 {
	var small, fixes, everyday []float64
	for _, issue := range issues {
		points := 0.0
		for _, term := range issue.unfitted.Terms {
			points += term.Value * model.Weights[term.Name]
		}
		if moved := issue.unfitted.Value - issue.unfitted.Fitted; moved != 0 {
			points = math.Inf(int(math.Copysign(1, moved)))
		}
		switch {
		case issue.oneFileFix:
			fixes = append(fixes, points)
		case issue.everyday:
			everyday = append(everyday, points)
		case !issue.task && !issue.Oversized:
			small = append(small, points)
		}
	}
	return max(cutAbove(small, smallLimit*thresholdMargin), cutAbove(fixes, fixLimit*thresholdMargin),
		cutAbove(everyday, everydayLimit*thresholdMargin))
}

func printOversize(w io.Writer, issues []*labelledIssue, model sizing.Model) {
	var sources []string
	var fixes, smallTasks, bigTasks, classicFixes, everyday tally
	for _, issue := range issues {
		switch {
		case issue.everyday:
			everyday.add(issue.heldOut.Oversize)
		case !issue.task:
			sources = append(sources, issue.Source)
		case issue.oneFileFix:
			fixes.add(issue.heldOut.Oversize)
			classicFixes.add(issue.heldOut.Working.Scope.Over())
		case issue.trainable:
			smallTasks.add(issue.heldOut.Oversize)
		default:
			bigTasks.add(issue.heldOut.Oversize)
		}
	}
	slices.Sort(sources)

	printHeader(w, "Issues", "AUC", "Oversized caught", "Small flagged", "Long small flagged", "Precision at 1 in 10", "Classic AUC")
	printOversizeRow(w, "all that may be fitted", issues, func(i *labelledIssue) bool { return i.trainable })
	for _, source := range slices.Compact(sources) {
		printOversizeRow(w, source, issues, func(i *labelledIssue) bool { return i.Source == source })
	}
	fmt.Fprintln(w)
	printHeader(w, "Not labelled by size", "Flagged")
	printRow(w, "everyday issues", everyday.String())
	printRow(w, "benchmark tasks of one file, up to 20 lines", fixes.String())
	printRow(w, "the same, by the classic rule", classicFixes.String())
	printRow(w, "others under 5 files and 200 lines", smallTasks.String())
	printRow(w, "bigger", bigTasks.String())
	fmt.Fprintln(w)
	printHeader(w, "Signal", "Weight")
	printRow(w, "(bias)", fmt.Sprintf("%+.2f", model.Bias))
	for _, signal := range sizing.Signals() {
		printRow(w, signal.Meaning, fmt.Sprintf("%+.2f", model.Weights[signal.Name]))
	}
}

func printOversizeRow(w io.Writer, name string, issues []*labelledIssue, keep func(*labelledIssue) bool) {
	var caught, small, long tally
	scores, classic := map[bool][]float64{}, map[bool][]float64{}
	for _, issue := range issues {
		if issue.task || issue.everyday || !keep(issue) {
			continue
		}
		result := issue.heldOut
		scores[issue.Oversized] = append(scores[issue.Oversized], result.OversizeScore)
		classic[issue.Oversized] = append(classic[issue.Oversized], float64(result.ScopeTokens))
		switch {
		case issue.Oversized:
			caught.add(result.Oversize)
		case issue.long():
			long.add(result.Oversize)
			fallthrough
		default:
			small.add(result.Oversize)
		}
	}
	printRow(w, name, fmt.Sprintf("%.3f", areaUnderROC(scores[true], scores[false])), caught.String(), small.String(), long.String(),
		fmt.Sprintf("%.0f%%", 100*caught.share()/(caught.share()+9*small.share())),
		fmt.Sprintf("%.2f", areaUnderROC(classic[true], classic[false])))
}
