package action_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestTheOwnerOfAPersonalTokenHasTheLastWord(t *testing.T) {
	const title = "Port the entire codebase to Rust"
	w := newWorld(t, "")
	size := func(hook githubtest.Hook, oversize bool) {
		t.Helper()
		j := w.ownJob(hook)
		j.env["INPUT_GITHUB_TOKEN"] = w.gh.UserToken("alice")
		j.step("size", nil).gives(vars{"oversize": strconv.FormatBool(oversize)})
		if labelled := slices.Contains(w.Issue(hook.Number).Labels, "oversized"); labelled != oversize {
			t.Errorf("labelled: %v, want %v", labelled, oversize)
		}
	}
	opened := w.OpenIssue("bob", title, "")
	size(opened, true)
	w.Unlabel(opened.Number, "alice", "oversized")
	size(w.EditIssue(opened.Number, "bob", title, "All of it."), false)
}
