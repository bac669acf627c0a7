package action_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

var moreRequests = flag.String("requests", "", "a further file of comments on which every door must agree, one JSON object a line")

// A sample is a comment, and the title of the thread that it is on.
type sample struct {
	On, Title, Comment string // On is "pull" for a pull request
}

func readSamples(t *testing.T, path string) (samples []sample) {
	t.Helper()
	lines, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(lines)) {
		var s sample
		if err := json.Unmarshal([]byte(line), &s); err != nil || s.Comment == "" {
			t.Fatalf("line %d of %s has no comment: %v", len(samples)+1, path, err)
		}
		samples = append(samples, s)
	}
	return samples
}

func TestOnlyARequestStartsARunAtEveryDoor(t *testing.T) {
	noRequests := readSamples(t, "../../testdata/cases/comments.jsonl")
	samples := append(slices.Clone(noRequests),
		sample{Comment: "@claude fix this"},
		sample{Comment: "@claude where is the profile saved?"},
		sample{On: "pull", Comment: "@claude review this"},
		sample{On: "pull", Comment: "@claude hmm"},
	)
	if *moreRequests != "" {
		samples = append(samples, readSamples(t, *moreRequests)...)
	}
	binary := testbin.Scopefit(t)
	doors := []string{"serve", "replay", "size", "dispatch"}
	readings := make([][]string, len(doors))
	t.Run("door", func(t *testing.T) { // which returns once all have ended
		for i, door := range doors {
			t.Run(door, func(t *testing.T) { readings[i] = newWorld(t, "").readAll(samples, door, binary) })
		}
	})
	counts := map[string]int{}
	for n, want := range readings[0] {
		counts[want]++
		if n < len(noRequests) && want != aReply && want != silence {
			t.Errorf("%q starts %q", samples[n].Comment, want)
		}
		for i, got := range readings {
			if got != nil && got[n] != want { // a door that failed has none
				t.Errorf("%q: %s gives %q, and %s %q", samples[n].Comment, doors[i], got[n], doors[0], want)
			}
		}
	}
	t.Logf("%d comments: %v", len(samples), counts)
}

// What can come of a comment that starts no run.
const (
	aReply  = "a reply"
	silence = "silence"
)

// readAll puts each comment on a thread of its own, and says what came of it.
func (w *world) readAll(samples []sample, door, binary string) (readings []string) {
	w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
	play := w.enter(door, binary)
	play(turn{settings: "limits: {max_budget_usd: 25, runs_per_repo: 0}"})
	for _, s := range samples {
		title := cmp.Or(s.Title, "Fix the crash on save")
		var thread githubtest.Hook
		if s.On == "pull" {
			thread = w.OpenPull(githubtest.NewPull{Author: "bob", Title: title, Files: githubtest.Files{"save.go": "package app\n"}})
		} else {
			thread = w.OpenIssue("bob", title, "")
		}
		switch started, replied := play(turn{issue: thread.Number, says: s.Comment}); {
		case started.ID != "":
			readings = append(readings, describe(started))
		case replied:
			readings = append(readings, aReply)
		default:
			readings = append(readings, silence)
		}
	}
	return readings
}

func TestWhatIsAskedBackRunsOnCommandAtEveryDoor(t *testing.T) {
	const issues = 5
	story := []turn{
		{settings: "limits: {max_budget_usd: 25}"},
		// What is asked back runs as written.
		{issue: 2, says: "@claude review this", starts: "review * 25"},
		{issue: 2, says: "@claude hold on"},
		{issue: 2, says: "@claude the list should be sorted"},
		{issue: 2, says: "/scopefit status"},
		{issue: 2, says: "/scopefit run turns=7", starts: "implement 7 25"},
		// What is not confirmed does not stand in the way of a repeat.
		{issue: 3, says: "/scopefit run budget=2 mode=plan", starts: "plan * 2"},
		{fails: true},
		{issue: 3, says: "@claude hmm"},
		{issue: 3, says: "@claude try again", starts: "plan * 2"},
		// Each command that is offered for a figure gives its reading.
		{issue: 4, says: "@claude fix it, and use at most 10 turns"},
		{issue: 4, says: "/scopefit run turns=10", starts: "implement 10 25"},
		{issue: 5, says: "@claude let a guest spend at most $1"},
		{issue: 5, says: "/scopefit run", starts: "implement * 25"},
	}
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
