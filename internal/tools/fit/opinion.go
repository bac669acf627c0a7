package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/anthropic"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
)

func opinionCommand() *cobra.Command {
	var labelled, everyday int
	var prompts bool
	var answers string
	cmd := &cobra.Command{
		Use:   "opinion LABELLED_ISSUES EVERYDAY_ISSUES",
		Short: "Score a model's answers to the shipped question, on a fixed sample",
		Long: `Score a model's answers to the shipped question. They come from the model that
SCOPEFIT_SIZE_MODEL names, or from a file with a line {"id": "…", "reply": "…"} for each
question that --prompts wrote. Those are shuffled, and show no label, source or repository.`,
		Example: `  go run ./internal/tools/fit opinion data/oversize data/everyday/train.jsonl.gz --prompts > prompts.jsonl
  go run ./internal/tools/fit opinion data/oversize data/everyday/train.jsonl.gz --answers answers.jsonl`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			sample, err := sampleQuestions(args[0], labelled, false)
			if err != nil {
				return err
			}
			others, err := sampleQuestions(args[1], everyday, true)
			if err != nil {
				return err
			}
			sample = shuffled(append(sample, others...))
			switch {
			case prompts:
				return writePrompts(cmd.OutOrStdout(), sample)
			case answers != "":
				err = readReplies(answers, sample)
			default:
				err = askForReplies(cmd.Context(), sample)
			}
			if err == nil {
				printOpinions(cmd.OutOrStdout(), sample)
			}
			return err
		},
	}
	cmd.Flags().IntVar(&labelled, "labelled", 240, "how many labelled issues to take")
	cmd.Flags().IntVar(&everyday, "everyday", 80, "how many everyday issues to take")
	cmd.Flags().BoolVar(&prompts, "prompts", false, "write the questions as JSON Lines, and score nothing")
	cmd.Flags().StringVar(&answers, "answers", "", "read the replies from this `file`")
	cmd.MarkFlagsMutuallyExclusive("prompts", "answers")
	return cmd
}

// A question is one issue as a model sees it. Its ID is a hash of its text.
type question struct {
	ID     string `json:"id"`
	System string `json:"system"`
	Prompt string `json:"prompt"`

	issue *labelledIssue
	reply string
}

func shuffled(questions []*question) []*question {
	slices.SortStableFunc(questions, func(a, b *question) int { return strings.Compare(a.ID, b.ID) })
	return slices.CompactFunc(questions, func(a, b *question) bool { return a.ID == b.ID })
}

func sampleQuestions(path string, most int, everyday bool) ([]*question, error) {
	issues, err := readCorpus[*labelledIssue](path)
	var questions []*question
	for _, issue := range issues {
		issue.everyday = everyday
		prompt := sizing.Question(issue.request())
		questions = append(questions, &question{ID: sizing.Version("", prompt), System: sizing.Instructions, Prompt: prompt, issue: issue})
	}
	questions = shuffled(questions)
	questions = questions[:min(max(most, 0), len(questions))]
	for _, q := range questions {
		q.ID = q.ID[len(q.ID)-6:] // The hash's start chose the sample, and so tells the corpora apart.
	}
	return questions, err
}

func writePrompts(w io.Writer, sample []*question) error {
	out := json.NewEncoder(w)
	for _, q := range sample {
		if err := out.Encode(q); err != nil {
			return err
		}
	}
	return nil
}

func readReplies(path string, sample []*question) error {
	rows, err := readCorpus[struct{ ID, Reply string }](path)
	if err != nil {
		return err
	}
	replies := map[string]string{}
	for _, row := range rows {
		replies[row.ID] = row.Reply
	}
	for _, q := range sample {
		var found bool
		if q.reply, found = replies[q.ID]; !found {
			return fmt.Errorf("%s has no answer to %s; give the counts that --prompts had", path, q.ID)
		}
	}
	return nil
}

func askForReplies(ctx context.Context, sample []*question) error {
	client, err := anthropic.New(os.Getenv, "SCOPEFIT_SIZE")
	if err != nil {
		return err
	}
	if client == nil {
		return errors.New("set SCOPEFIT_SIZE_MODEL, or give --prompts or --answers")
	}
	for _, q := range sample {
		if q.reply, _, err = client.Ask(ctx, q.System, q.Prompt, sizing.MaxAnswerTokens); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", q.ID, err) // It counts as an answer that cannot be read.
		}
	}
	return nil
}

func printOpinions(w io.Writer, sample []*question) {
	var unread tally
	opinions := map[*labelledIssue]sizing.Opinion{}
	for _, q := range sample {
		opinion, err := sizing.ReadAnswer(q.reply)
		opinion.Model = "under-test"
		if err != nil {
			opinion.Failure = err.Error()
		}
		unread.add(err != nil)
		opinions[q.issue] = opinion
	}
	size := func(issue *labelledIssue, opinion sizing.Opinion) (float64, bool) {
		req := issue.request()
		req.Opinion = opinion
		result := sizing.Size(req, config.Default())
		return result.OversizeScore, result.Oversize
	}
	printHeader(w, "Judge", "AUC", "Oversized caught", "Small flagged", "Long small flagged", "Everyday flagged")
	printJudge(w, "the rules", sample, func(i *labelledIssue) (float64, bool) { return size(i, sizing.Opinion{}) })
	printJudge(w, "as shipped", sample, func(i *labelledIssue) (float64, bool) { return size(i, opinions[i]) })
	for least := 30; least <= 80; least += 5 {
		printJudge(w, fmt.Sprintf("the rating alone, from %d", least), sample, func(i *labelledIssue) (float64, bool) {
			return float64(opinions[i].Rating), opinions[i].Rating >= least
		})
	}
	fmt.Fprintln(w, "\nAnswers that could not be read:", unread)
}

func printJudge(w io.Writer, name string, sample []*question, judge func(*labelledIssue) (score float64, oversize bool)) {
	var caught, small, long, everyday tally
	scores := map[bool][]float64{}
	for _, q := range sample {
		score, oversize := judge(q.issue)
		switch {
		case q.issue.everyday:
			everyday.add(oversize)
			continue
		case q.issue.Oversized:
			caught.add(oversize)
		case q.issue.long():
			long.add(oversize)
			fallthrough
		default:
			small.add(oversize)
		}
		scores[q.issue.Oversized] = append(scores[q.issue.Oversized], score)
	}
	printRow(w, name, fmt.Sprintf("%.3f", areaUnderROC(scores[true], scores[false])),
		caught.String(), small.String(), long.String(), everyday.String())
}
