//go:build integration

package adopt_test

import (
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// readLater is an agent whose condition holds even after a failure, and whose outputs a later step reads.
func readLater(t *testing.T, settings string) stage {
	s := newStage(t, nightly, "", prompted+"\n        id: claude\n      - run: echo 'Read <${{ steps.claude.outputs.session_id }}>'")
	s.editWorkflow("github.actor != 'nobody'", "always()")
	s.SetFile(config.Path, settings)
	return s
}

func (s stage) editWorkflow(old, with string) {
	s.SetFile(reviewPath, strings.ReplaceAll(s.Files("main")[reviewPath], old, with))
}

// refused expects a failed run in which no agent starts.
func (s stage) refused(cause string) {
	s.t.Helper()
	result := s.runner.On("review.yml", schedule)
	if result.Conclusion != "failure" || len(result.Calls) > 0 || !strings.Contains(result.Log, cause) {
		s.t.Errorf("the run ended in %s with %d agents; want a failure with none, and %q", result.Conclusion, len(result.Calls), cause)
	}
}

func TestIntegrationASkipSparesTheStepsThatNeedTheAgent(t *testing.T) {
	s := newStage(t, nightly, "", prompted+`
      - run: test -s review.md
      - run: echo "Cleaned $((1+1))"
        if: always()`)
	s.SetFile(config.Path, "rules: [{skip: true}]")
	if result := s.run(schedule, 0); !strings.Contains(result.Log, "Cleaned 2") {
		t.Error("the clean-up step did not run")
	}
}

func TestIntegrationAMovedConditionStillLetsTheAgentRunOrSkip(t *testing.T) {
	s := newStage(t, nightly, "", prompted+"\n      - run: make", replacing("github.actor != 'nobody'", "&wanted always()"),
		replacing("run: make", "{run: 'true', if: *wanted}"))
	s.run(schedule, 1)
	s.SetFile(config.Path, "rules: [{skip: true}]")
	s.run(schedule, 0)
}

func TestIntegrationALimitDoesNotLapseWithNoBinary(t *testing.T) {
	s := readLater(t, "limits: {daily_budget_usd: 10, max_budget_usd: 2}")
	clear(s.runner.Release)
	s.refused("cannot be checked")
}

// spendTheBudget sets a daily budget of $10, and leaves too little of it for a run.
func (s stage) spendTheBudget() {
	s.SetFile(config.Path, "limits: {daily_budget_usd: 10, max_budget_usd: 2}")
	spent := runs.Run{At: time.Now().UTC(), Mode: agent.Implement, Outcome: agent.Success, CostUSD: new(9.5)}
	line, err := spent.Line()
	if err != nil {
		s.t.Fatal(err)
	}
	s.Commit(ledger.Branch, githubtest.Files{spent.At.Format("2006-01.jsonl"): string(line)})
}

func TestIntegrationARefusalFailsTheJobAndRunsNoAgent(t *testing.T) {
	s := readLater(t, "")
	s.spendTheBudget()
	s.refused("$10.00 a day")
}
