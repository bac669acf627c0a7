package action_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
	"github.com/scopefit/scopefit/internal/workflow"
)

const ownReview = `on: pull_request
jobs:
  agent:
    runs-on: ubuntu-latest
    permissions: {contents: read, pull-requests: read}
    steps:
      - uses: anthropics/claude-code-action@v1
        with:
          prompt: Review this pull request.
`

// adoptReview commits the workflow own.yml as adopt leaves it, and gives a token with the collector's permissions.
func (w *world) adoptReview() (collectorToken string) {
	files, o := fstest.MapFS{workflow.Dir + "/own.yml": {Data: []byte(ownReview)}}, adopt.Options{Action: "acme/scopefit@v1"}
	repo := workflow.Load(files, "")
	plan, err := adopt.Adopt(repo, nil, o)
	w.must(err)
	var scopes []string
	for _, file := range plan.WithCollector(repo, o).Files {
		w.SetFile(file.Path, file.New)
		parsed, err := workflow.Parse(file.Path, []byte(file.New))
		w.must(err)
		permissions := parsed.Jobs[0].Permissions
		if collects := parsed.Runs("audit") > 0; permissions.Grants("contents", "write") != collects {
			w.t.Fatalf("only the collector may write, and it must:\n%s", file.New)
		} else if collects && permissions.Grants("actions", "read") {
			scopes = []string{"contents: write", "actions: read"}
		}
	}
	return w.gh.ActionsToken(scopes...)
}

// reviewed runs cap, the agent and record with a read-only token, and leaves their log on GitHub.
func (w *world) reviewed(pull githubtest.Hook, turns int) {
	run := w.AddRun(githubtest.Run{Workflow: "own.yml", Event: pull.Name, Pull: pull.Number, Conclusion: "success"})
	j := w.job(pull, run)
	j.env["GITHUB_JOB"], j.env["INPUT_GITHUB_TOKEN"] = "agent", w.gh.ActionsToken("read-all")
	capped := j.step("cap", nil).gives(starts)
	recorded := j.record(acttest.Succeeds, turns, "Looks good.", vars{"request": capped.outputs["request"]}).gives(vars{"outcome": "success"})
	log := logtest.Job("agent", time.Now()).Header("acme/scopefit@v1", "command", "cap").Print(capped.log)
	// Parallel tool calls make the agent's own count far higher than the round trips.
	log.Agent(pull.Name, logtest.Step{Prompt: "Review this pull request.", Args: capped.outputs["claude_args"], Turns: 3 * turns, Cost: 1})
	w.AddLog(run.ID, githubtest.Log{Job: "agent", Text: log.Record(recorded.log).Masked()})
}

