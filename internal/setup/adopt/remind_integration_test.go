//go:build integration

package adopt_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/claudetest"
)

func TestIntegrationAnAdoptedClaudeCodeLands(t *testing.T) {
	saying := func(words string) string {
		return fmt.Sprintf(`{"hooks":{"PostToolBatch":[{"hooks":[{"type":"command","command":%q}]}]}}`,
			`echo '{"hookSpecificOutput":{"hookEventName":"PostToolBatch","additionalContext":"`+words+`"}}'`)
	}
	s := newStage(t, nightly, "", "prompt: Do it.\n          claude_args: --settings own.json --plugin-dir own --allowedTools Bash,Edit")
	s.SetFile("own.json", saying("From the settings."))
	s.SetFile("own/.claude-plugin/plugin.json", `{"name":"own"}`)
	s.SetFile("own/hooks/hooks.json", saying("From the plugin."))
	s.SetFile(config.Path, "rules: [{when: {workflow: review.yml}, max_turns: 12}]")

	// The subagent would go on for ever. Then the agent repeats itself, which is no reason to stop it here.
	api := claudetest.NewAPI(t, claudetest.Use("Agent", map[string]string{
		"description": "Look around", "prompt": "Look around", "subagent_type": "general-purpose",
	}))
	for i := range 12 {
		api.Script(claudetest.Bash(fmt.Sprint("echo inner ", i)))
	}
	api.Script(slices.Repeat([]claudetest.Reply{claudetest.Bash("cat missing.txt")}, 9)...)
	api.Script(claudetest.Bash("echo pushed"), claudetest.Say("Done."))
	claude := claudetest.New(t, api)
	claude.Env = append(claude.Env, "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1") // so that requests come in the script's order
	result := s.runner.On("review.yml", schedule, acttest.Attempt{Play: func(call acttest.Call) string {
		claude.Dir = call.Dir()
		return claude.Run(call.Prompt(), call.Args...)
	}})

	s.hasCap(result, 12)
	s.recorded(result, 1)
	heard := api.Heard()
	if len(heard) != 24 {
		t.Fatalf("want 12 requests of the agent and 12 of the subagent; got %d, the last with:\n%s", len(heard), heard[len(heard)-1])
	}
	for request, words := range map[int][]string{
		12: {"10 of your 12 turns", "Give your final answer now"},
		23: {"6 of your 12 turns", "10 of your 12 turns", "commit and push", "From the settings.", "From the plugin."},
		14: {"A subagent ran out of turns"},
	} {
		for _, want := range words {
			if !strings.Contains(heard[request-1], want) {
				t.Errorf("request %d lacks %q:\n%s", request, want, heard[request-1])
			}
		}
	}
}
