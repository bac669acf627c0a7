package bot_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// record writes a run's ledger line as its workflow would, and ends the run.
func (w *world) record(run githubtest.Run, entry runs.Run) {
	w.t.Helper()
	entry.Version, entry.ID, entry.At, entry.Mode = runs.Version, strconv.FormatInt(run.ID, 10), w.gh.Now(), agent.Implement
	entry.RequestID, entry.RunID, entry.RunAttempt = run.Inputs["request_id"], run.ID, 1
	if err := ledger.Append(w.t.Context(), w.ClientWith(w.gh.ActionsToken("contents:write")), config.Default(), entry); err != nil {
		w.t.Fatal(err)
	}
	w.deliver(w.CompleteRun(run.ID, "success"))
}

func TestTheStatusEndsWithTheRunsResult(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.openBug()
	w.say(n, "/scopefit run turns=40")
	w.record(w.wantRuns(1), runs.Run{
		Outcome: agent.MaxTurns, Turns: 40, MaxTurns: 40, CostUSD: new(3.5), Branch: "scopefit/issue-1",
		Findings: []runs.Finding{{Kind: runs.UnknownPath, Path: "x | @claude <img>.go"}},
	})
	w.wantComments(n, 2, "reached its cap", "`turns=N`")
	w.wantStatus(n, "40 of 40", "$3.50", "`scopefit/issue-1`", "x \\| @\u2060claude &lt;img&gt;.go")
}

func TestARunThatLeftNoFiguresShowsNone(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.openBug()
	w.say(n, "/scopefit run")
	w.record(w.wantRuns(1), runs.Run{Outcome: agent.Incomplete, MaxTurns: 40})
	w.wantStatus(n, "| unknown | unknown |", ": failed.** See its log")
}

func TestCapsAreLearnedFromTheLedgerWithinBounds(t *testing.T) {
	for turns, want := range map[int]struct{ least, most int }{20: {15, 50}, 5000: {150, 180}} {
		t.Run(fmt.Sprint(turns), func(t *testing.T) {
			w := newWorld(t, githubtest.Options{})
			line := fmt.Sprintf(`{"mode":"implement","turns":%d,"outcome":"success","max_turns":5000}`+"\n", turns)
			w.Commit(ledger.Branch, githubtest.Files{"imported.jsonl": "damaged\n" + strings.Repeat(line, 48)})
			n := w.openBug()
			w.say(n, "@claude fix it")
			if got, _ := strconv.Atoi(w.wantRuns(1).Inputs["max_turns"]); got < want.least || got > want.most {
				t.Errorf("max_turns %d, want %d to %d", got, want.least, want.most)
			}
			w.wantStatus(n, "48 implement runs")
		})
	}
}

func TestSpendingLimitsCountLiveAndUnknownRunsAtTheirBudget(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.configure("limits: {max_budget_usd: 4, daily_budget_usd: 10}")
	first, second, third := w.openBug(), w.openBug(), w.openBug()
	w.say(first, "@claude fix it")
	w.say(second, "@claude fix it")
	w.say(third, "@claude fix it")
	w.wantRuns(2)
	w.wantComments(third, 1, "**Held.**", "10.00 a day", "resets on")

	w.record(w.Runs()[0], runs.Run{Outcome: agent.Success, Turns: 9})
	w.say(third, "/scopefit run")
	w.wantRuns(2)

	w.record(w.Runs()[1], runs.Run{Outcome: agent.Success, Turns: 9, CostUSD: new(1.0)})
	w.say(third, "/scopefit run")
	wantInputs(t, w.wantRuns(3), map[string]string{"max_budget_usd": "4"})
}

func TestAnUnreadableLedgerHoldsOnlyUnderASpendingLimit(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.gh.Fail(githubtest.Fault{Operation: "git/get-tree", Status: 403})
	w.say(w.openBug(), "@claude fix it")
	w.wantRuns(1)

	w.configure("limits: {max_budget_usd: 4, monthly_budget_usd: 100}")
	n := w.openBug()
	w.say(n, "@claude fix it")
	w.wantRuns(1)
	w.wantComments(n, 1, "**Held.**", "ledger could not be read")
}
