package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
)

// A labelledComment has either the kind of comment that it is, or what it wants as in a [labelledRequest].
type labelledComment struct {
	Comment, Kind, Wants string
}

// A response is what scopefit does with a comment.
type response string

const (
	startsRun  response = "Starts a run"
	askedBack  response = "Asked back"
	answered   response = "Help or status"
	cancels    response = "Cancels"
	passedOver response = "Silence"
)

func asksCommand() *cobra.Command {
	var list bool
	command := &cobra.Command{
		Use:   "asks COMMENTS",
		Short: "Count how many comments of each kind start a run, are asked back, or are passed over",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			comments, err := readCorpus[labelledComment](args[0])
			if err != nil {
				return err
			}
			var kinds []string
			byKind := map[string][]string{}
			for _, c := range comments {
				kind := c.Kind
				if c.Wants == "either" {
					kind = "unclear"
				} else if c.Wants != "" {
					kind = "request"
				}
				if byKind[kind] == nil {
					kinds = append(kinds, kind)
				}
				byKind[kind] = append(byKind[kind], c.Comment)
			}
			out := cmd.OutOrStdout()
			responses := []response{startsRun, askedBack, answered, cancels, passedOver}
			header := []string{"Kind"}
			for _, r := range responses {
				header = append(header, string(r))
			}
			printHeader(out, append(header, "Queues behind a live run")...)
			live := request.Thread{Requests: []request.Request{{State: request.Started}}}
			for _, kind := range kinds {
				tallies := make([]tally, len(responses)+1)
				for _, comment := range byKind[kind] {
					got, whileLive := respond(comment, request.Thread{}), respond(comment, live)
					for i, r := range responses {
						tallies[i].add(got == r)
					}
					tallies[len(responses)].add(whileLive == startsRun)
					if list {
						fmt.Fprintf(cmd.ErrOrStderr(), "%s\t%s\t%s\t%.200q\n", kind, got, whileLive, comment)
					}
				}
				row := []string{kind}
				for _, t := range tallies {
					row = append(row, t.String())
				}
				printRow(out, row...)
			}
			return nil
		},
	}
	command.Flags().BoolVar(&list, "list", false, "list each comment with its responses, on standard error")
	return command
}

func respond(comment string, thread request.Thread) response {
	ask, asked := request.Find(event.Event{
		Name: event.IssueCommented, Action: "created", Sender: event.User{Login: "maintainer"},
		Comment: &event.Comment{Kind: event.IssueComment, Body: comment},
	}, config.Default().Trigger)
	switch {
	case !asked:
		return passedOver
	case ask.Verb == request.VerbStop:
		return cancels
	case ask.Verb.OnlyInforms():
		return answered
	case !ask.During(thread).Doubt.IsZero(), !ask.Mistake.IsZero():
		return askedBack
	}
	return startsRun
}
