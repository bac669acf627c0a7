package action_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
)

// brief is what the hook in a step's plugin is told; zero if there is none.
func (w *world) brief(step done) agent.Brief {
	w.t.Helper()
	args, err := agent.ParseArgs(step.gives(nil).outputs["claude_args"])
	w.must(err)
	for _, word := range args.Words() {
		if dir, ours := strings.CutPrefix(word, agent.PluginFlag("")); ours {
			brief, err := text.DecodeJSON[agent.Brief]([]byte(w.read(filepath.Join(dir, "brief.json"))))
			w.must(err)
			return brief
		}
	}
	return agent.Brief{}
}

func TestCapAddsTheHookOnlyToARunThatItCaps(t *testing.T) {
	w := newWorld(t, "")
	sized := w.cap(schedule, nil).turns()
	for _, c := range []struct {
		inputs           vars
		turns, subagents int
	}{
		{vars{"remind": "true", "claude_args": "--settings own.json --plugin-dir own # why"}, sized, sized},
		{vars{"remind": "true", "claude_args": "--max-turns 7"}, 7, sized},
		{vars{"remind": "true", "claude_args": "--max-turns 900"}, 900, 900},
		{vars{"remind": "true", "claude_args": "--max-turns 0"}, 0, 0},
		{vars{"remind": "true", "claude_args": "--max-turns 7", "observe": "true"}, 0, 0},
		{vars{"remind": "false"}, 0, 0},
		{nil, 0, 0},
	} {
		if got := w.brief(w.cap(schedule, c.inputs)); got.MaxTurns != c.turns || got.SubagentTurns != c.subagents {
			t.Errorf("%v: got %+v", c.inputs, got)
		}
	}
}

func TestADryRunGetsNoHook(t *testing.T) {
	newWorld(t, "dry_run: true").cap(schedule, vars{"remind": "true", "claude_args": "--max-turns 7"}).
		gives(vars{"claude_args": "--max-turns 7"})
}
