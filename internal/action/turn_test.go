package action_test

import (
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestARequestThatWaitedIsRefusedAtItsTurn(t *testing.T) {
	spend := func(w *world) {
		run := runs.Run{At: time.Now().UTC(), Mode: agent.Implement, Outcome: agent.Success, CostUSD: new(9.0)}
		line, err := run.Line()
		w.must(err)
		w.Commit("scopefit/ledger", githubtest.Files{run.At.Format("2006-01.jsonl"): string(line)})
	}
	configure := func(settings string) func(*world) {
		return func(w *world) { w.SetFile(config.Path, settings) }
	}
	for want, meanwhile := range map[string]func(*world){
		"$10.00 a day":      spend,
		"scopefit.yml:1":    configure("rules: [{when: {mode: implement}, skip: true}]"),
		"cannot be checked": configure("limits: {daily_budget: 10}"),
	} {
		for _, command := range []string{"size", "accept"} {
			t.Run(command+"/"+want, func(t *testing.T) {
				w := newWorld(t, "limits: {max_budget_usd: 4, daily_budget_usd: 10}")
				hook := w.OpenIssue("alice", "Crash on save", "@claude fix this")
				run := w.runOn(hook)
				if command == "accept" {
					hook, run = w.dispatched(vars{"request_id": "sf-1-0123456789ab", "requester": "alice", "max_budget_usd": "4"})
				}
				request := w.job(hook, run).step(command, nil).gives(starts).outputs["request"]
				meanwhile(w)
				w.job(hook, run).step("prepare", vars{"request": request}).fails(want)
			})
		}
	}
}

func TestAcceptDoesNotGuess(t *testing.T) {
	w := newWorld(t, "limits: {max_budget: 1}")
	w.OpenIssue("alice", "Crash on save", "")
	hook, run := w.dispatched(vars{"request_id": "by-hand"})
	w.job(hook, run).step("accept", nil).has(vars{"should_run": ""}).fails("cannot be checked")

	w.SetFile(config.Path, "limits: {max_budget_usd: 1}")
	blind := vars{"github_token": w.gh.ActionsToken("contents:read")}
	w.job(hook, run).step("accept", blind).has(vars{"should_run": ""}).fails("actions: read")
}

func TestOnlyTheServersRequestOutlivesAParentThatTheJobCannotRead(t *testing.T) {
	w := newWorld(t, "")
	asked := w.OpenIssue("alice", "Crash on save", "@claude fix this")
	sized := w.runOn(asked)
	ownRequest := w.job(asked, sized).step("size", nil).gives(starts).outputs["request"]
	w.SetFile(config.Path, "extends: acme/private")
	w.job(asked, sized).step("prepare", vars{"request": ownRequest}).fails("cannot be checked")

	hook, run := w.dispatched(vars{"request_id": "sf-1-0123456789ab", "requester": "alice"})
	request := w.job(hook, run).step("accept", nil).gives(starts).outputs["request"]
	j := w.job(hook, run)
	j.env["GITHUB_WORKSPACE"] = t.TempDir() // no checkout, so prepare ends soon after the check
	holds(t, j.step("prepare", vars{"request": request}).log, "keeps the limits that the server gave it")
}

func TestARequestAtItsTurnCountsOnlyTheRunsAheadOfIt(t *testing.T) {
	w := newWorld(t, "limits: {max_budget_usd: 4, daily_budget_usd: 5}")
	w.OpenIssue("alice", "Crash on save", "")
	first, firstRun := w.dispatched(vars{"request_id": "sf-1-0123456789ab", "requester": "alice", "max_budget_usd": "4"})
	second, secondRun := w.dispatched(vars{"request_id": "sf-1-ba9876543210", "requester": "alice", "max_budget_usd": "4"})
	turn := func(hook githubtest.Hook, run githubtest.Run) done {
		request := w.job(hook, run).step("accept", nil).gives(starts).outputs["request"]
		j := w.job(hook, run)
		j.env["GITHUB_WORKSPACE"] = t.TempDir() // no checkout, so prepare ends soon after the check
		return j.step("prepare", vars{"request": request})
	}
	lacks(t, turn(first, firstRun).log, "a day", "cannot be checked")
	turn(second, secondRun).fails("$5.00 a day")
}
