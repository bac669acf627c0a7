package audit_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/logtest"
)

type step = logtest.Step

var update = flag.Bool("update", false, "write the sample logs again")

// samples makes up a month of a small team's runs, by path.
func samples() map[string]string {
	logs, random := map[string]string{}, rand.New(rand.NewPCG(1, 2))
	add := func(workflow, job, event string, day int, s step) {
		at := time.Date(2026, time.November, day, 8, len(logs)*7, random.IntN(60), 0, time.UTC)
		s.Cost = math.Round(s.Cost*float64(s.Turns)*(0.8+0.4*random.Float64())*1e4) / 1e4 // it was the price of a turn
		log := logtest.Job(job, at).Print("This log is made up, and so are its figures.").Checkout("acme/shop").Agent(event, s)
		logs[fmt.Sprintf("%s/%s.txt", workflow, at.Format("2006-01-02-1504"))] = log.String()
	}
	for i, pull := range []int{101, 102, 102, 103, 104, 104, 104, 104, 104, 104, 104, 105, 106, 106, 107, 108, 109, 109} {
		s := step{Prompt: "Review this pull request.", Args: `--max-turns 25 --allowedTools "Bash(gh pr comment:*)"`, Pull: pull, Turns: 12 + random.IntN(13), Cost: 0.05}
		if i%4 == 3 {
			s.Subtype, s.IsError, s.Turns = "error_max_turns", true, 26
		}
		add("review.yml", "review", "pull_request", 2+i*3/2, s)
	}
	for i, turns := range []int{9, 21, 14, 38, 6, 27, 17, 0, 31} {
		add("claude.yml", "claude", "issue_comment", 3+3*i, step{Comment: "@claude fix this", Args: "--max-turns 60", Turns: turns, Cost: 0.04, Cancelled: turns == 0})
	}
	for i, turns := range []int{41, 48, 37, 52, 260, 44, 39} {
		add("upkeep.yml", "upkeep", "schedule", 2+4*i+i/2, step{Prompt: "Mend the flaky tests.", Args: "--allowedTools Edit,Bash", Model: "claude-opus-5-5", Turns: turns, Cost: 0.08})
	}
	for i, denials := range []int{0, 7, 0, 1, 9, 0} {
		add("triage.yml", "label", "issues", 4+5*i, step{Form: logtest.DenialList, Prompt: "Label this issue.", Args: "--max-turns 40", Turns: 5 + 2*denials, Denials: denials, Cost: 0.02})
	}
	return logs
}

func TestSampleLogsAreCurrent(t *testing.T) {
	for name, log := range samples() {
		path := filepath.Join("../../testdata/logs", name)
		if *update {
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(log), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if saved, _ := os.ReadFile(path); string(saved) != log {
			t.Errorf("%s is out of date; run this test with -update", path)
		}
	}
}
