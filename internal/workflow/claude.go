package workflow

import (
	"regexp"
	"slices"
	"strings"
)

// TurnsVariable is the environment's form of --max-turns.
const TurnsVariable = "CLAUDE_CODE_MAX_TURNS"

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
