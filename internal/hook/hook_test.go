package hook_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/hook"
)

type object = map[string]any

// classic puts every status within the read limit, with formulas that no refit moves.
const classic = "profile: classic\nspec: {stack: python, tdd: none}\n"

// Specs of each status under [classic].
var small, green, orange, red, unreadable = shop(1), shop(6), shop(15), shop(25), shop(130)

func shop(parts int) string {
	var spec strings.Builder
	spec.WriteString("# Shop\n")
	for i := range parts {
		fmt.Fprintf(&spec, "\n## Part %d\n\n%s\n", i, strings.Repeat(fmt.Sprintf("The service stores each order of kind %d and tells the customer when it ships. ", i), 12))
	}
	return spec.String()
}

// A conversation sends one session's events to the hook.
type conversation struct {
	tb   testing.TB
	hook hook.Hook
	id   string
	cwd  string
	env  map[string]string
}

func converse(tb testing.TB, yaml string) *conversation {
	tb.Helper()
	cfg, err := config.Parse("scopefit.yml", []byte(yaml))
	if err != nil {
		tb.Fatal(err)
	}
	c := &conversation{tb: tb, id: "session", cwd: tb.TempDir(), env: map[string]string{}}
	c.hook = hook.Hook{
		Getenv:   func(name string) string { return c.env[name] },
		Config:   func(string) (config.Config, error) { return cfg, nil },
		StateDir: tb.TempDir(),
	}
	return c
}

// A reply is what the hook did (silent, note, ask, deny or stop), and its words.
type reply struct{ kind, words string }

func (c *conversation) send(name string, event object) reply {
	c.tb.Helper()
	event["hook_event_name"], event["session_id"], event["cwd"] = name, c.id, c.cwd
	in, _ := json.Marshal(event)
	var out bytes.Buffer
	if err := c.hook.Run(c.tb.Context(), bytes.NewReader(in), &out); err != nil {
		c.tb.Fatal(err)
	}
	if out.Len() == 0 {
		return reply{kind: "silent"}
	}
	var a struct {
		Continue           *bool
		StopReason         string
		HookSpecificOutput struct{ HookEventName, PermissionDecision, PermissionDecisionReason, AdditionalContext string }
	}
	if err := json.Unmarshal(out.Bytes(), &a); err != nil {
		c.tb.Fatal(err)
	}
	switch s := a.HookSpecificOutput; {
	case a.Continue != nil && !*a.Continue:
		return reply{"stop", a.StopReason}
	case s.HookEventName != name:
		c.tb.Fatalf("Claude Code ignores an answer that does not name its event: %s", &out)
	case s.PermissionDecision != "":
		return reply{s.PermissionDecision, s.PermissionDecisionReason}
	}
	return reply{"note", a.HookSpecificOutput.AdditionalContext}
}

func (r reply) expect(t *testing.T, kind string, words ...string) {
	t.Helper()
	if r.kind != kind {
		t.Errorf("got %s, want %s: %s", r.kind, kind, r.words)
	}
	for _, want := range words {
		if !strings.Contains(r.words, want) {
			t.Errorf("%q is not in: %s", want, r.words)
		}
	}
}

func save(tb testing.TB, path, content string) {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		tb.Fatal(err)
	}
}

func (c *conversation) prompt(words string) reply {
	return c.send("UserPromptSubmit", object{"prompt": words})
}

func TestPlanningPrompts(t *testing.T) {
	for kind, prompts := range map[string][]string{
		"note": {
			"Write a spec for billing", "Let's plan the migration", "let’s plan", "Can you help me design a cache?", "BRAINSTORM some names",
			"I need a design document.", "Make an implementation plan", "Please draft a technical spec for search.", "/superpowers:writing-plans", "/speckit.specify a shop",
			"Some context first.\r\n\r\nWrite a  spec\r\nfor billing.",
		},
		"silent": {
			"Fix the login bug", "", "Write a spec file runner", "Explain the query planner", "The plan is fine; go on.", "/compact",
			"Why does this fail?\n```\nlet's plan\n```", "> help me design it\n\nWho wrote that?",
		},
	} {
		for _, prompt := range prompts {
			if got := converse(t, "").prompt(prompt); got.kind != kind {
				t.Errorf("%q: got %s, want %s", prompt, got.kind, kind)
			}
		}
	}
}

func TestPlanningNoteComesOnceInAConversation(t *testing.T) {
	c := converse(t, "")
	skill := func(name string) reply {
		return c.send("PreToolUse", object{"tool_name": "Skill", "tool_input": object{"skill": name}})
	}
	skill("pdf").expect(t, "silent")
	skill("superpowers:brainstorming").expect(t, "note", "keep it under about", "25,000 tokens")
	c.prompt("Let's plan").expect(t, "silent")
	c.id = "../another"
	c.send("PreToolUse", object{"tool_name": "EnterPlanMode"}).expect(t, "note")
}

func TestIdleSessionsAreForgotten(t *testing.T) {
	c := converse(t, "")
	c.prompt("Let's plan")
	sessions, _ := filepath.Glob(filepath.Join(c.hook.StateDir, "*"))
	if err := os.Chtimes(sessions[0], time.Time{}, time.Now().AddDate(0, -2, 0)); err != nil {
		t.Fatal(err)
	}
	c.id = "another"
	c.prompt("Let's plan")
	if _, err := os.Stat(sessions[0]); err == nil {
		t.Error("a session that was idle for two months is still there")
	}
}

func TestFailuresAnswerNothing(t *testing.T) {
	h := converse(t, "").hook
	h.Config = func(string) (config.Config, error) { panic("boom") }
	for event, want := range map[string]string{
		"":                                       "not valid JSON",
		"[]":                                     "not a Claude Code hook event",
		"{}":                                     `no "hook_event_name"`,
		`{"hook_event_name":"PostToolUse"}`:      "register the hook for PostToolBatch",
		`{"hook_event_name":"UserPromptSubmit"}`: "crashed, which is a bug: boom",
		`{"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"content":1}}`: `"content" is a JSON number`,
		strings.Repeat(" ", hook.MaxEventBytes+1):                                         "over the limit",
	} {
		var out bytes.Buffer
		if err := h.Run(t.Context(), strings.NewReader(event), &out); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%.80q: answered %q with %v, want %q", event, &out, err, want)
		}
	}
}

func FuzzRun(f *testing.F) {
	f.Add(`{"hook_event_name":"PreToolUse","cwd":"C:\\a","tool_name":"MultiEdit","tool_input":{"file_path":"C:\\a\\spec-a.md","edits":[{"new_string":"# A"}]}}`)
	f.Add(`{"hook_event_name":"UserPromptSubmit","cwd":"/a","session_id":"a","prompt":"let's plan"}`)
	f.Add(`{"hook_event_name":"PostToolBatch","cwd":"/a","session_id":"a","tool_calls":[{"tool_name":"Bash","tool_input":{"command":"ls"},"tool_response":[{"text":"1s"}]}]}`)
	c := converse(f, classic)
	c.env["SCOPEFIT_MAX_TURNS"] = "4"
	f.Fuzz(func(t *testing.T, event string) {
		var out bytes.Buffer
		err := c.hook.Run(t.Context(), strings.NewReader(event), &out)
		if err != nil && (out.Len() > 0 || strings.HasPrefix(err.Error(), "the hook crashed")) || bytes.Contains(out.Bytes(), []byte(`"permissionDecision":"allow"`)) {
			t.Errorf("answered %q with %v", &out, err)
		}
	})
}
