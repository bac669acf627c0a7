package runs_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/test/property"
)

func TestOutcomeOf(t *testing.T) {
	const ok = "success"
	for _, c := range []struct {
		result runs.Result
		want   agent.Outcome
	}{
		{runs.Result{Subtype: ok, StopReason: "end_turn", TerminalReason: "completed"}, agent.Success},
		{runs.Result{Subtype: "error_max_turns", StopReason: "tool_use"}, agent.MaxTurns},
		{runs.Result{Subtype: ok, TerminalReason: "budget_exhausted"}, agent.MaxBudget},
		{runs.Result{Subtype: ok, IsError: true}, agent.APIError},
		{runs.Result{Subtype: "error_during_execution", IsError: true}, agent.Error},
		{runs.Result{Subtype: ok, TerminalReason: "hook_stopped"}, agent.Error},
		{runs.Result{Subtype: ok, StopReason: "refusal"}, agent.Error},
		{runs.Result{Subtype: ok, Text: "Unknown skill: review", NoReply: true}, agent.Error},
		{runs.Result{Subtype: ok, Text: "Unknown command is what the shell prints when…"}, agent.Success},
		{runs.Result{Subtype: ok, TerminalReason: "prompt_too_long"}, agent.Incomplete},
		{runs.Result{Subtype: ok, TerminalReason: "aborted_streaming"}, agent.Incomplete},
		{runs.Result{Subtype: ok, StopReason: "max_tokens"}, agent.Incomplete},
		{runs.Result{Subtype: ok, StopReason: "tool_use"}, agent.Incomplete},
		{runs.Result{Subtype: ok, StopReason: "tool_use", AnswersByTool: true}, agent.Success},
	} {
		if got := runs.OutcomeOf(c.result); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.result, got, c.want)
		}
	}
}

func TestOnlyDenialsThatHeldARunBackKeepItFromSizing(t *testing.T) {
	for turns, want := range map[int]bool{0: false, 3: false, 36: false, 37: true, 60: true} {
		run := runs.Run{Outcome: agent.Success, Turns: turns, Denials: map[string]int{"Bash": 10, "Edit": 2}}
		if run.UsableForSizing() != want {
			t.Errorf("with 12 denials in %d turns, it is usable: %t", turns, !want)
		}
	}
}

func TestObservationsTakeTheLastAttemptOfEachUsableRun(t *testing.T) {
	var got []string
	for _, o := range runs.Observations([]runs.Run{
		{ID: "a", Attempt: 1, Outcome: agent.MaxTurns, Turns: 10, MaxTurns: 10, CostUSD: new(1.0)},
		{ID: "b", Outcome: agent.APIError, Turns: 2},
		{ID: "a", Attempt: 2, Outcome: agent.Success, Turns: 13, Extended: true, CostUSD: new(1.5)},
		{ID: "a", Attempt: 1, Outcome: agent.MaxTurns, Turns: 10, MaxTurns: 10, CostUSD: new(1.0)},
		{Outcome: agent.MaxTurns, Turns: 31, MaxTurns: 30, CostUSD: new(0.1)},
		{Outcome: agent.Success, Turns: 8},
		{Outcome: agent.Success, Turns: 9, Loop: true},
		{Outcome: agent.Success, Turns: 7, Denials: map[string]int{"Bash": 3}},
	}) {
		got = append(got, fmt.Sprint(o.Turns, o.Capped, o.CostUSD))
	}
	if diff := cmp.Diff([]string{"13 false 1.5", "30 true 0.1", "8 false 0"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestGroupsAddUpToTheSumAndTheDearestComesFirst(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		all := rapid.SliceOf(rapid.Custom(func(t *rapid.T) runs.Run {
			run := runs.Run{Model: rapid.StringMatching(`[a-c]`).Draw(t, "model"), Extended: rapid.Bool().Draw(t, "extended")}
			if cents := rapid.IntRange(-200, 900).Draw(t, "cents"); cents >= 0 {
				run.CostUSD = new(float64(cents) / 100)
			}
			return run
		})).Draw(t, "runs")
		left, last := runs.Sum(all), math.Inf(1)
		dollars := left.Cost()
		for _, group := range runs.Total(all, func(r runs.Run) string { return r.Model }) {
			if group.Cost() > last || (group.CostUSD == nil) != (group.Unpriced == group.Runs) {
				t.Fatalf("after $%v came %+v", last, group)
			}
			last = group.Cost()
			dollars -= group.Cost()
			left.Runs -= group.Runs
			left.CapHits -= group.CapHits
			left.Unpriced -= group.Unpriced
		}
		if left.Runs != 0 || left.CapHits != 0 || left.Unpriced != 0 || math.Abs(dollars) > 1e-6 {
			t.Fatalf("the groups leave $%v and %+v", dollars, left)
		}
	})
}

func TestALedgerLineHoldsNothingOfWhereTheRunWasSeen(t *testing.T) {
	stored := runs.Run{Mode: agent.Ask, Outcome: agent.Success}
	seen := stored
	seen.Live = true
	seen.HeadBranch = "fix"
	seen.Log.JobName = "review (linux)"
	want, _ := stored.Line()
	if got, err := seen.Line(); err != nil || string(got) != string(want) {
		t.Errorf("got %s, %v", got, err)
	}
}
