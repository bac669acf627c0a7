package acttest

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// guardPull does what claude-code-action does, in either mode, on an event of a pull request.
func (r *Runner) guardPull(c *Call) {
	e := r.event(*c)
	if !e.Issue.IsPull {
		return
	}
	Swap(r.t, c.Dir(), ".claude", ".mcp.json", ".husky", "CLAUDE.md", "AGENTS.md")
	diff, _ := gitCommand(c.Dir(), "diff", "--name-only", "origin/"+githubtest.DefaultBranch+"...HEAD").CombinedOutput()
	c.Diff, c.ReadsCI = string(diff), c.tagMode() && r.grants(*c, "actions:read")
	c.TestsDenied = e.Issue.Author.IsBot() && c.Inputs["restrict_untrusted_prs"] != "false"
}

func (r *Runner) grants(c Call, permission string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Contains(r.granted[c.Job], permission)
}

// Swap puts the default branch's version of paths into the working tree, and a
// copy of what was there into .claude-pr, as claude-code-action does.
func Swap(t testing.TB, dir string, paths ...string) {
	copies := filepath.Join(dir, ".claude-pr")
	err := errors.Join(os.RemoveAll(copies), os.Mkdir(copies, 0o777))
	for _, path := range paths {
		if _, absent := os.Stat(filepath.Join(dir, path)); !errors.Is(absent, fs.ErrNotExist) {
			output(t, exec.Command("cp", "-RL", filepath.Join(dir, path), copies))
		}
	}
	exclude := filepath.Join(dir, ".git/info/exclude")
	writeFile(t, exclude, readFile(t, exclude)+"\n/.claude-pr/\n")
	fetch(t, dir, githubtest.DefaultBranch, 1)
	for _, path := range paths {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, path)))
		_ = gitCommand(dir, "checkout", "origin/"+githubtest.DefaultBranch, "--", path).Run() // what the base lacks stays deleted
	}
	git(t, dir, append([]string{"reset", "--quiet", "--"}, paths...)...)
	if err != nil {
		t.Error(err)
	}
}

// fetch limits the depth only of a clone that is shallow already.
func fetch(t testing.TB, dir, branch string, depth int) {
	args := []string{"fetch", "origin", branch}
	if strings.HasPrefix(git(t, dir, "rev-parse", "--is-shallow-repository"), "true") {
		args = append(args, "--depth="+strconv.Itoa(depth))
	}
	git(t, dir, args...)
}
