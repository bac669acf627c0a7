package pack

import (
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/sizing"
)

// instructions tell a dispatched agent what it would otherwise learn from claude-code-action's
// own prompt: where it is, what it may do, and what happens to its work.
func (b Brief) instructions(maxSlices int) string {
	requester := "A maintainer"
	if b.Requester != "" {
		requester = "The maintainer " + label(b.Requester)
	}
	paragraphs := []string{
		fmt.Sprintf("%s has asked for your help on GitHub %s #%d of the repository that is checked out here. "+
			"Their request is under \"Task\", at the end. Nobody can answer questions while you work: make reasonable assumptions and state them.",
			requester, b.noun(), b.Issue.Number),
		"Mode: " + string(b.Mode) + ". " + modeInstructions(b.Mode),
	}
	if b.Notes != "" {
		paragraphs = append(paragraphs, b.Notes)
	}
	if b.Fork {
		paragraphs = append(paragraphs, "The pull request comes from a fork, which is not checked out: the files here are those of the base. "+
			"Its changes are given only as a diff. Do not fetch or run them.")
	}
	if strings.Contains(b.Issue.Body, sizing.SliceMarker) {
		paragraphs = append(paragraphs, "The issue is one slice of a larger one, which it quotes as context. The other slices are done separately, so keep to this one.")
	}
	switch {
	case b.Breakdown:
		return strings.Join(append(paragraphs, fmt.Sprintf(breakdownOrder, maxSlices)), "\n\n")
	case b.Oversize && !b.Mode.ReadOnly():
		paragraphs = append(paragraphs, "This request is oversized and may not fit your budget. First plan it as slices that each leave the project working. "+
			"Do them in order and commit after each. Before your turns run out, stop and list the slices that remain.")
	case b.Oversize:
		paragraphs = append(paragraphs, "This request is oversized and may not fit your budget. First plan it as slices, take the most important first, and say which you did not reach.")
	}
	paragraphs = append(paragraphs, "Your final message is posted as a comment on the "+b.noun()+", so write it for that reader, in Markdown.")
	return strings.Join(paragraphs, "\n\n")
}

// breakdownOrder asks for the form that slice.FromBreakdown reads.
const breakdownOrder = `This is too big for one run, so do not start on it. Break it down into 2 to %d slices, each of which one run can build and test, ` +
	`and which leaves the project working when it is merged. Cut by what gets delivered: never by file, and never into criteria, or tests apart from their code.

A program makes each slice a sub-issue, for an agent that sees the issue but no other slice. So your final message must be in this form, with nothing after the last slice:

## Sub-issue 1: A title that says what it delivers
After: none

What to build, the files that it touches, and how to tell that it is done.

## Sub-issue 2: Another title
After: 1

And so on. "After" lists the earlier slices that must be merged first.`

func modeInstructions(mode agent.Mode) string {
	switch mode {
	case agent.Ask:
		return "Answer from the code, citing files and lines. You cannot change files."
	case agent.Review:
		return "Report what is wrong or risky, the most serious first, each with its file and line. You cannot change files."
	case agent.Plan:
		return "Read the code and write a plan: the steps in order, the files that each touches, and the risks. You cannot change files."
	case agent.Implement:
	}
	return "Make the change on the branch that is checked out, run the project's tests, and commit as you go. " +
		"Do not switch branches, push or open a pull request: that is done for you afterwards."
}

// impliedAsk stands in for the words of a request that has none.
func (b Brief) impliedAsk() string {
	verb := map[agent.Mode]string{agent.Ask: "Answer", agent.Review: "Review", agent.Plan: "Plan the work for"}[b.Mode]
	if verb == "" {
		verb = "Do the work asked for in"
	}
	return fmt.Sprintf("%s %s #%d, which is given above.", verb, b.noun(), b.Issue.Number)
}
