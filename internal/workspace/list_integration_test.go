//go:build integration

package workspace_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scopefit/scopefit/internal/workspace"
)

func TestIntegrationListWithGit(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir, listed := ignoringCheckout(t)
	git := func(args ...string) {
		t.Helper()
		args = append([]string{"-C", dir, "-c", "user.name=Ada", "-c", "user.email=ada@example.com"}, args...)
		if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	git("init")
	checkListing(t, dir, listed)

	git("add", ".")
	git("add", "--force", "top.go")
	git("commit", "-m", "Start")
	if err := os.Remove(filepath.Join(dir, "a.go")); err != nil {
		t.Fatal(err)
	}
	checkListing(t, dir, append(slices.Delete(listed, 1, 2), "top.go"))
	if got := workspace.Uncommitted(t.Context(), dir); got != 1 {
		t.Errorf("%d uncommitted changes, want 1", got)
	}
}

func TestIntegrationAPipeNamedGitignoreDoesNotHangTheListing(t *testing.T) {
	dir := t.TempDir()
	for _, command := range [][]string{{"git", "init"}, {"mkdir", "sub"}, {"mkfifo", "sub/.gitignore"}, {"touch", "sub/a.go"}} {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", command, err, out)
		}
	}
	if tree, err := workspace.List(t.Context(), dir); err != nil || !slices.Equal(tree.Paths, []string{"sub/a.go"}) {
		t.Errorf("listed %q, %v", tree.Paths, err)
	}
}
