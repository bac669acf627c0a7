package action_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
)

const threeReviews = "rules: [{when: {earlier_runs: 3}, skip: true}]"

func TestFiftyPushesGetThreeReviews(t *testing.T) {
	for name, collectEvery := range map[string]int{"collected at once": 1, "collected late": 20, "never collected": 99} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, threeReviews)
			hook := w.pullOf(1, nil)
			reviews := 0
			for push := 1; push <= 50; push++ {
				run := w.AddRun(githubtest.Run{Workflow: "own.yml", Event: "pull_request", Pull: hook.Number, Actor: "bob"})
				j := w.job(hook, run)
				j.env["GITHUB_JOB"] = "agent"
				log := logtest.Job("agent", time.Now())
				if j.step("cap", nil).outputs["should_run"] == "true" {
					reviews++
					log = log.Agent("pull_request", logtest.Step{Prompt: "Review", Turns: 9, Cost: 1})
				}
				w.AddLog(run.ID, githubtest.Log{Job: "agent", Text: log.String()})
				w.endRuns("success")
				if push%collectEvery == 0 {
					w.collect()
				}
				hook = w.Push(hook.Number, "bob", githubtest.Files{"src/next.go": fmt.Sprint(push)})
			}
			if reviews != 3 {
				t.Errorf("got %d reviews", reviews)
			}
		})
	}
}

func TestFailedRoundsAreNoReviews(t *testing.T) {
	w := newWorld(t, threeReviews)
	pull := w.pullOf(1, nil).Number
	usageLimit := logtest.Step{IsError: true, Turns: 1}
	for _, step := range []logtest.Step{usageLimit, {Cancelled: true}, usageLimit} {
		w.ran(pull, step)
	}
	w.cap(w.Push(pull, "bob", githubtest.Files{"cart.py": "x"}), nil).gives(vars{"should_run": "true", "since": ""})
}

func TestRunsForAnEarlierPullRequestAreNoReviews(t *testing.T) {
	w := newWorld(t, threeReviews)
	opened := w.pullOf(1, nil)
	before := opened.Event().Issue.CreatedAt.Add(-time.Hour)
	for range 3 {
		w.AddRun(githubtest.Run{Workflow: "own.yml", Event: "pull_request", Pull: opened.Number, Conclusion: "success", CreatedAt: before})
	}
	w.cap(w.Push(opened.Number, "bob", githubtest.Files{"cart.py": "x"}), nil).gives(vars{"should_run": "true"})
}

func TestSinceIsEmptyAfterAMergeOfTheBase(t *testing.T) {
	w := newWorld(t, "")
	opened := w.pullOf(1, nil)
	push := func(content string) githubtest.Hook {
		return w.Push(opened.Number, "bob", githubtest.Files{"cart.py": content})
	}
	finished := logtest.Step{Turns: 9, Cost: 1}
	w.ran(opened.Number, finished)
	w.SetFile("billing/tax.py", "rate = 2\n")
	w.cap(push("1"), nil).gives(vars{"since": opened.Event().Pull.HeadSHA})

	w.cap(w.UpdateBranch(opened.Number, "bob"), nil).gives(vars{"since": ""})
	afterMerge := push("2")
	w.cap(afterMerge, nil).gives(vars{"since": ""})

	w.ran(opened.Number, finished)
	w.cap(push("3"), nil).gives(vars{"since": afterMerge.Event().Pull.HeadSHA})
}

func TestAGreenRunThatWasNoReviewIsToldAndNotCounted(t *testing.T) {
	const reply = `{"type":"assistant","message":{"id":"m","content":[{"type":"text","text":"Done."}]}}` + "\n"
	const result = `{"type":"result","subtype":"success","session_id":"s","result":"Done.","total_cost_usd":1`
	for name, c := range map[string]struct{ file, mend string }{
		"a real review": {reply + result + "}", ""},
		"posts denied": {
			reply + result + `,"permission_denials":[{"tool_name":"Bash","tool_input":{"command":"gh pr comment 1 -b x"}}]}`,
			"Bash(gh pr comment:*)",
		},
		"subagents at work": {
			`{"type":"system","subtype":"background_tasks_changed","tasks":[{"task_type":"local_agent"}]}` + "\n" + reply + result + "}",
			"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "rules: [{when: {earlier_runs: 1}, skip: true}]")
			opened := w.pullOf(1, nil)
			run := w.AddRun(githubtest.Run{Workflow: "own.yml", Event: "pull_request", Pull: opened.Number, Actor: "bob"})
			j := w.job(opened, run)
			j.env["GITHUB_JOB"] = "agent"
			j.env["INPUT_GITHUB_TOKEN"] = w.gh.ActionsToken("read-all")
			j.step("cap", vars{"can_edit": "false"})
			file := filepath.Join(t.TempDir(), "run.json")
			w.must(os.WriteFile(file, []byte(c.file), 0o600))
			printed := j.step("record", vars{"execution_file": file}).log
			if strings.Contains(printed, "::error") != (c.mend != "") || !strings.Contains(printed, c.mend) {
				t.Errorf("want an error only with %q, got\n%s", c.mend, printed)
			}

			var log strings.Builder
			log.WriteString(logtest.Job("agent", time.Now()).Agent("pull_request", logtest.Step{Prompt: "Review", Turns: 1, Cost: 1}).String())
			for line := range strings.Lines(printed) {
				log.WriteString(time.Now().UTC().Add(time.Hour).Format("2006-01-02T15:04:05.0000000Z ") + line)
			}
			w.AddLog(run.ID, githubtest.Log{Job: "agent", Text: log.String()})
			w.endRuns("success")
			w.collect()
			next := w.Push(opened.Number, "bob", githubtest.Files{"cart.py": "x"})
			w.cap(next, nil).gives(vars{"should_run": fmt.Sprint(c.mend != "")})
		})
	}
}
