//go:build integration

package action_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
)

func TestIntegrationAOneLineEpicIsSplitAndRunToItsEnd(t *testing.T) {
	const breakdown = "## Sub-issue 1: Compile both languages\nAfter: none\n\nAdd tsconfig.json.\n\n" +
		"## Sub-issue 2: Port the models\nAfter: 1\n\nPort src/models."
	inShapes(t, bothShapes, "", func(_ *testing.T, in *installation) {
		epic := in.OpenIssue("bob", "Port the entire codebase from JavaScript to TypeScript", "").Number
		in.ends(in.on(in.Comment(epic, "alice", "/scopefit split"), attempt{Say: breakdown}), "success")
		in.tell(in.Comment(epic, "alice", "/scopefit run all budget=20"))
		in.runToItsEnd(epic)
	})
}

func TestIntegrationARedSpecIsSplitAndRunToItsEnd(t *testing.T) {
	var spec strings.Builder
	for task := range 4 {
		fmt.Fprintf(&spec, "## Task %d: Orders of kind %d\n\n", task+1, task)
		spec.WriteString(strings.Repeat("When an order arrives, check its total, its tax, and its address; then store it.\n", 120))
	}
	inShapes(t, bothShapes, "", func(t *testing.T, in *installation) {
		opened := in.OpenPull(githubtest.NewPull{Author: "alice", Title: "Plan orders", Files: files{"docs/plans/orders.md": spec.String()}})
		pull, parent := opened.Number, opened.Number+1
		if in.shape == noServer {
			in.runner.On("scopefit-specs.yml", opened)
		}
		in.notify(opened)
		holds(t, in.thread(pull), "Scope check: RED")
		in.tell(in.Comment(pull, "alice", "/scopefit split"))
		holds(t, in.thread(pull), "Scope check: GREEN", fmt.Sprintf("`/scopefit run all` on #%d", parent))

		in.tell(in.Comment(parent, "alice", "/scopefit run all"))
		in.awaitStatus(parent, fmt.Sprintf("It waits for #%d to be merged.", pull))
		if live := in.liveRuns(); len(live) > 0 {
			t.Fatalf("%s began before the spec was merged", live[0].Title)
		}
		in.tell(in.merge(pull))
		in.runToItsEnd(parent)
	})
}

// runToItsEnd carries out each sub-issue's run as it is dispatched, and merges its pull request.
func (in *installation) runToItsEnd(parent int) {
	in.t.Helper()
	parts := in.Issue(parent).SubIssues
	if len(parts) < 2 {
		in.t.Fatalf("the sub-issues are %v:\n%s", parts, in.thread(parent))
	}
	var file string // that the last one delivered
	for _, part := range parts {
		in.await(parent, func() bool { return len(in.liveRuns()) > 0 })
		live := in.liveRuns()
		if len(live) != 1 || live[0].Inputs["issue"] != strconv.Itoa(part) {
			in.t.Fatalf("want one run, for #%d; got %+v", part, live)
		}
		earlier := file
		file = fmt.Sprintf("part%d.go", part)
		result := in.ends(in.runner.Dispatched(live[0], attempt{Turns: 5, Commit: files{file: "package app\n"}, Say: "Done."}), "success")
		in.notify(result.Completed)
		if call := result.Calls[0]; earlier != "" && (call.Files[earlier] == "" || !strings.Contains(told(call), earlier)) {
			in.t.Errorf("the run of #%d did not find %s, or was not told of it:\n%s", part, earlier, told(call))
		}

		pull := in.Issue(len(in.Issues()))
		if pull.Pull == nil || !pull.Pull.Draft || pull.Pull.Head != request.WorkBranch(part) {
			in.t.Fatalf("#%d has no draft pull request:\n%s", part, in.thread(part))
		}
		holds(in.t, pull.Body, fmt.Sprintf("Closes #%d", part))
		in.awaitStatus(parent, fmt.Sprintf("It waits for #%d to be merged.", pull.Number))
		in.merge(pull.Number)
		in.tell(in.CloseIssue(part, "alice"))
	}
	in.awaitStatus(parent, fmt.Sprintf("**Finished.** %d of %[1]d sub-issues done.", len(parts)))
	holds(in.t, in.thread(parent), fmt.Sprintf(`Total cost: \$%.2f`, 0.05*float64(len(parts))))
	lacks(in.t, in.thread(parent), "With write access")
	if !in.Issue(parent).Closed || len(in.liveRuns()) > 0 {
		in.t.Errorf("the parent is open, or a run is going:\n%s", in.thread(parent))
	}
}

// tell passes on an event, and leaves alone any run that is dispatched for it.
func (in *installation) tell(hook githubtest.Hook) {
	in.t.Helper()
	if in.shape == noServer {
		in.ends(in.runner.On(sizingWorkflow, hook), "success")
	}
	in.notify(hook)
}

func (in *installation) merge(pull int) githubtest.Hook {
	in.Commit(githubtest.DefaultBranch, in.Files(in.Issue(pull).Pull.Head))
	return in.Merge(pull)
}

func (in *installation) liveRuns() []githubtest.Run {
	return slices.DeleteFunc(in.Runs(), func(run githubtest.Run) bool { return run.Conclusion != "" })
}

// await gives a server the time to meet a condition. A workflow has had its time.
func (in *installation) await(parent int, condition func() bool) {
	in.t.Helper()
	if !condition() && (in.server == nil || !servertest.Await(condition)) {
		in.t.Fatalf("the plan went no further than this:\n%s", in.thread(parent))
	}
}

func (in *installation) awaitStatus(parent int, want string) {
	in.t.Helper()
	in.await(parent, func() bool { return strings.Contains(in.thread(parent), want) })
}
