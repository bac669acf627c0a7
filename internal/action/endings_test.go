package action_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

// Claude Code reports each of these endings as a success.
func TestEveryEntryPointSeesThatARunDidNotFinish(t *testing.T) {
	for ending, want := range map[string]string{
		`"terminal_reason": "prompt_too_long"`: "incomplete",
		`"terminal_reason": "aborted_tools"`:   "incomplete",
		`"stop_reason": "refusal"`:             "error",
		`"stop_reason": "end_turn"`:            "success",
	} {
		t.Run(ending, func(t *testing.T) {
			w, dir := newWorld(t, ""), t.TempDir()
			token := w.adoptReview()
			outcome := `"outcome":"` + want + `"`
			file := filepath.Join(dir, "execution.json")
			w.write(file, `[{"type":"result","subtype":"success","session_id":"s","total_cost_usd":1,`+ending+`}]`)
			log := logtest.Job("agent", time.Now()).Agent("pull_request", logtest.Step{Prompt: "Review", Turns: 9, Cost: 1}).String()
			log = regexp.MustCompile(`(?m)^(\S+   )"is_error".*\n`).ReplaceAllString(log, "$0${1}"+ending+",\n")
			w.write(filepath.Join(dir, "job.txt"), log)

			for i, args := range [][]string{{"record", file}, {"audit", "--logs", file}, {"audit", "--logs", "job.txt"}} {
				ledger := filepath.Join(dir, fmt.Sprint(i, ".jsonl"))
				cmd := exec.CommandContext(t.Context(), testbin.Scopefit(t), append(args, "--ledger", ledger)...)
				cmd.Dir = dir
				cmd.Env = []string{"HOME=" + dir, "SCOPEFIT_GITHUB_API_URL=" + w.gh.URL}
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", args, err, out)
				}
				holds(t, w.read(ledger), outcome)
			}

			run := w.AddRun(githubtest.Run{Workflow: "own.yml", Event: "pull_request", Conclusion: "success"})
			w.AddLog(run.ID, githubtest.Log{Job: "agent", Text: log})
			collector := w.job(schedule, w.AddRun(githubtest.Run{Workflow: "scopefit-audit.yml", Event: "schedule"}))
			collector.env["INPUT_GITHUB_TOKEN"] = token
			collector.step("audit", nil).gives(nil)
			holds(t, strings.Join(w.ledger(), "\n"), outcome)

			review := w.ownJob(w.pullOf(1, nil))
			review.step("cap", nil)
			w.write(file, w.read(file)) // written after cap, as the agent's is
			review.step("record", vars{"execution_file": file}).gives(vars{"outcome": want})
		})
	}
}