func TestAReadOnlyReviewLearnsThroughTheCollector(t *testing.T) {
	w := newWorld(t, "")
	token := w.adoptReview()
	pull, change := w.pullOf(2, nil), w.Comment(w.OpenIssue("alice", "Crash on save", "").Number, "alice", "@claude fix this")
	reviewBefore, changeBefore := w.cap(pull, nil).turns(), w.size(change).outputs["max_turns"]
	for i := range 30 {
		w.reviewed(pull, 46+i%5)
	}
	w.reviewed(w.OpenPull(githubtest.NewPull{Author: "mallory", Fork: true, Files: githubtest.Files{"a.go": "package a\n"}}), 59)
	idle := w.AddRun(githubtest.Run{Workflow: "own.yml", Event: pull.Name, Pull: pull.Number, Conclusion: "success"})
	declined := logtest.Step{Prompt: "Review", Declines: "Exiting due to workflow validation skip"}
	w.AddLog(idle.ID, githubtest.Log{Job: "agent", Text: logtest.Job("agent", time.Now()).Agent(pull.Name, declined).String()})
	if after := w.cap(pull, nil); len(w.ledger()) > 0 || after.turns() != reviewBefore {
		t.Fatalf("a read-only job taught something by itself: %d ledger lines, and from %d turns to:\n%s", len(w.ledger()), reviewBefore, after.summary)
	}

	collect := func() done {
		j := w.job(schedule, w.AddRun(githubtest.Run{Workflow: "scopefit-audit.yml", Event: "schedule"}))
		j.env["INPUT_GITHUB_TOKEN"] = token
		return j.step("audit", nil).gives(nil)
	}
	first := collect()
	learned := w.cap(pull, nil)
	t.Logf("a review: %d turns before, %d after; a change: %s", reviewBefore, learned.turns(), changeBefore)
	if turns := learned.turns(); turns != 75 || len(w.ledger()) != 32 { // with the fork's run, and the receipt
		t.Errorf("the cap went from %d to %d, with %d lines in the ledger", reviewBefore, turns, len(w.ledger()))
	}
	holds(t, learned.summary, "finished in 50 turns")
	holds(t, first.summary, "31 runs cost", fmt.Sprintf(`| %d turns, \$`, learned.turns()), "from forks")
	w.size(change).gives(vars{"max_turns": changeBefore})

	calls, writes := len(w.gh.Calls()), len(w.gh.Writes())
	holds(t, collect().summary, "31 runs cost", fmt.Sprintf(`| %d turns, \$`, learned.turns()), "from forks")
	logs := 0
	for _, call := range w.gh.Calls()[calls:] {
		logs += strings.Count(call.Path, "/logs")
	}
	if logs != 0 || len(w.gh.Writes()) != writes {
		t.Errorf("a second audit read %d logs, and wrote %v", logs, w.gh.Writes()[writes:])
	}
}

func TestAuditSaysWhatItMayNotDo(t *testing.T) {
	w := newWorld(t, "")
	w.adoptReview()
	w.reviewed(w.pullOf(1, nil), 5)
	step := w.ownJob(schedule).step("audit", nil).fails("contents: write")
	holds(t, step.summary, "1 run cost")

	w.SetFile(".github/scopefit.yml", "ledger: off")
	holds(t, w.ownJob(schedule).step("audit", nil).gives(nil).summary, "1 run cost")
	w.job(schedule, githubtest.Run{}).step("audit", nil).gives(nil)
	if len(w.ledger()) > 0 {
		t.Errorf("wrote %q", w.ledger())
	}
	w.ownJob(schedule).step("audit", vars{"github_token": w.gh.ActionsToken("contents: write")}).fails("must be able to read")
}

func TestTheCollectorReadsARunAsSoonAsItEnds(t *testing.T) {
	w := newWorld(t, "")
	token := w.adoptReview()
	pull := w.pullOf(1, nil)
	w.reviewed(pull, 5)
	ended := w.FinishRun(w.Runs()[len(w.Runs())-1].ID)
	j := w.job(ended, w.AddRun(githubtest.Run{Workflow: "scopefit-audit.yml", Event: ended.Name}))
	j.env["INPUT_GITHUB_TOKEN"] = token
	j.step("audit", nil).gives(nil)
	holds(t, strings.Join(w.ledger(), "\n"), fmt.Sprintf(`"pull":%d,`, pull.Number), `"turns":5,`, `"receipt":`)
}

func TestAuditFailsAboveAThreshold(t *testing.T) {
	w := newWorld(t, "")
	w.adoptReview()
	w.reviewed(w.pullOf(1, nil), 5)
	collect := func(dollars string) done {
		run := w.AddRun(githubtest.Run{Workflow: "scopefit-audit.yml", Event: "schedule"})
		return w.job(schedule, run).step("audit", vars{"fail_above": dollars})
	}
	collect("lots").fails("write it like 1500")
	holds(t, collect("0").fails("the last 30 days cost").summary, "1 run cost")
	holds(t, strings.Join(w.ledger(), "\n"), `"cost_usd":0.05`)
	collect("100").gives(nil)
}
