package action_test

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestRecordInAWorkflowOfOnesOwn(t *testing.T) {
	w := newWorld(t, "")
	hook := w.OpenIssue("alice", "Crash on save", "@claude fix this")
	agent := w.job(hook, w.runOn(hook))
	first := agent.record(acttest.HitsCap, 20, "Halfway.", vars{"max_turns": "20", "mode": "implement"})
	first.gives(vars{"outcome": "max_turns", "next": "extend", "extra_turns": "10", "session_id": acttest.Session})
	holds(t, first.outputs["claude_args"], "--resume "+acttest.Session, "--max-turns=10")
	agent.record(acttest.HitsCap, 10, "Nearly.", nil).gives(vars{"next": "stop", "extra_turns": "0"})
	if lines := w.ledger(); len(lines) != 2 {
		t.Fatalf("ledger: %q", lines)
	} else {
		holds(t, lines[1], `"turns":30`, `"extended":true`)
		lacks(t, lines[1], "alice", "Nearly")
	}
}

func TestRecordNeverFailsARun(t *testing.T) {
	w := newWorld(t, "")
	hook := w.OpenIssue("alice", "Crash on save", "")
	incomplete := vars{"outcome": "incomplete", "next": "stop"}
	for _, file := range []string{"", "no-such-file.json", t.TempDir(), "record_test.go"} {
		w.job(hook, w.runOn(hook)).step("record", vars{"execution_file": file}).gives(incomplete)
	}
	w.gh.Fail(githubtest.Fault{Method: http.MethodPut, Status: http.StatusForbidden})
	holds(t, w.job(hook, w.runOn(hook)).record(acttest.Succeeds, 3, "Done.", nil).gives(vars{"next": "done"}).log, "::warning", "contents: write")
}

func TestLedgerOff(t *testing.T) {
	w := newWorld(t, "ledger: off")
	w.job(w.dispatched(nil)).record(acttest.Succeeds, 3, "Done.", nil).gives(vars{"next": "done"})
	if writes := w.gh.Writes(); len(writes) > 0 {
		t.Errorf("wrote %v", writes)
	}
}

func TestACapThatAPersonGaveIsNotExtended(t *testing.T) {
	w := newWorld(t, "")
	hook := w.Comment(w.OpenIssue("bob", "Crash on save", "").Number, "alice", "/scopefit run turns=8")
	agent := w.job(hook, w.runOn(hook))
	request := agent.step("size", nil).gives(starts).outputs["request"]
	agent.record(acttest.HitsCap, 8, "Halfway.", vars{"request": request}).gives(vars{"outcome": "max_turns", "next": "stop"})
}

func TestTwentyConcurrentRecordsTeachSize(t *testing.T) {
	w := newWorld(t, "")
	issue := w.OpenIssue("bob", "Crash on save", "").Number
	turns := func() int {
		n, _ := strconv.Atoi(w.size(w.Comment(issue, "alice", "@claude fix this")).gives(starts).outputs["max_turns"])
		return n
	}
	before := turns()
	var jobs sync.WaitGroup
	for i := range 20 {
		agent := w.job(w.dispatched(vars{"request_id": fmt.Sprintf("sf-1-%012x", i), "max_turns": "90"}))
		jobs.Go(func() { agent.record(acttest.Succeeds, 12, "Done.", nil).has(vars{"next": "done"}) })
	}
	jobs.Wait()
	if lines := w.ledger(); len(lines) != 20 {
		t.Errorf("%d lines in the ledger", len(lines))
	}
	if after := turns(); after >= before {
		t.Errorf("the cap went from %d to %d after twenty short runs", before, after)
	}
}
