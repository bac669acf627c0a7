//go:build integration

package adopt_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/test/acttest"
)

// adoptedByRelease is a stage whose workflow is one that release 2ea6a4f adopted. Never rewrite those files.
func adoptedByRelease(t *testing.T, name string) stage {
	s := newStage(t, nightly, "", prompted)
	content, err := os.ReadFile(filepath.Join("testdata", "2ea6a4f", name))
	if err != nil {
		t.Fatal(err)
	}
	s.SetFile(reviewPath, string(content))
	return s
}

func TestIntegrationAWorkflowThatAReleaseAdoptedRunsUntilALimitIsReached(t *testing.T) {
	s := adoptedByRelease(t, "review.yml")
	result := s.run(schedule, 1)
	s.hasCap(result, 150)
	s.recorded(result, 1)

	s.spendTheBudget()
	if result := s.run(schedule, 0); !strings.Contains(result.Log, "$10.00 a day") {
		t.Error("the log does not name the limit")
	}
}

// The release gave no condition to an agent whose outputs a later step reads.
func TestIntegrationAnAgentThatAReleaseLeftUngatedIsStoppedByItsArguments(t *testing.T) {
	s := adoptedByRelease(t, "read-later.yml")
	s.spendTheBudget()
	result := s.runner.On("review.yml", schedule, acttest.Attempt{Turns: 3, Say: "Done."})
	if len(result.Calls) != 1 || result.Calls[0].MaxTurns != 1 || !slices.Contains(result.Calls[0].Args, "--max-budget-usd=0") {
		t.Errorf("want one agent, with one turn and no money; got %d", len(result.Calls))
	}

	again, _ := repo{reviewPath: s.Files("main")[reviewPath]}.adopt(adopt.Options{Action: acttest.Action})
	s.SetFile(reviewPath, again[reviewPath])
	s.refused("$10.00 a day")
}
