package doctor_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/setup/doctor"
)

// To add one permission where none is stated would take the others away.
func TestAJobWithNoPermissionsIsToldToStateThemAll(t *testing.T) {
	setup := doctor.Setup{Repo: fstest.MapFS{".github/workflows/review.yml": {Data: []byte(`on: pull_request
jobs:
  review:
    steps:
      - {id: cap, uses: acme/scopefit@v1, with: {command: cap}}
      - uses: anthropics/claude-code-action@v1
        if: steps.cap.outputs.should_run != 'false'
        with:
          claude_args: ${{ steps.cap.outputs.claude_args }}
`)}}}
	setup.Config, setup.ConfigError = config.Parse(config.Path, []byte("limits: {daily_budget_usd: 20}"))
	var remedies []string
	for _, f := range doctor.Examine(setup).Findings {
		if strings.Contains(f.Cause, "may not list runs") {
			remedies = append(remedies, f.Remedy)
		}
	}
	if len(remedies) != 1 || !strings.HasPrefix(remedies[0], "state all that it uses") {
		t.Errorf("got %q", remedies)
	}
}
