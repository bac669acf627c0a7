package agent_test

import (
	"regexp"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
)

func TestPublicModel(t *testing.T) {
	const bedrock = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
	const account = "arn:aws:bedrock:us-east-1:123456789012:"
	for _, public := range []string{
		"", "opus", "claude-opus-5", "claude-3-5-haiku-latest", "claude-3-5-sonnet-v2@20241022", "anthropic/claude-sonnet-4.5", bedrock,
	} {
		if got := agent.PublicModel(public); got != public {
			t.Errorf("%q became %q", public, got)
		}
	}
	if got := agent.PublicModel(account + "inference-profile/" + bedrock + "[1m]"); got != bedrock {
		t.Errorf("an address became %q", got)
	}
	seen := map[string]bool{}
	for _, secret := range []string{account + "application-inference-profile/a1b2", "acme-prod", "claude-acme", "claude-acme-123456789012"} {
		got := agent.PublicModel(secret)
		if !regexp.MustCompile(`^private-\w{6}$`).MatchString(got) || seen[got] || agent.PublicModel(got) != got {
			t.Errorf("%q became %q", secret, got)
		}
		seen[got] = true
	}
}
