//go:build integration

package action_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestIntegrationWithNoBinaryOnlyAStatedLimitRefuses(t *testing.T) {
	const budget = "limits:\r\n  daily_budget_usd: 10\r\n"
	for name, c := range map[string]struct {
		settings, observe string
		down, refused     bool
		forbidden         bool
	}{
		"no config":           {},
		"no limit":            {settings: "profile: classic # daily_budget_usd: 10"},
		"limits turned off":   {settings: "limits: {daily_budget_usd: 0, runs_per_repo: 0}"},
		"a budget":            {settings: budget, refused: true},
		"cents, in JSON":      {settings: `{"limits": {"max_budget_usd": "0.50"}}`, refused: true},
		"a skip":              {settings: "rules: [{skip: true}]", refused: true},
		"a parent":            {settings: "_extends: shared", refused: true},
		"a dry run":           {settings: budget + "dry_run: true"},
		"observing":           {settings: budget, observe: "true"},
		"down, in a checkout": {settings: budget, down: true, refused: true},
		"down, with none":     {down: true},
		"forbidden":           {settings: budget, forbidden: true, refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			w, dir := newWorld(t, c.settings), t.TempDir()
			if c.down {
				w.gh.Fail(githubtest.Fault{})
				w.write(filepath.Join(dir, config.Path), c.settings)
			}
			if c.forbidden {
				w.gh.Fail(githubtest.Fault{Status: http.StatusForbidden})
			}
			output := filepath.Join(dir, "output")
			w.write(output, "")
			cmd := exec.Command("bash", "limits.sh")
			cmd.Env = []string{
				"PATH=" + os.Getenv("PATH"), "RUNNER_TEMP=" + dir, "GITHUB_WORKSPACE=" + dir, "GITHUB_OUTPUT=" + output,
				"GITHUB_API_URL=" + w.gh.URL, "GITHUB_REPOSITORY=acme/app", "SCOPEFIT_OBSERVE=" + c.observe,
				"SCOPEFIT_TOKEN=" + w.gh.ActionsToken("contents:read"),
			}
			log, err := cmd.CombinedOutput()
			if refused := strings.Contains(w.read(output), "should_run=false"); err != nil || refused != c.refused {
				t.Errorf("refused: %t, want %t (%v)\n%s", refused, c.refused, err, log)
			}
		})
	}
}
