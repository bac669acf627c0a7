package joblog_test

import (
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/test/logtest"
)

func readingOf(t *testing.T, log *logtest.Log, known runs.Run) joblog.Reading {
	t.Helper()
	reading, err := joblog.ReadJob(strings.NewReader(log.String()), known)
	if err != nil {
		t.Fatal(err)
	}
	return reading
}

func TestTheCapOfARunThatWasCutOff(t *testing.T) {
	for _, c := range []struct {
		args           string
		numTurns, want int
	}{{"", 50, 50}, {"", 51, 50}, {"", 13, 12}, {"--max-turns 50", 50, 50}, {"--max-turns 49", 50, 49}} {
		step := logtest.Step{Args: c.args, Subtype: "error_max_turns", Turns: c.numTurns, Cost: 1}
		run := readingOf(t, logtest.Job("review", time.Now()).Agent("pull_request", step), runs.Run{}).Runs[0]
		if run.MaxTurns != c.want || run.Turns != c.want {
			t.Errorf("%+v: %d turns of %d", c, run.Turns, run.MaxTurns)
		}
	}
}

func TestThePullRequestInTheLogWins(t *testing.T) {
	const checkout = "[command]/usr/bin/git checkout --progress --force refs/remotes/pull/12/merge"
	for want, log := range map[int]*logtest.Log{
		11: logtest.Job("review", time.Now()).Agent("pull_request", logtest.Step{Prompt: "Review", Pull: 11, Cost: 1}),
		12: logtest.Job("review", time.Now()).Print(checkout).Agent("pull_request", logtest.Step{Form: logtest.Beta, Cost: 1}),
		99: logtest.Job("review", time.Now()).Agent("pull_request", logtest.Step{Comment: checkout, Cost: 1}),
	} {
		if got := readingOf(t, log, runs.Run{Event: "pull_request", Pull: 99}).Runs[0].Pull; got != want {
			t.Errorf("pull request %d, want %d", got, want)
		}
	}
}

func TestARunThatCapStoppedIsSkipped(t *testing.T) {
	for _, level := range []string{"##[notice]", "##[error]"} {
		note := level + joblog.NotRun + "The rule at `scopefit.yml:2` skips this run."
		r := readingOf(t, logtest.Job("review", time.Now()).Checkout("acme/shop").Print(note), runs.Run{})
		if len(r.Runs) != 0 || len(r.Skipped) != 1 || r.Skipped[0].Job != "review" || r.Skipped[0].At.IsZero() {
			t.Errorf("%s: %+v", level, r)
		}
		quoted := logtest.Step{Comment: note, Declines: "No trigger found"}
		if r := readingOf(t, logtest.Job("review", time.Now()).Agent("issue_comment", quoted), runs.Run{}); r.Skipped != nil {
			t.Errorf("a comment passed for the cap step: %+v", r)
		}
	}
}
