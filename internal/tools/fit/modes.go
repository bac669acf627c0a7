package main

import (
	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
)

// A labelledRequest is a comment, and what its author wants: a mode, "run" or "either".
type labelledRequest struct {
	Title, Comment, Wants string
}

func modesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "modes REQUESTS",
		Short: "Count how many requests for work, and for an answer, are read as read-only",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			requests, err := readCorpus[labelledRequest](args[0])
			if err != nil {
				return err
			}
			var work, answers, dropped tally
			cfg := config.Default()
			for _, r := range requests {
				readOnly := sizing.Size(sizing.Request{Title: r.Title, Comment: r.Comment}, cfg).Mode.ReadOnly()
				switch {
				case r.Wants == "either":
					continue
				case agent.Mode(r.Wants).ReadOnly():
					answers.add(readOnly)
				default:
					work.add(readOnly)
				}
				stance := sizing.StanceOf(r.Comment, cfg.Trigger.Phrase)
				dropped.add(stance == sizing.AsksNothing || stance == sizing.Stops)
			}
			printHeader(cmd.OutOrStdout(), "Work made read-only", "Questions, reviews and plans read-only", "Taken as no request for a run")
			printRow(cmd.OutOrStdout(), work.String(), answers.String(), dropped.String())
			return nil
		},
	}
}
