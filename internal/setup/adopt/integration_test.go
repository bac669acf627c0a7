//go:build integration

package adopt_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
)

// ownWorkflow takes the trigger, further keys of the job, and the agent's last inputs. Its token can only read.
const ownWorkflow = `on: %s
jobs:
  agent:
    runs-on: ubuntu-latest
    permissions: {contents: read, issues: read, pull-requests: read}
    %s
    steps:
      - uses: actions/checkout@v5
      - uses: anthropics/claude-code-action@v1
        if: github.actor != 'nobody'
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          github_token: the-agents-own
          %s
`

// ownArgs has all that could be mangled on its way through the cap step: quotes, braces and an expression.
const ownArgs = `claude_args: >-
            --allowedTools "Bash(gh pr diff:*),Read"
            --mcp-config '{"mcpServers": {"a": {}}}'
            --add-dir ${{ github.job }}`

const prompted = "prompt: Do it.\n          " + ownArgs

var (
	wantArgs = []string{"--allowedTools", "Bash(gh pr diff:*),Read", "--mcp-config", `{"mcpServers": {"a": {}}}`, "--add-dir", "agent"}
	schedule = githubtest.Hook{Name: "schedule", Payload: []byte(`{"schedule": "0 3 * * *"}`)}
)

const nightly = `{schedule: [{cron: "0 3 * * *"}]}`

// A stage is a repository whose one workflow has been adopted.
type stage struct {
	*githubtest.Repo
	t      *testing.T
	gh     *githubtest.Server
	runner *acttest.Runner
}

func newStage(t *testing.T, on, jobKeys, inputs string, edits ...func(string) string) stage {
	t.Parallel()
	gh := githubtest.New(t, githubtest.Options{})
	s := stage{Repo: gh.Repo("acme/shop"), t: t, gh: gh}
	s.Grant("alice", "write")
	own, o := repo{reviewPath: fmt.Sprintf(ownWorkflow, on, jobKeys, inputs)}, adopt.Options{Action: acttest.Action}
	for _, edit := range edits {
		own = own.each(edit)
	}
	_, plan := own.adopt(o)
	for _, file := range plan.WithCollector(own.load(), o).Files {
		s.SetFile(file.Path, file.New)
	}
	s.runner = acttest.New(t, gh, s.Repo)
	return s
}

// run expects a green run in which the agent starts so often, with its own arguments and then a cap.
func (s stage) run(hook githubtest.Hook, starts int) acttest.Result {
	s.t.Helper()
	attempts := make([]acttest.Attempt, starts)
	for i := range attempts {
		file := filepath.Join(s.t.TempDir(), "execution.json")
		session := strings.ReplaceAll(acttest.Attempt{Turns: 3, Say: "Done."}.ExecutionFile(), acttest.Session, fmt.Sprint(acttest.Session[1:], i))
		if err := os.WriteFile(file, []byte(session), 0o666); err != nil {
			s.t.Fatal(err)
		}
		attempts[i].Play = func(acttest.Call) string { return file } // as the Claude App, it needs nothing of the job's token
	}
	result := s.runner.On("review.yml", hook, attempts...)
	if result.Conclusion != "success" {
		s.t.Errorf("the run ended in %s", result.Conclusion)
	}
	for _, call := range result.Calls {
		args := slices.DeleteFunc(slices.Clone(call.Args), func(arg string) bool { return strings.HasPrefix(arg, "--plugin-dir=") })
		if want := append(slices.Clone(wantArgs), fmt.Sprint("--max-turns=", call.MaxTurns)); !slices.Equal(args, want) {
			s.t.Errorf("the agent got %q, want %q", call.Args, want)
		}
	}
	return result
}

func (s stage) hasCap(result acttest.Result, want int) {
	s.t.Helper()
	if got := result.Calls[0].MaxTurns; got != want {
		s.t.Errorf("the cap is %d, want %d", got, want)
	}
}

// recorded expects no warning, and so many different runs in the log, each with the cap that the agent had.
func (s stage) recorded(result acttest.Result, all int) {
	s.t.Helper()
	ids := map[string]bool{}
	for _, line := range regexp.MustCompile(runs.LogPrefix+`.*`).FindAllString(result.Log, -1) {
		ids[regexp.MustCompile(`"id":"[^"]*"`).FindString(line)] = true
		if !strings.Contains(line, fmt.Sprintf(`"max_turns":%d`, result.Calls[0].MaxTurns)) || !strings.Contains(line, `"outcome":"success"`) {
			s.t.Errorf("recorded %s", line)
		}
	}
	if len(ids) != all || strings.Contains(result.Log, "::warning") {
		s.t.Errorf("recorded %q; want %d runs, and no warning", slices.Sorted(maps.Keys(ids)), all)
	}
}

