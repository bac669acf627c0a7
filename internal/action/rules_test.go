package action_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

// example is the config under a heading of the manual's page on rules.
func example(t *testing.T, heading string) string {
	page, err := os.ReadFile(filepath.Join(testbin.Root(t), "docs/reference/rules.md"))
	match := regexp.MustCompile("(?s)## " + heading + ".*?```yaml\r?\n(.*?)```").FindSubmatch(page)
	if match == nil {
		t.Fatalf("no example under %q: %v", heading, err)
	}
	return string(match[1])
}

// A ruledDoor takes requests under a config, for an agent in one workflow.
type ruledDoor struct {
	*world
	door, workflow string
	server         *servertest.Process
}

// atEveryDoor runs a story through the server and each of the Action's commands that decide.
func atEveryDoor(t *testing.T, settings, workflow string, story func(ruledDoor)) {
	for _, door := range []string{"serve", "dispatch", "size", "cap"} {
		t.Run(door, func(t *testing.T) {
			d := ruledDoor{world: newWorld(t, "workflow: "+workflow+"\n"+settings), door: door, workflow: workflow}
			if door == "serve" || door == "dispatch" {
				d.SetWorkflow(workflow, strings.Replace(githubtest.DispatchWorkflow, "    inputs:\n", "    inputs:\n      model: {required: false}\n", 1))
			}
			if door == "serve" {
				d.server = d.serve(testbin.Scopefit(t))
			}
			story(d)
		})
	}
}

// ask gives the limits of the run that a comment starts, or else what its sender was told.
func (d ruledDoor) ask(number int, sender, words string) (run agent.Limits, told string) {
	d.t.Helper()
	d.Grant(sender, "write")
	hook, before := d.Comment(number, sender, words), len(d.Runs())
	inJob := func(workflow string) done {
		j := d.job(hook, d.AddRun(githubtest.Run{Workflow: workflow, Title: runName(hook), Event: hook.Name, Actor: sender, Jobs: paidFor}))
		step := j.step(d.door, nil)
		if d.door == "cap" && strings.HasPrefix(step.outputs["reason"], "refused") {
			return step.refused()
		}
		return step.gives(nil)
	}
	switch d.door {
	case "serve":
		if d.gh.Deliver(hook); !servertest.Await(d.server.Idle) {
			d.t.Fatalf("the server is still busy:\n%s", d.server.Log())
		}
	case "dispatch":
		inJob("dispatch.yml")
		before++
	default:
		step := inJob(d.workflow)
		if args, _ := agent.ParseArgs(step.outputs["claude_args"]); step.outputs["should_run"] == "true" {
			return args.Limits(), ""
		} else if d.door == "cap" {
			holds(d.t, d.said(number), "The agent did not run.")
			return run, step.summary
		}
		before++
	}
	if runs := d.Runs(); len(runs) > before {
		run, err := agent.ParseInputs(func(name string) string { return runs[before].Inputs[name] })
		d.must(err)
		run.Mode = ""
		return run, ""
	}
	return run, fmt.Sprint(d.Issue(number).Comments)
}

func (d ruledDoor) starts(number int, sender, words string) agent.Limits {
	d.t.Helper()
	run, told := d.ask(number, sender, words)
	if run.MaxTurns == 0 {
		d.t.Fatalf("%q on #%d started nothing: %s", words, number, told)
	}
	return run
}

func (d ruledDoor) refuses(number int, sender, words string, because ...string) {
	d.t.Helper()
	_, told := d.ask(number, sender, words)
	holds(d.t, told, because...)
}

func (d ruledDoor) issue() int { return d.OpenIssue("bob", "Crash on save", "").Number }

func TestRulesSkip(t *testing.T) {
	const enough = "  - {when: {earlier_runs: 3}, skip: true}\n"
	atEveryDoor(t, strings.TrimSpace(example(t, "Skip what"))+"\n"+enough, "review.yml", func(d ruledDoor) {
		docs, mixed := d.pullOf(0, githubtest.Files{"docs/a/b.md": "x"}).Number, d.pullOf(1, githubtest.Files{"docs/c.md": "x"}).Number
		d.refuses(docs, "alice", "@claude review this", "scopefit.yml:3", "skips this run")
		d.starts(mixed, "alice", "@claude review this")
		d.Label(docs, "alice", "Needs-Review")
		d.starts(docs, "alice", "@claude review this")
		if d.door == "serve" {
			for range 2 {
				d.ask(mixed, "alice", "@claude review this") // it counts, whether it starts or waits
			}
			d.refuses(mixed, "alice", "@claude review this", "scopefit.yml:9")
		}
	})
}

