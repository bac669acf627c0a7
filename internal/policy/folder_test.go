package policy_test

import (
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
)

func TestAFolderInPathsStandsForAllThatIsInIt(t *testing.T) {
	cfg := config.Default()
	cfg.Rules = []config.Rule{{When: config.When{Paths: []string{"docs/"}}, Skip: new(true)}}
	for file, skipped := range map[string]bool{"docs/a.md": true, "docs/a/b.md": true, "docs.go": false, "src/docs/a.md": false} {
		work := bugFix()
		work.Changed = []string{file}
		if got := policy.Decide(work, agent.Limits{}, cfg).Skip; got.IsZero() == skipped {
			t.Errorf("%s: %q", file, got.Cause)
		}
	}
}
