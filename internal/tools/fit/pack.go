package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/pack"
	"github.com/scopefit/scopefit/internal/text/markdown"
	"github.com/scopefit/scopefit/internal/text/tokens"
)

const (
	threadLength = 300
	commentBytes = 600 // A comment is whole lines of a body, until it is this long.
)

// A titledIssue gives a trial its task, and the comment that is relevant to it.
type titledIssue struct {
	repo, title string
	comments    []string
}

// A planting is one way of building a trial's thread.
type planting struct {
	name     string
	sameRepo bool
	// whole takes whole bodies for comments; later plants a passage other than the opening one.
	whole, later bool
}

func packCommand() *cobra.Command {
	var (
		trials int
		seed   uint64
	)
	cmd := &cobra.Command{
		Use:     "pack ISSUES",
		Short:   "Measure how often one relevant comment among 300 survives packing to a tenth",
		Example: "  go run ./internal/tools/fit pack data/issues",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			tasks, err := readCorpus[benchmarkTask](args[0])
			if err != nil {
				return err
			}
			printHeader(cmd.OutOrStdout(), "Planted comment", "Other comments", "Default strategies", "Newest only")
			for _, p := range []planting{
				{name: "opening passage"},
				{name: "opening passage", sameRepo: true},
				{name: "whole body", whole: true},
				{name: "a later passage", later: true},
				{name: "a later passage", later: true, sameRepo: true},
			} {
				packed, newest, err := p.measure(cmd.Context(), tasks, trials, rand.New(rand.NewPCG(seed, 0)))
				if err != nil {
					return err
				}
				others := "any repository"
				if p.sameRepo {
					others = "the same repository"
				}
				printRow(cmd.OutOrStdout(), p.name, others, packed.String(), newest.String())
			}
			return nil
		},
	}
	cmd.Flags().IntVar(&trials, "trials", 300, "trials for each row")
	cmd.Flags().Uint64Var(&seed, "seed", 1, "seed of the random choices")
	return cmd
}

func (p planting) measure(ctx context.Context, tasks []benchmarkTask, trials int, random *rand.Rand) (packed, newest tally, err error) {
	issues := p.issues(tasks)
	for _, target := range random.Perm(len(issues)) {
		if packed.total == trials {
			break
		}
		in, planted, ok := p.thread(issues, target, random)
		if !ok {
			continue
		}
		opts := pack.NewOptions(config.Default(), agent.Implement)
		opts.Tokens = 0
		for _, item := range in.Items {
			opts.Tokens += tokens.Scaled(item.Text, opts.Factor)
		}
		opts.Tokens /= 10
		for _, survivals := range []*tally{&packed, &newest} {
			result, err := pack.Pack(ctx, in, opts)
			if err != nil {
				return packed, newest, err
			}
			survivals.add(strings.Contains(result.Prompt, strings.TrimSpace(markdown.Clean(planted))))
			opts.Strategies = []config.Strategy{config.Cut}
		}
	}
	if packed.total == 0 {
		err = errors.New("too few issues with a title and a body to build a thread")
	}
	return packed, newest, err
}

// issues takes the title out of each body, where finding it would prove nothing, and the
// sections that a benchmark added.
func (p planting) issues(tasks []benchmarkTask) []titledIssue {
	var issues []titledIssue
	for _, task := range tasks {
		body, _, _ := strings.Cut(task.Body, "\n\nRequirements:\n")
		body = strings.TrimSpace(strings.ReplaceAll(body, task.Title, ""))
		if task.Title == "" || strings.TrimSpace(markdown.Clean(body)) == "" {
			continue
		}
		issue := titledIssue{task.Repo, task.Title, []string{body}}
		if !p.whole {
			issue.comments = passages(body)
		}
		issues = append(issues, issue)
	}
	return issues
}

func passages(body string) []string {
	passages := []string{""}
	for line := range strings.Lines(body) {
		if len(passages[len(passages)-1]) >= commentBytes {
			passages = append(passages, "")
		}
		passages[len(passages)-1] += line
	}
	return slices.DeleteFunc(passages, func(s string) bool { return strings.TrimSpace(markdown.Clean(s)) == "" })
}

// thread builds a trial, unless the target or its repository has too little text.
func (p planting) thread(issues []titledIssue, target int, random *rand.Rand) (in pack.Input, planted string, ok bool) {
	var others []string
	for i, issue := range issues {
		if i != target && (!p.sameRepo || issue.repo == issues[target].repo) {
			others = append(others, issue.comments...)
		}
	}
	own := issues[target].comments
	if len(others) < threadLength-1 || len(own) == 0 || p.later && len(own) == 1 {
		return in, "", false
	}
	planted = own[0]
	if p.later {
		planted = own[1+random.IntN(len(own)-1)]
	}
	random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	in.Task = issues[target].title
	for i, comment := range slices.Insert(others[:threadLength-1], random.IntN(threadLength), planted) {
		in.Items = append(in.Items, pack.Item{Name: "comment", Index: i + 1, Kind: pack.Comment, Text: comment})
	}
	return in, planted, true
}
