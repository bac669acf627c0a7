package bot_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestAnOversizedRequestComesWithAProposal(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.openEpic()
	w.say(n, "@claude implement this")
	w.wantComments(n, 1, "storage", "checkout", "reporting")
	if len(w.Issues()) != 1 {
		t.Error("sub-issues were created unasked")
	}
}

func TestSplittingAgainOrAfterAFailureMakesNoDuplicates(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.openEpic()
	w.gh.Fail(githubtest.Fault{Operation: "issues/create", Skip: 1, Times: 1, Lost: true})
	w.deliver(w.say(n, "/scopefit split"))
	w.say(n, "/scopefit split")
	if children := w.Issue(n).SubIssues; len(children) != 3 || len(w.Issues()) != 4 {
		t.Fatalf("sub-issues %v among %d issues, want 3 among 4", children, len(w.Issues()))
	}
	w.wantRuns(0)
	w.wantComments(n, 1, fmt.Sprintf("#%d, #%d and #%d", n+1, n+2, n+3))
	w.wantStatus(n, "Oversized**\n") // with no cap, since nothing runs
}

func TestSplitAsTheOversizeAction(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.configure("oversize: {action: split, threshold: 0.001}")
	n := w.deliver(w.OpenIssue(maintainer, epicTitle, "@claude implement this\n\n"+epicBody)).Number
	w.wantRuns(0)
	child := w.Issue(w.Issue(n).SubIssues[0])

	// With a personal token, our sub-issue comes back as a maintainer's.
	w.deliver(w.OpenIssue(maintainer, child.Title, child.Body))
	w.wantRuns(0)

	issues := len(w.Issues())
	w.say(child.Number, "@claude implement this")
	wantInputs(t, w.wantRuns(1), map[string]string{"mode": "implement", "oversize": "true"})
	if len(w.Issues()) != issues {
		t.Error("a sub-issue was split again")
	}
}

func TestASubIssueIsAsBigAsItWasProposed(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.configure("oversize: {action: hold}")
	n := w.deliver(w.OpenIssue(stranger, "Epic: rewrite the billing system and migrate every service to it", epicBody)).Number
	w.say(n, "/scopefit size")
	proposal := w.Issue(n).CommentsBy(githubtest.AppLogin)[0].Body
	w.say(n, "/scopefit split")
	w.say(w.Issue(n).SubIssues[1], "/scopefit run")
	run := w.wantRuns(1)
	wantInputs(t, run, map[string]string{"oversize": "false"})
	wantText(t, run.Inputs["task"], "keep to this one", "exchange-rate service")
	wantText(t, proposal, "| Phase 2: checkout | 2 items | 1 |")
}

func TestAnIssueWithNoStructureIsPlannedInstead(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.deliver(w.OpenIssue(stranger, "Port the entire codebase from JavaScript to TypeScript", "")).Number
	w.say(n, "/scopefit split")
	run := w.wantRuns(1)
	wantInputs(t, run, map[string]string{"mode": "plan"})
	wantText(t, run.Inputs["task"], "Break it down")
	w.wantComments(n, 1, "asked to propose the sub-issues")
	if !request.IsBreakdown(run.Inputs["request_id"]) {
		t.Errorf("the id %s does not tell the run to split", run.Inputs["request_id"])
	}
	w.say(n, "/scopefit split")
	w.wantRuns(1)
}

func TestASpecsPullRequestIsSplitUnderANewParent(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	spec, err := os.ReadFile("../../testdata/specs/usage-billing.md")
	if err != nil {
		t.Fatal(err)
	}
	files := githubtest.Files{"docs/specs/billing.md": string(spec) + "\nAsk @bob about it.\n"}
	n := w.deliver(w.OpenPull(githubtest.NewPull{Author: maintainer, Title: "Plan billing", Files: files})).Number
	verdict := func() string { return w.Issue(n).CommentsBy(githubtest.AppLogin)[0].Body }
	wantText(t, verdict(), "Scope check: RED", "Or comment `/scopefit split`")

	w.say(n, "/scopefit split")
	w.say(n, "/scopefit split")
	w.wantRuns(0)
	children := w.Issue(n + 1).SubIssues
	if len(children) < 2 || len(w.Issues()) != n+1+len(children) {
		t.Fatalf("sub-issues %v among %d issues", children, len(w.Issues()))
	}
	for _, child := range children {
		if link := slice.ReadLink(w.Issue(child).Body); link.Pull != n || link.Parent != n+1 {
			t.Errorf("#%d is linked as %+v", child, link)
		}
	}
	wantText(t, verdict(), "Scope check: GREEN", fmt.Sprintf("in %d chunks", len(children)), fmt.Sprintf("/issues/%d)", children[0]))
	wantText(t, w.Issue(n).CommentsBy(githubtest.AppLogin)[1].Body, fmt.Sprintf("`/scopefit run all` on #%d", n+1))

	w.DropIssue(children[0], maintainer)
	w.say(n, "/scopefit split")
	wantText(t, verdict(), "Scope check: RED", "in no chunk", "Close its sub-issues")
}

func TestABotsPullRequestHasItsSpecsChecked(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.deliver(w.OpenPull(githubtest.NewPull{
		Author: "claude[bot]", Title: "Plan carts", Files: githubtest.Files{"docs/specs/carts.md": "# Carts\n\nA cart holds items.\n"},
	})).Number
	if comments := w.Issue(n).CommentsBy(githubtest.AppLogin); len(comments) != 1 || len(w.CheckRuns()) != 1 {
		t.Errorf("%d comments and %d check runs, want one of each", len(comments), len(w.CheckRuns()))
	}
}
