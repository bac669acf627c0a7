package action_test

import (
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestAnOutsidersMentionCostsFourCallsAtMost(t *testing.T) {
	for name, settings := range map[string]string{"with a config": "limits:\n  runs_per_repo: 9\n", "without": ""} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, settings)
			w.Furnish(0, 6)
			hook := w.Comment(w.OpenIssue("bob", "Crash on save", "").Number, "mallory", "@claude fix this")
			for range 1000 {
				w.runOn(hook)
			}
			w.size(hook).gives(vars{"should_run": "false", "reason": "the sender has no write access"})
			if calls := w.gh.Calls(); githubtest.Counted(calls) > 4 {
				t.Errorf("%d counted calls: %+v", githubtest.Counted(calls), calls)
			}
		})
	}
}