func TestRulesCountRunsAndDollars(t *testing.T) {
	atEveryDoor(t, example(t, "Limit what"), "triage.yml", func(d ruledDoor) {
		for range 3 {
			if run := d.starts(d.issue(), "mallory", "@claude fix this"); run.BudgetUSD != 2.5 {
				d.t.Errorf("the budget is %v", run.BudgetUSD)
			}
		}
		if number := d.issue(); d.door == "dispatch" {
			d.starts(number, "mallory", "@claude fix this")
			holds(d.t, d.said(number), "runs_per_sender", "not enforced")
		} else {
			d.refuses(number, "mallory", "@claude fix this", "3 runs a day for one sender", "scopefit.yml:3")
			d.starts(d.issue(), "alice", "@claude fix this")
		}
		d.refuses(d.issue(), "carol", "@claude fix this", "$10.00 a day")
	})
}

func TestRulesChooseTheModel(t *testing.T) {
	atEveryDoor(t, example(t, "Choose the model"), "agent.yml", func(d ruledDoor) {
		want := agent.Limits{MaxTurns: 60, BudgetUSD: 2, Model: "sonnet", Effort: "low"}
		if got := d.starts(d.issue(), "alice", "@claude why does it crash?"); got != want {
			d.t.Errorf("a question gets %+v", got)
		}
		if got := d.starts(d.issue(), "alice", "@claude fix this"); got.Model != "" {
			d.t.Errorf("a change gets %+v", got)
		}
		if d.door == "cap" { // it checks nobody's access, so it takes no limits from a comment
			return
		}
		want.Model = "haiku"
		if got := d.starts(d.issue(), "alice", "/scopefit run model=Haiku mode=ask"); got != want {
			d.t.Errorf("a question for haiku gets %+v", got)
		}
		d.refuses(d.issue(), "alice", "/scopefit run model=fable", "fable", "`haiku`, `sonnet`, `opus`")
	})
}

func TestRulesTryAModel(t *testing.T) {
	atEveryDoor(t, example(t, "Try a cheaper"), "agent.yml", func(d ruledDoor) {
		seen := map[agent.Arm]bool{}
		for len(seen) < 2 {
			number, arm, model := d.issue(), agent.Usual, ""
			if policy.Tries(config.Trial{Model: "sonnet", Share: 0.3}, int64(number)) {
				arm, model = agent.Tried, "sonnet"
			}
			if seen[arm] {
				continue
			}
			seen[arm] = true
			if got := d.starts(number, "alice", "@claude fix this"); got.Model != model {
				d.t.Errorf("#%d gets %q, want %q", number, got.Model, model)
			}
			if id := d.Runs()[len(d.Runs())-1].Inputs["request_id"]; id != "" && request.ArmOf(id) != arm {
				d.t.Errorf("the run of %s cannot know that it is %s", id, arm)
			}
		}
	})
}

func TestRulesAreInherited(t *testing.T) {
	atEveryDoor(t, example(t, "Share a config"), "agent.yml", func(d ruledDoor) {
		d.refuses(d.issue(), "alice", "@claude why does it crash?", "acme/.github", "the token cannot see it")
		d.gh.Repo("acme/.github").SetFile(config.Path, "rules: [{model: opus, effort: high}]")
		if got := d.starts(d.issue(), "alice", "@claude why does it crash?"); got.Model != "haiku" || got.Effort != "high" {
			d.t.Errorf("got %+v", got)
		}
	})
}

func TestAModelThatCannotBeSentIsNamed(t *testing.T) {
	w := newWorld(t, "rules: [{model: sonnet}]")
	w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
	hook := w.OpenIssue("alice", "Crash on save", "@claude fix this")
	w.job(hook, githubtest.Run{}).step("dispatch", nil).gives(nil)
	holds(t, w.said(hook.Number), "The choice of `sonnet` does not apply", "no `model` input")
}

