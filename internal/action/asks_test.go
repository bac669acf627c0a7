package action_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

func TestOnlyARequestStartsARunAtEveryDoor(t *testing.T) {
	const issues = 5
	story := []turn{{settings: "limits: {max_budget_usd: 25}"}}
	lines, err := os.ReadFile("../../testdata/cases/comments.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(lines)) {
		var c struct{ Comment string }
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		story = append(story, turn{issue: 1, says: c.Comment})
	}
	story = append(story,
		// What is asked back runs as written.
		turn{issue: 2, says: "@claude review this", starts: "review * 25"},
		turn{issue: 2, says: "@claude hold on"},
		turn{issue: 2, says: "@claude the list should be sorted"},
		turn{issue: 2, says: "/scopefit status"},
		turn{issue: 2, says: "/scopefit run turns=7", starts: "implement 7 25"},
		// What is not confirmed does not stand in the way of a repeat.
		turn{issue: 3, says: "/scopefit run budget=2 mode=plan", starts: "plan * 2"},
		turn{fails: true},
		turn{issue: 3, says: "@claude hmm"},
		turn{issue: 3, says: "@claude try again", starts: "plan * 2"},
		// Each command that is offered for a figure gives its reading.
		turn{issue: 4, says: "@claude fix it, and use at most 10 turns"},
		turn{issue: 4, says: "/scopefit run turns=10", starts: "implement 10 25"},
		turn{issue: 5, says: "@claude let a guest spend at most $1"},
		turn{issue: 5, says: "/scopefit run", starts: "implement * 25"},
	)
	binary := testbin.Scopefit(t)
	for _, door := range []string{"serve", "replay", "size", "dispatch"} {
		t.Run(door, func(t *testing.T) {
			w := newWorld(t, "")
			w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
			for range issues {
				w.OpenIssue("bob", "Fix the crash on save", "")
			}
			w.tell(story, door, binary)
		})
	}
}

func TestAReplyIsGivenOnceAndTriggersNobody(t *testing.T) {
	for says, want := range map[string]string{
		"@claude hold on":  "`/scopefit run` to run it as written",
		"@claude help":     "`/scopefit stop` to cancel",
		"/scopefit status": "No run is under way",
	} {
		t.Run(says, func(t *testing.T) {
			w := newWorld(t, "")
			issue := w.OpenIssue("bob", "Crash on save", "").Number
			w.size(w.Comment(issue, "mallory", says)).gives(stays)
			hook := w.Comment(issue, "alice", says)
			w.size(hook).gives(stays)
			w.size(hook).gives(stays)

			var replies []string
			for _, c := range w.Issue(issue).Comments {
				if request.IsOurs(c.Body) {
					replies = append(replies, c.Body)
				}
			}
			if len(replies) != 1 || !strings.Contains(replies[0], want) || strings.Contains(replies[0], "@claude") {
				t.Fatalf("%q gets %q; want one reply with %q", says, replies, want)
			}
			// With a personal token, it comes back under a person's name.
			w.size(w.Comment(issue, "alice", replies[0])).gives(stays)
		})
	}
}
