package action_test

import (
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestEveryEntryPointCountsTheLedgerAlike(t *testing.T) {
	const settings = "limits: {max_budget_usd: 4, daily_budget_usd: 10}"
	recordTwice := func(d ruledDoor, run runs.Run) {
		run.At = time.Now().UTC()
		run.Mode = agent.Implement
		line, err := run.Line()
		d.must(err)
		d.Commit("scopefit/ledger", githubtest.Files{run.At.Format("2006-01.jsonl"): string(line) + string(line)})
	}
	t.Run("strangers who were turned away cost nothing", func(t *testing.T) {
		atEveryDoor(t, settings, "agent.yml", func(d ruledDoor) {
			recordTwice(d, runs.Run{Outcome: agent.Incomplete, DurationMS: 9000})
			d.starts(d.issue(), "alice", "@claude fix this")
		})
	})
	t.Run("a run that is being extended counts at its budget", func(t *testing.T) {
		atEveryDoor(t, settings, "agent.yml", func(d ruledDoor) {
			recordTwice(d, runs.Run{Outcome: agent.MaxTurns, Turns: 20, CostUSD: new(0.5), Next: runs.Extend})
			d.refuses(d.issue(), "alice", "@claude fix this", "$10.00 a day")
		})
	})
}