// ran adds an ended run of own.yml, in whose log the agent's step did so, and lets the collector read it.
func (w *world) ran(pull int, step logtest.Step) {
	run := w.AddRun(githubtest.Run{Workflow: "own.yml", Event: "pull_request", Pull: pull, Actor: "bob", Conclusion: "success"})
	step.Prompt = "Review"
	w.AddLog(run.ID, githubtest.Log{Job: "agent", Text: logtest.Job("agent", time.Now()).Agent("pull_request", step).String()})
	w.collect()
}

func TestCapKnowsWhatItHasReviewed(t *testing.T) {
	w := newWorld(t, "rules: [{when: {job: agent, event: pull_request.synchronize, earlier_runs: 3}, skip: true}]")
	finished, capped := logtest.Step{Turns: 9, Cost: 1}, logtest.Step{Subtype: "error_max_turns", Turns: 41, Cost: 2}
	opened, other := w.pullOf(2, nil), w.pullOf(1, nil)
	push := func(n int) githubtest.Hook {
		return w.Push(opened.Number, "bob", githubtest.Files{"src/next.go": fmt.Sprint(n)})
	}
	w.cap(opened, nil).gives(vars{"since": ""})
	w.ran(opened.Number, finished)
	reviewed := vars{"should_run": "true", "since": opened.Event().Pull.HeadSHA}

	w.cap(push(1), nil).gives(reviewed)
	w.ran(opened.Number, capped)
	w.ran(other.Number, finished)
	push(2)
	w.ran(opened.Number, logtest.Step{Declines: "Exiting due to workflow validation skip"})
	w.cap(push(30), nil).gives(reviewed)
	w.ran(opened.Number, finished)
	third := push(3)
	w.cap(third, nil).gives(vars{"should_run": "true"}) // the run that was cut off was no review

	w.ran(opened.Number, finished)
	fourth := push(4)
	holds(t, w.cap(fourth, nil).gives(vars{"should_run": "false", "since": third.Event().Pull.HeadSHA}).outputs["reason"], "scopefit.yml:1")

	w.gh.Fail(githubtest.Fault{Path: "/actions/", Status: http.StatusForbidden})
	step := w.cap(fourth, nil).gives(vars{"should_run": "false", "since": third.Event().Pull.HeadSHA})
	holds(t, step.summary, "`earlier_runs`", "only the runs in the ledger", "actions: read")
}

func TestCapCountsWhatTheCollectorHasRead(t *testing.T) {
	w := newWorld(t, "rules: [{daily_budget_usd: 10, runs_per_day: 12}]")
	pull := w.pullOf(1, nil)
	try := func() done { // a run that ends at once, so that it does not count as live
		j := w.ownJob(pull)
		defer w.CompleteRun(w.Runs()[len(w.Runs())-1].ID, "skipped")
		return j.step("cap", nil)
	}
	for range 7 {
		w.ran(pull.Number, logtest.Step{Turns: 9, Cost: 1})
	}
	try().gives(vars{"should_run": "true", "claude_args": "--max-turns=150 --max-budget-usd=2.50"})
	w.ran(pull.Number, logtest.Step{Cancelled: true}) // unknown, so it counts at what its time allows
	try().refused("$10.00 a day")

	w.SetFile(config.Path, "rules: [{runs_per_day: 8}]")
	try().refused("8 runs a day")
	w.gh.Fail(githubtest.Fault{Path: "/actions/", Status: http.StatusForbidden})
	try().refused("8 runs a day")
	w.SetFile(config.Path, "rules: [{runs_per_day: 9}]")
	holds(t, try().gives(starts).log, "::warning", "Runs in flight are not counted", "actions: read")
}

func TestARequestThatFailedIsNoEarlierRun(t *testing.T) {
	atEveryDoor(t, "rules: [{when: {earlier_runs: 1}, skip: true}]", "review.yml", func(d ruledDoor) {
		if d.door != "serve" {
			return
		}
		pull := d.pullOf(1, nil).Number
		for _, conclusion := range []string{"failure", "success"} {
			d.starts(pull, "alice", "@claude review this")
			d.gh.Deliver(d.CompleteRun(d.Runs()[len(d.Runs())-1].ID, conclusion))
			servertest.Await(d.server.Idle)
		}
		d.refuses(pull, "alice", "@claude review this", "skips this run")
	})
}
