package workflow

import (
	"regexp"
	"slices"
	"strings"
)

// TurnsVariable is the environment's form of --max-turns.
const TurnsVariable = "CLAUDE_CODE_MAX_TURNS"

// These variables win over the flags --model and --effort.
const (
	ModelVariable  = "ANTHROPIC_MODEL"
	EffortVariable = "CLAUDE_CODE_EFFORT_LEVEL"
)

// RunsClaude reports whether the step is claude-code-action or a fork of it.
func (s Step) RunsClaude() bool {
	name, _ := s.Action()
	return strings.HasSuffix(strings.ToLower(name), "/claude-code-action")
}

// RunsBaseAction reports whether the step is claude-code-base-action, which
// runs a prompt and leaves GitHub alone.
func (s Step) RunsBaseAction() bool {
	name, _ := s.Action()
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "/claude-code-base-action") || strings.HasSuffix(name, "/claude-code-action/base-action")
}

// RunsAgentAction reports whether the step is either of the two actions.
func (s Step) RunsAgentAction() bool { return s.RunsClaude() || s.RunsBaseAction() }

// StartsAgent reports whether the step itself starts Claude Code, by an action or from its script.
func (s Step) StartsAgent() bool { return s.RunsAgentAction() || s.ClaudeCommands() > 0 }

const quoted = `"[^"]*"|'[^']*'`

var (
	// unattended matches the command, by any path or as its npm package, with the flag that makes it run alone.
	unattended = regexp.MustCompile(`(?:^|[\s(/|;&])claude(?:-code(?:@\S+)?)?["']?\s+` +
		`(?:(?:[-$]|` + quoted + `)(?:` + quoted + `|[^;&|\n])*?\s)??` + // other arguments of the same command
		`(?:-p|--print)(?:\s|$)`)
	// notCommands matches where those words are only a comment, a message or a folder to make.
	notCommands = regexp.MustCompile(`(?m)^\s*#.*|\b(echo|printf)\s+(` + quoted + `)|\bmkdir\s[^;&|\n]*`)
)

// Script returns the commands of a "run" step, with continued lines joined and without comments or messages.
func (s Step) Script() string {
	return notCommands.ReplaceAllString(strings.ReplaceAll(s.Run.Text, "\\\n", " "), "")
}

// ClaudeCommands counts the places at which the step's script starts Claude Code with a prompt.
func (s Step) ClaudeCommands() int {
	if !strings.Contains(s.Run.Text, "claude") {
		return 0
	}
	return len(unattended.FindAllString(s.Script(), -1))
}

// NamesClaude reports whether any of the names hints at the agent, for a call that cannot be looked into.
func NamesClaude(names ...string) bool {
	return strings.Contains(strings.ToLower(strings.Join(names, " ")), "claude")
}

// MayRunAgent reports whether a "uses" names claude-code-action, its base action,
// or what may be a copy of either: one with more after the name.
func MayRunAgent(uses string) bool {
	action, _, _ := strings.Cut(strings.ToLower(uses), "@")
	return !strings.Contains(action, " ") && (strings.Contains(action, "/claude-code-action") || strings.HasSuffix(action, "/claude-code-base-action"))
}

// Prompted reports whether a claude-code-action step has a task of its own.
// Without one, it waits for a mention.
func (s Step) Prompted() bool {
	if !s.Legacy() {
		return strings.TrimSpace(s.With.Get("prompt").Text) != ""
	}
	mode := s.With.Get("mode").Text
	return s.With.Get("direct_prompt").Text+s.With.Get("override_prompt").Text != "" || mode != "" && mode != "tag"
}

// FlagFor returns the flag of claude_args that replaced an input from before
// v1, or "".
func FlagFor(input string) string {
	switch strings.ToLower(input) {
	case "max_turns":
		return "--max-turns"
	case "model", "anthropic_model":
		return "--model"
	case "fallback_model":
		return "--fallback-model"
	case "allowed_tools":
		return "--allowedTools"
	case "disallowed_tools":
		return "--disallowedTools"
	case "custom_instructions":
		return "--append-system-prompt"
	case "mcp_config":
		return "--mcp-config"
	}
	return ""
}

// SignsInWithOIDC reports whether a step of the job trades the job's identity
// token for the credentials of a cloud, a vault or Anthropic.
func (j Job) SignsInWithOIDC() bool {
	return slices.ContainsFunc(j.Steps, Step.SignsInWithOIDC)
}

// SignsInWithOIDC is [Job.SignsInWithOIDC] for one step.
func (s Step) SignsInWithOIDC() bool {
	return s.With.Has("role-to-assume") && !s.With.Has("aws-access-key-id") ||
		s.With.Has("workload_identity_provider") ||
		s.With.Has("anthropic_federation_rule_id") ||
		s.With.Has("client-id") && s.With.Has("tenant-id") ||
		s.With.Get("method").Text == "jwt"
}

var hostedRunner = regexp.MustCompile(`(?i)^\[?['"]?(ubuntu|windows|macos)-[\w.-]+['"]?\]?$`)

// MayBeSelfHosted reports whether the job names a runner that is not one of GitHub's standard ones.
func (j Job) MayBeSelfHosted() bool {
	return j.RunsOn.Text != "" && !hostedRunner.MatchString(j.RunsOn.Text)
}
