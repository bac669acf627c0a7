//go:build integration

package hook_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/test/claudetest"
)

// installed is Claude Code in a repository with the hooks that init installs.
func installed(t *testing.T, env ...string) (*claudetest.Claude, *claudetest.API) {
	t.Helper()
	api := claudetest.NewAPI(t)
	claude := claudetest.New(t, api)
	claude.Scopefit("init", "--claude")
	claude.Env = append(claude.Env, env...)
	return claude, api
}

// news lists the requests, from 1, that were the first to carry a further copy of some words.
func news(api *claudetest.API, words string) (requests []int) {
	copies := 0
	for i, heard := range api.Heard() {
		for ; copies < strings.Count(heard, words); copies++ {
			requests = append(requests, i+1)
		}
	}
	return requests
}

func expectNews(t *testing.T, api *claudetest.API, words string, want ...int) {
	t.Helper()
	if got := news(api, words); !slices.Equal(got, want) {
		t.Errorf("the model was told %q in requests %v, want %v; in the end it had heard:\n%s", words, got, want, api.Heard()[len(api.Heard())-1])
	}
}

func TestIntegrationSpecGate(t *testing.T) {
	claude, api := installed(t, "CI=true")
	save(t, filepath.Join(claude.Dir, ".github/scopefit.yml"), classic)
	specs := []struct {
		name, content string
		written       bool
	}{{"huge", unreadable, false}, {"red", red, false}, {"orange", orange, true}, {"green", green, true}, {"small", small, true}}
	for _, s := range specs {
		api.Script(claudetest.Write(filepath.Join(claude.Dir, "docs/specs", s.name+".md"), s.content))
	}
	api.Script(claudetest.Say("Done."))
	claude.Run("Write a spec for the shop", "--allowedTools", "Write")

	for _, s := range specs {
		if content, _ := os.ReadFile(filepath.Join(claude.Dir, "docs/specs", s.name+".md")); (string(content) == s.content) != s.written {
			t.Errorf("%s.md has %d bytes", s.name, len(content))
		}
	}
	expectNews(t, api, "If this becomes a spec, keep it under", 1)
	expectNews(t, api, "There is no override", 2)
	expectNews(t, api, "docs/specs/red.md is RED", 3)
	expectNews(t, api, " 1  docs/specs/spec-", 2, 3, 4)
	expectNews(t, api, "1. Split now", 4)
	expectNews(t, api, "<!-- scope-check: GREEN", 5)
	expectNews(t, api, "small.md is")
}

func TestIntegrationDefaultConfig(t *testing.T) {
	claude, api := installed(t)
	path := filepath.Join(claude.Dir, "docs/specs/the shop.md")
	api.Script(claudetest.Write(path, unreadable), claudetest.Write(path, small),
		claudetest.Use("Edit", map[string]string{"file_path": path, "old_string": "# Shop\n", "new_string": unreadable}), claudetest.Say("Done."))
	claude.Run("Save it", "--allowedTools", "Write,Edit")
	if content, _ := os.ReadFile(path); string(content) != small {
		t.Errorf("the spec has %d bytes, want %d", len(content), len(small))
	}
	expectNews(t, api, " 1  docs/specs/spec-", 2, 4)
}

func TestIntegrationGateDoesNotGrantPermission(t *testing.T) {
	claude, api := installed(t)
	path := filepath.Join(claude.Dir, "docs/specs/green.md")
	api.Script(claudetest.Write(path, green), claudetest.Say("Done."))
	claude.Run("Save it")
	if _, err := os.Stat(path); err == nil {
		t.Error("the spec was written, though Write was not allowed")
	}
}

func TestIntegrationRemindersReachTheModel(t *testing.T) {
	claude, api := installed(t, "SCOPEFIT_MAX_TURNS=12")
	for i := range 11 {
		reply := claudetest.Bash(fmt.Sprint("echo ", i))
		if i%3 == 0 { // parallel, failed and denied calls are still one turn
			reply.Calls = slices.Concat(reply.Calls, claudetest.Bash(fmt.Sprint("ls missing", i)).Calls, claudetest.Bash(fmt.Sprint("touch f", i)).Calls)
		}
		api.Script(reply)
	}
	api.Script(claudetest.Say("Done."))
	// The workflows register the hook as well, so here it runs twice for each event.
	claude.Run("Count", "--max-turns=12", "--settings", `{"hooks":{"PostToolBatch":[{"hooks":[{"type":"command","command":"scopefit hook"}]}]}}`)

	expectNews(t, api, "You have used", 7, 10, 11)
	expectNews(t, api, "6 of your 12 turns; 6 are left", 7)
	expectNews(t, api, "Commit any changes now", 11)
}

func TestIntegrationLoopIsStoppedWellBeforeTheCap(t *testing.T) {
	claude, api := installed(t, "SCOPEFIT_MAX_TURNS=40")
	api.Script(slices.Repeat([]claudetest.Reply{claudetest.Bash("cat missing.txt")}, 40)...)
	stream := claude.Run("Read the file", "--max-turns=40")

	expectNews(t, api, "You seem to be in a loop", 5)
	var e runs.Run
	if err := json.Unmarshal(claude.Scopefit("record", stream, "--json"), &e); err != nil {
		t.Fatal(err)
	}
	if e.Turns != 7 || len(api.Heard()) != 7 || !e.Loop || e.Next != runs.Stop {
		t.Errorf("after %d requests: %+v", len(api.Heard()), e)
	}
}

func TestIntegrationContributorWithoutTheBinary(t *testing.T) {
	claude, api := installed(t, "PATH=/usr/bin:/bin", "SCOPEFIT_MAX_TURNS=4")
	path := filepath.Join(claude.Dir, "docs/specs/red.md")
	api.Script(claudetest.Write(path, red), claudetest.Say("Done."))
	stream, _ := os.ReadFile(claude.Run("Write a spec for the shop", "--allowedTools", "Write", "--include-hook-events"))
	if _, err := os.Stat(path); err != nil || strings.Contains(string(stream), "not found") || !strings.Contains(string(stream), "hook_response") {
		t.Errorf("the hook was not silent (%v):\n%s", err, stream)
	}
	expectNews(t, api, "scopefit:")
}

func TestIntegrationSubagentUsesNoTurns(t *testing.T) {
	// In the foreground, the subagent's requests come in the order of the script.
	claude, api := installed(t, "SCOPEFIT_MAX_TURNS=6", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1")
	api.Script(claudetest.Use("Agent", map[string]string{"description": "Look around", "prompt": "Look around", "subagent_type": "general-purpose"}))
	for i := range 4 {
		api.Script(claudetest.Bash(fmt.Sprint("echo inner ", i)))
	}
	api.Script(claudetest.Say("Looked."), claudetest.Bash("echo two"), claudetest.Bash("echo three"), claudetest.Say("Done."))
	stream := claude.Run("Delegate", "--max-turns=6")

	expectNews(t, api, "3 of your 6 turns", 9)
	var e runs.Run
	if err := json.Unmarshal(claude.Scopefit("record", stream, "--json"), &e); err != nil {
		t.Fatal(err)
	}
	if e.Turns != 4 || e.CostUSD == nil || *e.CostUSD != runs.RoundDollars(9*claudetest.ReplyUSD) {
		t.Errorf("want the main agent's 4 turns and the cost of all 9 replies: %+v", e)
	}
}
