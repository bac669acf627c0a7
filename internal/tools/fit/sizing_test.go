package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/sizing"
)

func corpusOf(t *testing.T, rows ...string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "train.jsonl"), []byte(strings.Join(rows, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func printed(t *testing.T, cmd *cobra.Command, args ...string) string {
	t.Helper()
	var out strings.Builder
	cmd.SetOut(&out)
	cmd.SetArgs(args)
	if err := cmd.Execute(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// tasksCorpus has 100 runs of 40 turns, and 10 that their harness cut off.
func tasksCorpus(t *testing.T) string {
	var rows []string
	for i := range 110 {
		rows = append(rows, fmt.Sprintf(`{"source":"bench","repo":"o/r","title":"Crash on save","body":"It fails.",
			"patch":{"files":1,"lines":3},"runs":[{"agent":"a","model":"m","turns":40,"capped":%t}]}`, i >= 100))
	}
	return corpusOf(t, rows...)
}

func TestNonCommercialRowsAreOnlyEvaluated(t *testing.T) {
	issues := func(source, repo string, trackingIsBig bool) []string {
		const row = `{"source":%q,"repo":%q,"title":%q,"body":%q,"oversized":%t}`
		return []string{
			fmt.Sprintf(row, source, repo, "Offline sync", "This issue tracks the remaining work.", trackingIsBig),
			fmt.Sprintf(row, source, repo, "Crash on save", "- [ ] Find it\n- [ ] Fix it\n- [ ] Ship it", !trackingIsBig),
		}
	}
	fit := func(rows []string) (report, weights string) {
		file := filepath.Join(t.TempDir(), "weights.json")
		report = printed(t, oversizeCommand(), corpusOf(t, rows...), tasksCorpus(t), "--write", file)
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		return report, string(data)
	}

	shippable := append(issues("github", "a/x", true), issues("github", "b/x", true)...)
	_, want := fit(shippable)
	report, got := fit(append(shippable, issues("gitlab", "c/x", false)...))
	if got != want {
		t.Errorf("the weights moved from\n%s\nto\n%s", want, got)
	}
	if !strings.Contains(report, "| github | 1.000 |") || !strings.Contains(report, "| gitlab | 0.000 |") {
		t.Errorf("report:\n%s", report)
	}
	var model sizing.Model
	if err := json.Unmarshal([]byte(got), &model); err != nil || model.Weights["tracking"] <= priorWeight {
		t.Errorf("weights %v, error %v", model.Weights, err)
	}
}

func TestRunsThatWereCutOffNeverFinish(t *testing.T) {
	tasks := tasksCorpus(t)
	if out := printed(t, turnsCommand(), tasks); !strings.Contains(out, "| all | 90.9% (100/110) |") {
		t.Errorf("turns:\n%s", out)
	}
	if out := printed(t, learnCommand(), tasks, "--orders", "1"); !strings.Contains(out, "| 90.9% | 0.0% | 90.9% | 90.9% | 0.0% at 15 |") {
		t.Errorf("learn:\n%s", out)
	}
}

func TestModesLeavesOutWhatIsUnclear(t *testing.T) {
	const row = `{"comment":%q,"wants":%q}`
	requests := corpusOf(t, fmt.Sprintf(row, "@claude why?", "run"), fmt.Sprintf(row, "@claude thanks", "ask"), fmt.Sprintf(row, "@claude why?", "either"))
	if out := printed(t, modesCommand(), requests); !strings.Contains(out, "| 100.0% (1/1) | 0.0% (0/1) | 50.0% (1/2) |") {
		t.Errorf("modes:\n%s", out)
	}
}
