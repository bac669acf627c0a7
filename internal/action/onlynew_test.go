package action_test

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
)

const onlyNew = "rules: [{when: {workflow: own.yml}, only_new: true}]"

// reviewJob is the job of a run that GitHub lists on the pull request.
func (w *world) reviewJob(hook githubtest.Hook, token string) (*job, githubtest.Run) {
	run := w.AddRun(githubtest.Run{Workflow: "own.yml", Event: hook.Name, Pull: hook.Number, Actor: "bob"})
	j := w.job(hook, run)
	j.env["GITHUB_JOB"] = "agent"
	j.env["INPUT_GITHUB_TOKEN"] = w.gh.ActionsToken(token)
	j.env["INPUT_CLAUDE_ARGS"] = `--append-system-prompt "Be kind."`
	return j, run
}

// review runs a job that can only read, from cap to the collector, and gives the cap step.
func (w *world) review(hook githubtest.Hook, end acttest.Ending, conclusion string) done {
	j, run := w.reviewJob(hook, "read-all")
	capped := j.step("cap", nil)
	log := logtest.Job("agent", time.Now())
	if capped.outputs["should_run"] == "true" {
		log.Agent("pull_request", logtest.Step{Prompt: "Review", Turns: 9}).Record(j.record(end, 9, "Done.", nil).log)
	}
	w.AddLog(run.ID, githubtest.Log{Job: "agent", Conclusion: conclusion, Text: log.Masked()})
	w.CompleteRun(run.ID, conclusion)
	w.collect()
	return capped
}

// reviews checks the files that are new, and whether the agent is told to read only those.
func (d done) reviews(files string, told bool) done {
	d.t.Helper()
	d.gives(vars{"should_run": "true", "new_files": files})
	args, _ := agent.ParseArgs(d.outputs["claude_args"])
	if prompt := args.List()[0].Value(); !strings.HasPrefix(prompt, "Be kind.") || strings.HasSuffix(prompt, files) != told {
		d.t.Errorf("the system prompt is %q", prompt)
	}
	return d
}

func TestOnlyNewFollowsAPullRequest(t *testing.T) {
	w := newWorld(t, onlyNew)
	pull := w.pullOf(0, githubtest.Files{"a.go": "a", "b.go": "b", "c.go": "c"})
	push := func(files githubtest.Files) githubtest.Hook { return w.Push(pull.Number, "bob", files) }
	const all = `["a.go","b.go","c.go"]`

	w.review(pull, acttest.Succeeds, "success").reviews(all, false)
	w.review(push(nil), acttest.Succeeds, "success").gives(vars{"should_run": "false", "new_files": "[]"})
	w.review(push(githubtest.Files{"a.go": "a2"}), acttest.HitsCap, "failure").reviews(`["a.go"]`, true)
	w.review(push(githubtest.Files{"b.go": "b2"}), acttest.Succeeds, "failure").reviews(`["a.go","b.go"]`, true)
	holds(t, w.review(push(nil), acttest.Succeeds, "success").reviews(all, false).summary, "last review failed")

	// A push that overtakes a run is no part of that run's review.
	overtaken := push(githubtest.Files{"a.go": "a3"})
	latest := push(githubtest.Files{"c.go": "c2"})
	w.review(overtaken, acttest.Succeeds, "success").reviews(`["a.go"]`, true)
	w.review(latest, acttest.Succeeds, "success").reviews(`["c.go"]`, true)
	holds(t, strings.Join(w.ledger(), "\n"), `"partial":true`)

	for name, value := range (vars{"GITHUB_RUN_ATTEMPT": "2", "SCOPEFIT_LEG": "1"}) {
		j, _ := w.reviewJob(latest, "read-all")
		j.env[name] = value
		j.step("cap", nil).reviews(all, false)
	}
	w.cap(w.Comment(pull.Number, "alice", "@claude review this"), nil).gives(vars{"should_run": "true", "new_files": ""})

	next := push(githubtest.Files{"c.go": "c3"})
	lacks(t, w.cap(next, vars{"observe": "true"}).gives(vars{"new_files": ""}).outputs["claude_args"], "c.go")
	step := w.cap(next, vars{"claude_args": "--append-system-prompt-file own.md"}).gives(vars{"new_files": all})
	holds(t, step.log, "::warning", "`only_new` has no effect")
	w.gh.Fail(githubtest.Fault{Path: "/compare/", Status: http.StatusNotFound})
	w.cap(latest, nil).gives(vars{"should_run": "true", "new_files": ""})
}

func TestOnlyNewWaitsToSeeHowTheLastJobEnded(t *testing.T) {
	w := newWorld(t, onlyNew)
	for conclusion, shouldRun := range (vars{"success": "false", "failure": "true", "": "true"}) {
		pull := w.pullOf(2, nil)
		j, run := w.reviewJob(pull, "write-all")
		j.step("cap", nil)
		j.record(acttest.Succeeds, 9, "Done.", nil)
		if conclusion != "" {
			w.CompleteRun(run.ID, conclusion)
		}
		w.cap(w.Push(pull.Number, "bob", nil), nil).gives(vars{"should_run": shouldRun})

		_, uncollected := w.reviewJob(pull, "read-all")
		w.CompleteRun(uncollected.ID, "failure")
		w.cap(w.Push(pull.Number, "bob", nil), nil).gives(starts)
	}
}

func TestOnlyNewDoesNotBelieveAForksLog(t *testing.T) {
	w := newWorld(t, onlyNew)
	pull := w.OpenPull(githubtest.NewPull{Author: githubtest.ForkOwner, Fork: true, Files: githubtest.Files{"a.go": "a"}})
	w.review(pull, acttest.Succeeds, "success")
	w.review(w.Push(pull.Number, githubtest.ForkOwner, nil), acttest.Succeeds, "success").reviews(`["a.go"]`, false)
}

func TestOnlyNewKeepsCapWithinTenCalls(t *testing.T) {
	w := newWorld(t, "limits: {monthly_budget_usd: 9000}\nrules: [{only_new: true, runs_per_day: 900, max_budget_usd: 1}]")
	pull := w.pullOf(100, nil)
	w.review(pull, acttest.Succeeds, "success")
	for i := range 2 {
		j, _ := w.reviewJob(w.Push(pull.Number, "bob", githubtest.Files{"src/part7.go": fmt.Sprint(i)}), "read-all")
		before := len(w.gh.Calls())
		j.step("cap", nil).reviews(`["src/part7.go"]`, true)
		const ledgerFiles = 4 // that 90 days can span
		calls := slices.DeleteFunc(w.gh.Calls()[before:], func(c githubtest.Call) bool { return path.Ext(c.Path) == ".jsonl" })
		if t.Log(len(calls)+ledgerFiles, "calls"); len(calls)+ledgerFiles > 10 {
			t.Errorf("besides the ledger's files: %v", calls)
		}
	}
}
