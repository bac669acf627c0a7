package main

import (
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

type slicedIssue struct {
	ID, Source, Title, Body string
	Oversized               bool
}

func slicesCommand() *cobra.Command {
	var show bool
	cmd := &cobra.Command{
		Use:     "slices OVERSIZE",
		Short:   "Propose slices for a corpus's oversized issues, and check that none is empty and no task is lost or repeated",
		Example: "  go run ./internal/tools/fit slices data/oversize --show",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			issues, err := readCorpus[slicedIssue](args[0])
			if err != nil {
				return err
			}
			return evaluateSlices(cmd.OutOrStdout(), issues, show)
		},
	}
	cmd.Flags().BoolVar(&show, "show", false, "print each proposal, with the text of its slices")
	return cmd
}

func evaluateSlices(w io.Writer, issues []slicedIssue, show bool) error {
	var proposed, ofLong, ofTaskLists, large, empty, miscounted tally
	total, tasks := 0, 0
	for _, issue := range issues {
		if !issue.Oversized {
			continue
		}
		proposal, before := slice.Propose(sizing.Request{Title: issue.Title, Body: issue.Body}, config.Default()), taskItems(issue.Body)
		proposed.add(proposal != nil)
		if len(issue.Body) >= 1000 {
			ofLong.add(proposal != nil)
		}
		if len(before) > 0 {
			ofTaskLists.add(proposal != nil)
		}
		if proposal == nil {
			continue
		}
		var after strings.Builder
		for _, s := range proposal {
			large.add(s.Oversize)
			empty.add(strings.TrimSpace(s.Work) == "" || s.Title == "")
			after.WriteString(s.Work + "\n\n# \n\n")
		}
		after.WriteString(proposal[0].Conditions + "\n\n# \n\n" + proposal[0].Context)
		kept := maps.Equal(before, taskItems(after.String()))
		miscounted.add(!kept)
		total += len(proposal)
		for _, count := range before {
			tasks += count
		}
		if show || !kept {
			fmt.Fprintf(w, "%s: %s\n%s\n", issue.ID, issue.Title, slice.Text(proposal))
		}
		if show {
			for _, s := range proposal {
				fmt.Fprintf(w, "--- %s\n%s\n\n", s.Title, s.Work)
			}
			fmt.Fprintf(w, "--- Conditions\n%s\n\n--- Context\n%s\n\n", proposal[0].Conditions, proposal[0].Context)
		}
	}
	printHeader(w, "Oversized issues", "Result")
	printRow(w, "With a proposal", proposed.String())
	printRow(w, "… of those of 1,000 bytes or more", ofLong.String())
	printRow(w, "… of those with check boxes", ofTaskLists.String())
	printRow(w, "Slices in a proposal, on average", fmt.Sprintf("%.1f", float64(total)/float64(proposed.hits)))
	printRow(w, "Slices that are still oversized", large.String())
	printRow(w, "Empty slices", empty.String())
	printRow(w, "Task-list items in those issues", strconv.Itoa(tasks))
	printRow(w, "Proposals that lose or repeat one", miscounted.String())
	if faults := empty.hits + miscounted.hits; faults > 0 {
		return fmt.Errorf("%d slices or proposals are faulty", faults)
	}
	return nil
}

// taskItems counts a text's check boxes by their words.
func taskItems(source string) map[string]int {
	counts := map[string]int{}
	for _, block := range markdown.Parse(source).Blocks {
		if block.Task != markdown.NoTask {
			counts[fmt.Sprint(block.Task, block.Text)]++
		}
	}
	return counts
}
