package acttest

import (
	"archive/tar"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// A remote serves a repository of the fake GitHub with real git, and keeps the two alike.
type remote struct {
	t    testing.TB
	gh   *githubtest.Server
	repo *githubtest.Repo
	dir  string // a bare repository

	mu   sync.Mutex
	tips map[string]string // as the fake last heard of them
}

func newRemote(t testing.TB, gh *githubtest.Server, repo *githubtest.Repo) *remote {
	r := &remote{t: t, gh: gh, repo: repo, dir: t.TempDir()}
	git(t, r.dir, "init", "--bare", "--initial-branch="+githubtest.DefaultBranch)
	git(t, r.dir, "config", "http.receivepack", "true")
	// Like GitHub, it takes from a workflow's token no change to a workflow, and no
	// new branch whose workflows differ from the default branch's.
	writeFile(t, filepath.Join(r.dir, "hooks", "update"), `#!/bin/sh
exists() { git cat-file -e "$1" 2>/dev/null; }
if [ -z "$GATEWAY_INTERFACE" ] || ! exists "$3" || git diff --quiet HEAD "$3" -- .github/workflows; then exit 0; fi
exists "$2" && [ -z "$(git rev-list "$3" --not --all -- .github/workflows)" ] ||
  { echo "refusing to allow a GitHub App to create or update workflow"; exit 1; }
`)
	return r
}

func (r *remote) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	_, token, _ := req.BasicAuth()
	pushing := strings.Contains(req.URL.String(), "git-receive-pack")
	switch {
	case len(req.Header.Values("Authorization")) > 1:
		http.Error(w, `Duplicate header: "Authorization"`, http.StatusBadRequest)
		return
	case pushing && !r.gh.MayPush(token):
		http.Error(w, "Write access to repository not granted.", http.StatusForbidden)
		return
	}
	program, _ := exec.LookPath("git") // newRemote has run it
	req.URL.Path = "/" + req.PathValue("rest")
	backend := cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + r.dir}}
	// The reply is not complete until this returns, so the pusher's next call to the API finds the branch.
	backend.ServeHTTP(w, req)
	if pushing && req.Method == http.MethodPost {
		r.tellFake()
	}
}

// follow commits what the test has changed in the fake: the default branch, and the heads of open pull requests.
func (r *remote) follow() {
	branches := []string{githubtest.DefaultBranch}
	for _, issue := range r.repo.Issues() {
		if issue.Pull != nil && !issue.Pull.Fork && !issue.Closed {
			branches = append(branches, issue.Pull.Head)
		}
	}
	for _, branch := range branches {
		tips, files := r.branches(), r.repo.Files(branch)
		if tips[branch] != "" && maps.Equal(files, r.files(tips[branch])) {
			continue
		}
		var stream strings.Builder
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter Test <test@example.com> 1700000000 +0000\ndata 5\nTest\n", branch)
		for _, parent := range []string{tips[branch], tips[githubtest.DefaultBranch]} {
			if parent != "" {
				fmt.Fprintf(&stream, "from %s\ndeleteall\n", parent)
				break
			}
		}
		for path, content := range files {
			fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", path, len(content), content)
		}
		load := gitCommand(r.dir, "fast-import", "--quiet")
		load.Stdin = strings.NewReader(stream.String())
		output(r.t, load)
	}
	r.tellFake()
}

func (r *remote) tellFake() {
	r.mu.Lock()
	defer r.mu.Unlock()
	tips := r.branches()
	for _, branch := range slices.Sorted(maps.Keys(tips)) {
		if tips[branch] != r.tips[branch] {
			r.repo.Mirror(branch, tips[branch], r.files(tips[branch]))
		}
	}
	for branch := range r.tips {
		if tips[branch] == "" {
			r.repo.Mirror(branch, "", nil)
		}
	}
	r.tips = tips
}

func (r *remote) branches() map[string]string {
	tips := map[string]string{}
	for line := range strings.Lines(git(r.t, r.dir, "for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads")) {
		branch, tip, _ := strings.Cut(strings.TrimSpace(line), " ")
		tips[branch] = tip
	}
	return tips
}

func (r *remote) files(commit string) githubtest.Files {
	files := githubtest.Files{}
	archive := tar.NewReader(strings.NewReader(git(r.t, r.dir, "archive", commit)))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		if header.Typeflag == tar.TypeReg {
			content, _ := io.ReadAll(archive) // from memory
			files[header.Name] = string(content)
		}
	}
	return files
}

func gitCommand(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"-c", "user.name=claude", "-c", "user.email=claude@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

func git(t testing.TB, dir string, args ...string) string { return output(t, gitCommand(dir, args...)) }

// output does not stop the test, since handlers call it too.
func output(t testing.TB, cmd *exec.Cmd) string {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Errorf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

func writeFile(t testing.TB, path, content string) {
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(path, []byte(content), 0o777) // some are scripts
	}
	if err != nil {
		t.Error(err)
	}
}

func readFile(t testing.TB, path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
	}
	return string(content)
}
