//go:build integration

package adopt_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
)

func TestIntegrationTheCollectorRunsAfterARunThatWasNotSkipped(t *testing.T) {
	s := newStage(t, nightly, "", prompted)
	past := s.AddRun(githubtest.Run{Workflow: "review.yml", Event: "schedule", Conclusion: "success"})
	log := logtest.Job("agent", time.Now()).Agent("schedule", logtest.Step{Prompt: "Do it.", Turns: 12, Cost: 1.25})
	s.AddLog(past.ID, githubtest.Log{Job: "agent", Text: log.String()})
	skipped := s.AddRun(githubtest.Run{Workflow: "review.yml", Event: "schedule"})

	s.runner.On(filepath.Base(adopt.CollectorPath), s.CompleteRun(skipped.ID, "skipped"))
	if files := s.Files(ledger.Branch); len(files) > 0 {
		t.Errorf("it ran after a skipped run, and wrote %v", files)
	}
	result := s.runner.On(filepath.Base(adopt.CollectorPath), s.FinishRun(past.ID))
	files := strings.Join(slices.Collect(maps.Values(s.Files(ledger.Branch))), "")
	if result.Conclusion != "success" || strings.Count(files, `"cost_usd":1.25`) != 1 {
		t.Errorf("the collector ended in %s, and the ledger holds:\n%s", result.Conclusion, files)
	}
}
