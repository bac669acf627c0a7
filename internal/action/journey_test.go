//go:build integration

package action_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/acttest"
)

// TestIntegrationAnIssueFromOpenedToLearnedFrom is the whole product at once,
// as init sets it up, with a server and without.
func TestIntegrationAnIssueFromOpenedToLearnedFrom(t *testing.T) {
	inShapes(t, bothShapes, "", func(t *testing.T, in *installation) {
		// A stranger's epic is labelled, and nothing more.
		in.on(in.OpenIssue("bob", epicTitle, epicBody))
		if epic := in.Issue(1); !slices.Equal(epic.Labels, []string{"oversized"}) || len(epic.Comments) > 0 {
			t.Fatalf("the epic has the labels %q and the comments:\n%s", epic.Labels, in.thread(1))
		}

		// A maintainer splits it, and asking twice makes no more.
		in.on(in.Comment(1, "alice", "/scopefit split"))
		in.on(in.Comment(1, "alice", "/scopefit split"))
		parts := in.Issue(1).SubIssues
		if len(parts) != 3 || len(in.Issues()) != 4 {
			t.Fatalf("sub-issues %v among %d issues:\n%s", parts, len(in.Issues()), in.thread(1))
		}
		storage, branch := parts[0], "scopefit/issue-"+strconv.Itoa(parts[0])

		// The first slice reaches its cap, is extended, and ends in a pull request.
		run := in.ends(in.on(in.Comment(storage, "alice", "/scopefit run"),
			attempt{End: acttest.HitsCap, Leave: files{"schema.sql": "1\n"}, Say: "The schema is done."},
			attempt{Turns: 10, Commit: files{"store.go": "2\n"}, Say: "The storage is done."}), "success")
		firstCap := run.Calls[0].MaxTurns
		if extension := run.Calls[1]; extension.MaxTurns != (firstCap+1)/2 || extension.Arg("--resume") != acttest.Session {
			t.Errorf("a cap of %d was extended with %q", firstCap, extension.Args)
		}
		holds(t, in.thread(storage), "The storage is done.", fmt.Sprintf("%d of ", firstCap+10))
		lacks(t, in.thread(storage), "It could be done in")
		pull := in.Issue(5)
		if pull.Pull == nil || pull.Pull.Head != branch || !strings.Contains(pull.Body, fmt.Sprintf("Closes #%d", storage)) {
			t.Fatalf("the pull request is %+v", pull)
		}

		// A follow-up on the pull request continues its branch.
		followUp := attempt{Turns: 5, Commit: files{"store_test.go": "3\n"}, Say: "Added the tests."}
		in.ends(in.on(in.Comment(pull.Number, "alice", "@claude add tests for the store"), followUp), "success")
		holds(t, in.thread(pull.Number), "Added the tests.")
		in.hasBranches("main", branch)
		if got := strings.Fields(in.runner.Git("diff", "--name-only", "main..."+branch)); fmt.Sprint(got) != "[schema.sql store.go store_test.go]" {
			t.Errorf("%s changes %q", branch, got)
		}

		// The three attempts are recorded, and as two runs they size the next slice.
		if lines := in.ledger(); len(lines) != 3 {
			t.Fatalf("the ledger has:\n%s", strings.Join(lines, "\n"))
		}
		in.on(in.Comment(parts[1], "alice", "/scopefit size"))
		holds(t, in.thread(parts[1]), "last 2 implement runs")
	})
}