func TestIntegrationAnAdoptedMentionIsSized(t *testing.T) {
	s := newStage(t, "issue_comment", "if: contains(github.event.comment.body, '@claude')", ownArgs)
	issue := s.OpenIssue("bob", "Crash on save", "Saving an empty profile crashes.")
	question := s.run(s.Comment(issue.Number, "alice", "@claude where is the profile saved?"), 1)
	work := s.run(s.Comment(issue.Number, "alice", "@claude fix this, and add tests"), 1)
	s.recorded(work, 1)
	if ask, fix := question.Calls[0].MaxTurns, work.Calls[0].MaxTurns; ask >= fix {
		t.Errorf("a question got %d turns, and a fix %d", ask, fix)
	}
}

func TestIntegrationAnAdoptedReviewGrowsWithItsFiles(t *testing.T) {
	s := newStage(t, "pull_request", "", prompted)
	files := githubtest.Files{}
	for i := range 30 {
		files[fmt.Sprintf("shop/part%d.go", i)] = "package shop\n"
	}
	result := s.run(s.OpenPull(githubtest.NewPull{Author: "bob", Files: files}), 1)
	s.hasCap(result, 151) // two and a half times the 60 of a small review
	s.recorded(result, 1)
}

func TestIntegrationEachLegOfAnAdoptedScheduleIsARun(t *testing.T) {
	s := newStage(t, nightly, "strategy: {max-parallel: 1, matrix: {part: [web, api]}}", prompted)
	result := s.run(schedule, 2)
	s.hasCap(result, 150)
	s.recorded(result, 2)
}

func TestIntegrationARuleSkipsAnAdoptedAgent(t *testing.T) {
	s := newStage(t, nightly, "", prompted)
	s.SetFile(config.Path, "rules: [{when: {workflow: review.yml}, skip: true}]")
	s.recorded(s.run(schedule, 0), 0)
}

func TestIntegrationAnAdoptedAgentRunsWithGitHubDown(t *testing.T) {
	s := newStage(t, "pull_request", "", prompted+" --max-turns=7")
	hook := s.OpenPull(githubtest.NewPull{Author: "bob", Files: githubtest.Files{"shop.go": "package shop\n"}})
	s.gh.Fail(githubtest.Fault{})
	s.hasCap(s.run(hook, 1), 7)
}

func TestIntegrationAnAdoptedAgentRunsWithNoBinary(t *testing.T) {
	s := newStage(t, nightly, "", prompted+" --max-turns=7")
	clear(s.runner.Release) // and the Action's folder has no source to build
	result := s.run(schedule, 1)
	s.hasCap(result, 7)
	if strings.Contains(result.Log, runs.LogPrefix) {
		t.Error("a binary was found")
	}
}

func TestIntegrationAnAdoptedAgentRunsWhenTheBinaryCrashes(t *testing.T) {
	s := newStage(t, nightly, "", prompted+" --max-turns=7")
	s.editWorkflow("command: cap", "command: cap\n          binary: /bin/false")
	s.hasCap(s.run(schedule, 1), 7)
}

func TestIntegrationTheCollectorAddsEachLoggedRunOnce(t *testing.T) {
	s := newStage(t, nightly, "", prompted)
	past := s.AddRun(githubtest.Run{Workflow: "review.yml", Event: "schedule", Conclusion: "success"})
	log := logtest.Job("agent", time.Now()).Agent("schedule", logtest.Step{Prompt: "Do it.", Turns: 12, Cost: 1.25})
	s.AddLog(past.ID, githubtest.Log{Job: "agent", Text: log.String()})

	for range 2 {
		if result := s.runner.On(filepath.Base(adopt.CollectorPath), schedule); result.Conclusion != "success" {
			t.Fatalf("the collector ended in %s", result.Conclusion)
		}
		files := strings.Join(slices.Collect(maps.Values(s.Files(ledger.Branch))), "")
		if strings.Count(files, `"cost_usd":1.25`) != 1 {
			t.Errorf("want the run once in the ledger, which holds:\n%s", files)
		}
	}
}
