package action_test

import (
	"slices"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestSubIssuesClearASpecsWarningWithoutAServer(t *testing.T) {
	w := newWorld(t, "")
	spec := githubtest.Files{"docs/specs/billing.md": w.read("../../testdata/specs/usage-billing.md")}
	pull := w.OpenPull(githubtest.NewPull{Author: "alice", Title: "Plan billing", Files: spec})
	check := func() done { return w.job(pull, githubtest.Run{}).step("check", vars{"fail_on": "red"}) }
	check().fails("RED")

	w.size(w.Comment(pull.Number, "alice", "/scopefit split")).gives(vars{"should_run": "false"})
	children := w.Issue(pull.Number + 1).SubIssues
	if !slices.ContainsFunc(children, func(child int) bool { return len(w.Issue(child).BlockedBy) > 0 }) {
		t.Errorf("the sub-issues %v have no order", children)
	}
	holds(t, w.said(pull.Number), "Scope check: GREEN", "`/scopefit run all` on #2")
	lacks(t, w.said(pull.Number), "Fits one run")
	check().gives(nil)
}
