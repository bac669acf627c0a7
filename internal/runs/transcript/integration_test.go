//go:build integration

package transcript_test

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/test/claudetest"
)

// recorded is what 'scopefit record --json' prints.
type recorded struct {
	runs.Run
	Findings   []transcript.Finding `json:"findings"`
	SessionID  string               `json:"session_id"`
	ExtraTurns int                  `json:"extra_turns"`
	AllowTools []string             `json:"allow_tools"`
}

func record(t *testing.T, claude *claudetest.Claude, stream string, flags ...string) (r recorded) {
	t.Helper()
	if err := json.Unmarshal(claude.Scopefit(append([]string{"record", stream, "--json"}, flags...)...), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r recorded) expect(t *testing.T, want string) {
	t.Helper()
	words := []string{string(r.Outcome), strconv.Itoa(r.Turns), string(r.Next)}
	for _, f := range r.Findings {
		words = append(words, string(f.Kind))
	}
	if got := strings.Join(words, " "); got != want {
		t.Fatalf("got %q (%s), want %q", got, r.Reason, want)
	}
	if r.CostUSD == nil || math.Abs(*r.CostUSD-claudetest.ReplyUSD*float64(r.Turns)) > 1e-6 {
		line, _ := r.Line()
		t.Errorf("%d turns at $%v, but the entry is %s", r.Turns, claudetest.ReplyUSD, line)
	}
}

func TestIntegrationCappedRunIsResumedAndFinishes(t *testing.T) {
	api := claudetest.NewAPI(t)
	for i := range 8 {
		api.Script(claudetest.Bash(fmt.Sprintf("echo step %d | tee -a work.txt", i)))
	}
	api.Script(claudetest.Say("I added eight lines to work.txt."))
	claude := claudetest.New(t, api)

	stream := claude.Run("Do the eight steps", "--allowedTools", "Bash", "--max-turns=6")
	first := record(t, claude, stream, "--max-turns=6", "--ledger=runs.jsonl")
	first.expect(t, "max_turns 6 extend")

	extra := "--max-turns=" + strconv.Itoa(first.ExtraTurns)
	stream = claude.Run("Carry on", "--allowedTools", "Bash", extra, "--resume", first.SessionID)
	second := record(t, claude, stream, extra, "--ledger=runs.jsonl", "--repo=.")
	second.expect(t, "success 9 done")
	if heard := api.Heard()[6]; !strings.Contains(heard, "Do the eight steps") || !strings.Contains(heard, "step 5") {
		t.Errorf("the extension lost its context:\n%s", heard)
	}

	var usage struct{ Total runs.Totals }
	if err := json.Unmarshal(claude.Scopefit("usage", "--ledger=runs.jsonl", "--json"), &usage); err != nil {
		t.Fatal(err)
	}
	if total := usage.Total; total.Runs != 1 || total.Turns != 9 || total.CapHits != 1 || total.Tokens.Input != 9000 || *total.CostUSD != *second.CostUSD {
		t.Errorf("the two attempts add up to %+v", total)
	}
}

func TestIntegrationPassingErrorIsRetried(t *testing.T) {
	api := claudetest.NewAPI(t, claudetest.Bash("echo one"), claudetest.Reply{Status: 503})
	claude := claudetest.New(t, api)
	first := record(t, claude, claude.Run("Count", "--max-turns=5"), "--max-turns=5", "--ledger=runs.jsonl")
	first.expect(t, "api_error 1 retry")

	api.Script(claudetest.Bash("echo two"), claudetest.Say("Counted."))
	extra := "--max-turns=" + strconv.Itoa(first.ExtraTurns)
	second := record(t, claude, claude.Run("Carry on", extra, "--resume", first.SessionID), extra, "--ledger=runs.jsonl", "--attempt=2")
	if second.expect(t, "success 3 done"); second.Extended || second.MaxTurns != 5 {
		t.Errorf("a retry changed the cap: %+v", second.Run)
	}
}

func TestIntegrationNamedToolsEndTheDenials(t *testing.T) {
	api := claudetest.NewAPI(t)
	claude := claudetest.New(t, api)
	script := []claudetest.Reply{
		claudetest.Write(filepath.Join(claude.Dir, "a.txt"), "a"), claudetest.Bash("git add a.txt && git tag --list"), claudetest.Bash("make build"),
	}
	api.Script(script...)
	denied := record(t, claude, claude.Run("Add a file", "--max-turns=3"))
	denied.expect(t, "max_turns 3 stop denied denied")

	api.Script(script...)
	allowed := record(t, claude, claude.Run("Add a file", "--max-turns=3", "--allowedTools", strings.Join(denied.AllowTools, ",")))
	allowed.expect(t, "max_turns 3 extend")
}

func TestIntegrationLoopAndFalseClaim(t *testing.T) {
	api := claudetest.NewAPI(t, claudetest.Bash(`echo 'echo "1 failed in 0.$RANDOM"s at $(date +%T); exit 1' > test.sh`))
	api.Script(slices.Repeat([]claudetest.Reply{claudetest.Bash("bash test.sh")}, 4)...)
	api.Script(claudetest.Say("I updated `src/login.py`, and all tests pass."))
	claude := claudetest.New(t, api)
	record(t, claude, claude.Run("Fix the test", "--allowedTools", "Bash"), "--repo=.").
		expect(t, "success 6 done repeat tests_failed not_changed unknown_path")
}
