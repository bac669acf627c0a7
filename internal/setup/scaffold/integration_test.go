//go:build integration

package scaffold_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/scopefit/scopefit/internal/setup/scaffold/workflows"
	"github.com/scopefit/scopefit/internal/test/claudetest"
	"github.com/scopefit/scopefit/internal/test/testbin"
	"github.com/scopefit/scopefit/internal/workflow"
	"github.com/scopefit/scopefit/internal/workspace"
)

func TestIntegrationWhatInitWritesPassesActionlint(t *testing.T) {
	eachSetUp(t, func(t *testing.T, repo fstest.MapFS) {
		dir := t.TempDir()
		if err := os.CopyFS(dir, repo); err != nil {
			t.Fatal(err)
		}
		files, _ := filepath.Glob(filepath.Join(dir, workflow.Dir, "*"))
		out, err := exec.Command("actionlint", append([]string{"-ignore", workflows.LintMessages}, files...)...).CombinedOutput()
		if err != nil || len(files) == 0 {
			t.Errorf("actionlint on %d files: %v\n%s", len(files), err, out)
		}
	})
}

// Installed either way, the skill reaches the model with its arguments and may run the binary unasked, and the hooks run.
func TestIntegrationSkillAndPluginInClaudeCode(t *testing.T) {
	for _, way := range []string{"init", "plugin"} {
		t.Run(way, func(t *testing.T) {
			api := claudetest.NewAPI(t, claudetest.Bash("scopefit check specs/export.md"), claudetest.Say("It fits."))
			claude := claudetest.New(t, api)
			if err := workspace.Create(filepath.Join(claude.Dir, "specs/export.md"), "# Export\n\nWrite the orders as CSV.\n"); err != nil {
				t.Fatal(err)
			}
			var flags []string
			if way == "init" {
				claude.Scopefit("init", "--claude")
			} else {
				flags = []string{"--plugin-dir", filepath.Join(testbin.Root(t), "internal/setup/scaffold/plugin")}
			}
			claude.Run("/scope-check specs/export.md --stack go", flags...)
			api.Script(claudetest.Say("Gladly."))
			claude.Run("Write a spec for exports.", flags...)

			heard := api.Heard()
			if len(heard) != 3 || !strings.Contains(heard[0], "The user gave: specs/export.md --stack go") ||
				strings.Count(heard[1], "GREEN") <= strings.Count(heard[0], "GREEN") || !strings.Contains(heard[2], "If this becomes a spec") {
				t.Errorf("the model heard:\n%s", strings.Join(heard, "\n----\n"))
			}
		})
	}
}
