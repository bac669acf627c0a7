//go:build integration

package scaffold_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/scopefit/scopefit/internal/scaffold/workflows"
	"github.com/scopefit/scopefit/internal/workflow"
)

func TestIntegrationWhatInitWritesPassesActionlint(t *testing.T) {
	eachSetUp(t, func(t *testing.T, repo fstest.MapFS) {
		dir := t.TempDir()
		if err := os.CopyFS(dir, repo); err != nil {
			t.Fatal(err)
		}
		files, _ := filepath.Glob(filepath.Join(dir, workflow.Dir, "*"))
		out, err := exec.Command("actionlint", append([]string{"-ignore", workflows.QueueLintMessage}, files...)...).CombinedOutput()
		if err != nil || len(files) == 0 {
			t.Errorf("actionlint on %d files: %v\n%s", len(files), err, out)
		}
	})
}
