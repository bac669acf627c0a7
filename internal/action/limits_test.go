package action_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/test/acttest"
)

// recorded is the ledger's last line.
func (w *world) recorded() (entry runs.Run) {
	w.t.Helper()
	lines := w.ledger()
	if len(lines) == 0 {
		w.t.Fatal("the ledger is empty")
	}
	w.must(json.Unmarshal([]byte(lines[len(lines)-1]), &entry))
	return entry
}

func TestThePredictionIsTheSizedCap(t *testing.T) {
	w := newWorld(t, "")
	issue := w.OpenIssue("bob", "Crash on save", "").Number
	sized := w.size(w.Comment(issue, "alice", "/scopefit run")).gives(starts).outputs["max_turns"]
	hook := w.Comment(w.OpenIssue("bob", "Crash on save", "").Number, "alice", "/scopefit run turns=8")
	agent := w.job(hook, w.runOn(hook))
	agent.record(acttest.Succeeds, 3, "Done.", vars{"request": agent.step("size", nil).gives(starts).outputs["request"]}).gives(nil)
	if e := w.recorded(); e.MaxTurns != 8 || strconv.Itoa(e.Predicted.MaxTurns) != sized {
		t.Errorf("a cap of %d and a prediction of %d, want 8 and %s", e.MaxTurns, e.Predicted.MaxTurns, sized)
	}
}

func TestADispatchSaysWhoseCapItCarries(t *testing.T) {
	w := newWorld(t, "")
	for id, want := range map[string]struct {
		next      string
		predicted int
	}{"sf-1-0123456789ab": {"extend", 20}, "sf-1-0123456789ab-given": {"stop", 0}} {
		agent := w.job(w.dispatched(vars{"request_id": id}))
		request := agent.step("accept", nil).gives(starts).outputs["request"]
		agent.record(acttest.HitsCap, 20, "Halfway.", vars{"request": request}).gives(vars{"next": want.next})
		if got := w.recorded().Predicted.MaxTurns; got != want.predicted {
			t.Errorf("%s: predicted %d, want %d", id, got, want.predicted)
		}
	}
}

func TestARunIsRecordedWithItsOwnBudget(t *testing.T) {
	w := newWorld(t, "limits: {max_budget_usd: 25}")
	for budget, want := range map[string]float64{"": 0, "0": 0, "2": 2} {
		w.job(w.dispatched(vars{"max_budget_usd": budget})).record(acttest.Succeeds, 3, "Done.", nil).gives(nil)
		if got := w.recorded().BudgetUSD; got != want {
			t.Errorf("a budget of %q was recorded as %v", budget, got)
		}
	}
}

func TestTheConfigsBudgetBoundsTheExtensionOfARunWithNone(t *testing.T) {
	w := newWorld(t, "limits: {max_budget_usd: 0.23}")
	w.job(w.dispatched(nil)).record(acttest.HitsCap, 20, "Halfway.", nil).gives(vars{"next": "extend", "extra_turns": "3"})
}

func TestAcceptBoundsADispatchMadeByHand(t *testing.T) {
	w := newWorld(t, "turns: {max: 120}\nlimits: {max_budget_usd: 5}")
	agent := w.job(w.dispatched(vars{"max_turns": "9000", "max_budget_usd": "400"}))
	accepted := agent.step("accept", nil).gives(vars{"max_turns": "120", "claude_args": "--max-turns=120 --max-budget-usd=5.00"})
	holds(t, accepted.log, "::notice::The cap was lowered from 9,000 to the ceiling of 120 turns.", "from $400.00 to the ceiling of $5.00")
	agent.record(acttest.Succeeds, 3, "Done.", vars{"request": accepted.outputs["request"]}).gives(nil)
	if e := w.recorded(); e.MaxTurns != 120 || e.BudgetUSD != 5 {
		t.Errorf("the run had %d turns and $%v", e.MaxTurns, e.BudgetUSD)
	}

	copied := w.job(w.dispatched(vars{"request_id": "sf-1-0123456789ab"}))
	copied.env["GITHUB_ACTOR"] = "alice"
	holds(t, copied.step("accept", nil).gives(vars{"claude_args": "--max-turns=20 --max-budget-usd=5.00"}).summary, "No budget was given")

	within := w.job(w.dispatched(vars{"request_id": "within", "max_budget_usd": "$2"}))
	lacks(t, within.step("accept", nil).gives(vars{"claude_args": "--max-turns=20 --max-budget-usd=2.00"}).log, "::notice")
}

func TestAcceptWithoutAConfigUsesTheDefaultCeiling(t *testing.T) {
	w := newWorld(t, "")
	accepted := w.job(w.dispatched(vars{"max_turns": "9000"})).step("accept", nil).gives(starts)
	holds(t, accepted.log, "The cap was lowered from 9,000")
}

func TestACapIsLearnedOnlyFromLikeRuns(t *testing.T) {
	w := newWorld(t, "")
	turns := func() string {
		return w.size(w.Comment(w.OpenIssue("bob", "Crash on save", "").Number, "alice", "@claude fix this")).gives(starts).outputs["max_turns"]
	}
	shortRuns := func(workflow string) {
		for range 8 {
			agent := w.job(w.dispatched(vars{"max_turns": "90"}))
			agent.env["GITHUB_JOB"] = "label"
			agent.env["GITHUB_WORKFLOW_REF"] = strings.Replace(agent.env["GITHUB_WORKFLOW_REF"], dispatchedWorkflow, workflow, 1)
			agent.record(acttest.Succeeds, 4, "Done.", nil).gives(nil)
		}
		if e := w.recorded(); e.Workflow != workflow || e.Job != "label" {
			t.Errorf("a run of %s was recorded as %q, job %q", workflow, e.Workflow, e.Job)
		}
	}
	before := turns()
	shortRuns("triage.yml")
	if after := turns(); after != before {
		t.Errorf("another workflow's runs took the cap from %s to %s", before, after)
	}
	shortRuns(sizingWorkflow)
	if turns() == before {
		t.Errorf("the workflow's own runs left the cap at %s", before)
	}
}

// Release 2ea6a4f wrote the files, as the outputs of size, accept and record. A run under way still passes them on.
func TestValuesOfTheLastReleaseWork(t *testing.T) {
	for name, next := range map[string]string{"request-given": "stop", "request-accepted": "extend"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			w.OpenIssue("bob", "Crash on save", "")
			agent := w.job(w.dispatched(nil))
			agent.record(acttest.HitsCap, 8, "Halfway.", vars{"request": w.read("testdata/v1/" + name)}).gives(vars{"next": next})
			if e := w.recorded(); e.Issue != 1 || e.Mode != "plan" || e.MaxTurns != 8 || e.BudgetUSD != 2 {
				t.Errorf("recorded as %+v", e)
			}
		})
	}
	t.Run("result", func(t *testing.T) {
		w := newWorld(t, "")
		w.OpenIssue("bob", "Crash on save", "")
		reply, carried := w.job(w.dispatched(nil)), vars{"result": w.read("testdata/v1/result")}
		reply.step("record", carried).gives(nil)
		reply.step("deliver", carried).gives(nil)
		if e := w.recorded(); e.Mode != "plan" || e.Turns != 3 || e.Outcome != "success" {
			t.Errorf("recorded as %+v", e)
		}
		holds(t, w.said(1), "Fix the nil check first.", "3 of 8")
	})
}
