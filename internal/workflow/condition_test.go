package workflow_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/workflow"
)

func TestHolds(t *testing.T) {
	onIssue := workflow.Mentions("@claude")[1].Facts
	for condition, want := range map[string]workflow.Truth{
		"": workflow.Yes,
		"${{ GitHub.event_name == 'ISSUE_COMMENT' }}":                                workflow.Yes,
		"contains(github.event.review.body || github.event.comment.body, '@Claude')": workflow.Yes,
		"contains(github.event.comment.body, 'a || b'') && c')":                      workflow.No,
		"github.event.issue.pull_request.url":                                        workflow.No,
		"(false || true) && (true)":                                                  workflow.Yes,
		"github.actor == 'ann' && github.event.pull_request":                         workflow.No,
		"github.actor == 'ann' || github.event.pull_request":                         workflow.Maybe,
		"!github.event.pull_request == vars.X":                                       workflow.Maybe,
		"${{ false }} && ${{ false }}":                                               workflow.Maybe,
		"(((('":                                                                      workflow.Maybe,
		strings.Repeat("!", 10_000) + "true":                                         workflow.Maybe,
	} {
		if got := (workflow.Value{Text: condition}).Holds(onIssue); got != want {
			t.Errorf("%.80s: got %d, want %d", condition, got, want)
		}
	}
}

// With every fact a condition is decided; with fewer, it is never decided otherwise.
func TestHoldsNeverGuesses(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var build func(depth int) (string, bool)
	build = func(depth int) (string, bool) {
		if depth == 0 {
			i := r.IntN(4)
			return []string{"a == 'x'", "a != 'x'", "startsWith(b, 'y')", "contains(b, ')||')"}[i], i%2 == 0
		}
		left, l := build(depth - 1)
		right, rt := build(r.IntN(depth))
		i := r.IntN(3)
		return []string{"(" + left + " && " + right + ")", "(" + left + "||" + right + ")", "!(" + left + ")"}[i], []bool{l && rt, l || rt, !l}[i]
	}
	for range 300 {
		text, want := build(4)
		condition := workflow.Value{Text: text}
		all, some := condition.Holds(workflow.Facts{"a": "x", "b": "yes"}), condition.Holds(workflow.Facts{"a": "x"})
		if all != workflow.Known(want) || some == all.Not() {
			t.Fatalf("%s is %t: got %d with all facts and %d with some", text, want, all, some)
		}
	}
}
