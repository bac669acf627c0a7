package adopt_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/workflow"
)

func agentOn(top, runner string) string {
	return top + "\njobs:\n  agent:\n    runs-on: " + runner + "\n    steps:\n      - uses: anthropics/claude-code-action@v1\n        with:\n          prompt: Do it.\n"
}

// collectorAfter adopts the repository in place, and gives its collector.
func collectorAfter(t *testing.T, r repo, o adopt.Options) workflow.Workflow {
	t.Helper()
	plan, err := adopt.Adopt(r.load(), nil, o)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range plan.WithCollector(r.load(), o).Files {
		r[file.Path] = file.New
	}
	collector, err := r.load().Read(adopt.CollectorPath)
	if err != nil {
		t.Fatal(err)
	}
	return collector
}

func TestTheCollectorFollowsEachAdoptedWorkflowByItsName(t *testing.T) {
	const dir = workflow.Dir + "/"
	r := repo{
		dir + "odd.yml":      agentOn(`name: '[AI] C++ "review"?'`+"\non: pull_request", "ubuntu-latest"),
		dir + "nameless.yml": agentOn("on: issues", "ubuntu-latest"),
		dir + "shared.yml":   agentOn("name: Shared\non: workflow_call", "ubuntu-latest"),
		dir + "caller.yml":   "name: Caller\non: push\njobs:\n  call:\n    uses: ./" + dir + "shared.yml\n",
		dir + "through.yml":  "name: Through\non: push\njobs:\n  fix:\n    steps:\n      - uses: ./.github/actions/fix\n",
		dir + "ci.yml":       "name: CI\non: push\njobs:\n  test:\n    steps:\n      - run: make\n",

		".github/actions/fix/action.yml": "runs:\n  using: composite\n  steps:\n    - uses: anthropics/claude-code-action@v1\n      with:\n        prompt: Fix.\n",
	}
	follows := func(o adopt.Options, want ...string) {
		t.Helper()
		collector := collectorAfter(t, r, o)
		if trigger, _ := collector.Trigger("workflow_run"); !slices.Equal(trigger.Workflows, want) {
			t.Errorf("it follows %q, want %q", trigger.Workflows, want)
		}
		if odd, _ := r.load().Read(dir + "odd.yml"); !collector.Follows(odd) {
			t.Error("the pattern does not match the name that it was made from")
		}
	}
	const odd = `\[AI\] C\+\+ "review"\?`
	follows(adopt.Options{Action: "acme/scopefit@v1"}, dir+"nameless.yml", "Caller", "Through", odd)

	r[dir+"caller.yml"] = strings.Replace(r[dir+"caller.yml"], "Caller", "Renamed", 1)
	for path := range r {
		if path != adopt.CollectorPath {
			r[path] = strings.ReplaceAll(r[path], "scopefit@v1", "scopefit@v2")
		}
	}
	follows(adopt.Options{}, dir+"nameless.yml", "Renamed", "Through", odd)
	if !strings.Contains(r[adopt.CollectorPath], "scopefit@v2") {
		t.Errorf("the pin stayed behind:\n%s", r[adopt.CollectorPath])
	}
}

func TestTheCollectorUsesARunnerThatTheRepositoryHas(t *testing.T) {
	for runner, want := range map[string]string{
		"[self-hosted, linux]": "[self-hosted, linux]",
		"${{ vars.RUNNER }}":   "${{ vars.RUNNER }}",
		"${{ matrix.os }}":     "ubuntu-latest",
		"\n      group: big":   "{group: big}",
	} {
		r := repo{reviewPath: agentOn("on: issues", runner)}
		if got := collectorAfter(t, r, adopt.Options{Action: "acme/scopefit@v1"}).Jobs[0].RunsOn.Text; got != want {
			t.Errorf("for %s it runs on %s, want %s", runner, got, want)
		}
		r[adopt.CollectorPath] = strings.Replace(r[adopt.CollectorPath], want, "small", 1)
		moved := collectorAfter(t, r, adopt.Options{Action: "acme/scopefit@v2"})
		if moved.Jobs[0].RunsOn.Text != "small" || moved.Jobs[0].Steps[0].Uses.Text != "acme/scopefit@v2" {
			t.Errorf("want the user's runner and the new pin:\n%s", moved.Source)
		}
	}
}
