package workflow

import (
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

const commitLength = 40

// Legacy reports whether a claude-code-action step is from before v1, which
// moved most inputs into claude_args. A commit is known by the comment beside it.
func (s Step) Legacy() bool {
	_, ref := s.Action()
	if uses := field(s.node, "uses"); len(ref) == commitLength && uses != nil {
		ref = strings.Trim(uses.LineComment, "# ")
	}
	return ref == "beta" || ref == "v0" || strings.HasPrefix(ref, "v0.")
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
	return slices.ContainsFunc(j.Steps, func(s Step) bool {
		return s.With.Has("role-to-assume") && !s.With.Has("aws-access-key-id") ||
			s.With.Has("workload_identity_provider") ||
			s.With.Has("anthropic_federation_rule_id") ||
			s.With.Has("client-id") && s.With.Has("tenant-id") ||
			s.With.Get("method").Text == "jwt"
	})
}
