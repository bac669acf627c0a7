package bot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func bigSpec() string {
	var spec strings.Builder
	for task := range 8 {
		fmt.Fprintf(&spec, "## Task %d: Orders of kind %d\n\n", task+1, task)
		spec.WriteString(strings.Repeat("When an order arrives, check its total, its tax, and its address; then store it.\n", 80))
	}
	return spec.String()
}

func TestAnIssueIsAsBigAsTheSpecThatItNames(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.SetFile("docs/plans/orders.md", bigSpec())
	opened := w.OpenIssue(stranger, "Orders", "Implement docs/plans/orders.md")
	size := w.once(opened).Size
	if reasons := strings.Join(size.Reasons, " "); !size.Oversize || !strings.Contains(reasons, "docs/plans/orders.md is RED") {
		t.Fatalf("sized as %+v", size)
	}
	if len(w.Issue(opened.Number).Labels) != 1 {
		t.Errorf("the labels are %v", w.Issue(opened.Number).Labels)
	}
	split := w.once(w.Comment(opened.Number, maintainer, "/scopefit split")).Request
	if len(split.Children) < 2 || !strings.Contains(w.Issue(split.Children[0]).Body, "Task 1: Orders") {
		t.Errorf("split into %v", split.Children)
	}
}

func TestARequestForAPullRequestsOwnSpec(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	pull := w.OpenPull(githubtest.NewPull{Author: maintainer, Title: "Plan orders", Files: githubtest.Files{"docs/plans/orders.md": bigSpec()}})
	size := w.once(w.Comment(pull.Number, maintainer, "@claude implement this spec")).Size
	if !size.Oversize || !strings.Contains(size.Proposal, "Task 1: Orders") {
		t.Errorf("sized as %+v", size)
	}
}
