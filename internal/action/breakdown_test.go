//go:build integration

package action_test

import (
	"slices"
	"testing"
)

func TestIntegrationABreakdownBecomesSubIssues(t *testing.T) {
	const answer = "## Sub-issue 1: Compile both languages\nAfter: none\n\nAdd tsconfig.json.\n\n" +
		"## Sub-issue 2: Port the models\nAfter: 1\n\nPort src/models."
	inShapes(t, bothShapes, "", func(t *testing.T, in *installation) {
		epic := in.OpenIssue("bob", "Port the entire codebase from JavaScript to TypeScript", "").Number
		split := func(attempts ...attempt) { in.on(in.Comment(epic, "alice", "/scopefit split"), attempts...) }
		split(attempt{Say: "I would start with the models."})
		holds(t, in.thread(epic), "**Not split.**", "I would start with the models.")

		call := in.ends(in.on(in.Comment(epic, "alice", "/scopefit split"), attempt{Say: answer}), "success").Calls[0]
		if call.Job != "answer" {
			t.Errorf("the breakdown ran in the job %s", call.Job)
		}
		holds(t, call.Inputs["prompt"], "## Sub-issue 1:")
		holds(t, in.thread(epic), "**Split** into #2 and #3", "`/scopefit run all`")

		split() // which has no attempt to give to an agent
		if len(in.Issues()) != 3 || !slices.Equal(in.Issue(epic).SubIssues, []int{2, 3}) || !slices.Equal(in.Issue(3).BlockedBy, []int{2}) {
			t.Errorf("the issues are %+v", in.Issues())
		}
		if recorded := len(in.ledger()); recorded != 2 {
			t.Errorf("%d runs were paid for, want 2", recorded)
		}
	})
}
