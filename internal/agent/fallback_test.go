package agent_test

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
)

func TestAModelIsNotItsOwnFallback(t *testing.T) {
	for written, want := range map[string]string{
		"--fallback-model sonnet --verbose":   "--verbose",
		`--verbose --fallback-model="sonnet"`: "--verbose",
		"--fallback-model haiku":              "--fallback-model haiku",
	} {
		args, err := agent.ParseArgs(written)
		if got := strings.TrimSpace(args.WithoutFallbackTo("sonnet").String()); err != nil || got != want {
			t.Errorf("%s: got %q (%v), want %q", written, got, err, want)
		}
	}
}
