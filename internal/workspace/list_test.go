package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/workspace"
)

// ignoringCheckout writes a directory with .gitignore files, and returns what git lists in it.
func ignoringCheckout(t *testing.T) (dir string, listed []string) {
	t.Helper()
	dir = t.TempDir()
	files := map[string]string{
		".gitignore":     "\ufeff# a.go\r\n*.log\r\n!keep.log\r\n/top.go\r\ncache/\r\n!cache/back.go\r\ndocs/**\r\n!docs/index.md\r\n{a,b}.go \r\n**/deep/*.tmp\r\n",
		"src/.gitignore": "local.*\n!src.log\n",
	}
	listed = strings.Fields(".gitignore a.go docs/index.md keep.log local.go src/.gitignore src/cache src/src.log src/top.go src/é.go")
	ignored := strings.Fields("a.log top.go cache/back.go docs/a.md {a,b}.go src/local.go src/a.log src/x/deep/a.tmp")
	for _, name := range append(ignored, listed...) {
		name, content := filepath.Join(dir, name), files[name]
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	// Where links cannot be made, there are none to leave out.
	_ = os.Symlink(filepath.Join(dir, "a.log"), filepath.Join(dir, "link.go"))
	_ = os.Symlink(dir, filepath.Join(dir, "loop"))
	return dir, listed
}

func checkListing(t *testing.T, dir string, want []string) {
	t.Helper()
	tree, err := workspace.List(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, tree.Paths); diff != "" {
		t.Errorf("listing (-want +got):\n%s", diff)
	}
}

func TestListWithoutGit(t *testing.T) {
	t.Setenv("PATH", "")
	dir, listed := ignoringCheckout(t)
	checkListing(t, dir, listed)

	if err := os.Mkdir(filepath.Join(dir, ".git"), 0o755); err != nil {
		t.Fatal(err)
	}
	checkListing(t, filepath.Join(dir, "src"), strings.Fields(".gitignore cache src.log top.go é.go"))
}
