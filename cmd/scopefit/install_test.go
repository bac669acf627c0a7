//go:build integration

package main

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
	"github.com/scopefit/scopefit/internal/test/testbin"
	"github.com/scopefit/scopefit/internal/workspace"
)

// TestIntegrationInstallFromArchive makes a release with the project's
// goreleaser config, narrowed to this platform, and follows docs/guides/install.md.
func TestIntegrationInstallFromArchive(t *testing.T) {
	source := clone(t)
	release, err := os.ReadFile(filepath.Join(testbin.Root(t), ".goreleaser.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	narrowed := regexp.MustCompile(`goos: .*`).ReplaceAllString(string(release), "goos: ["+runtime.GOOS+"]")
	narrowed = regexp.MustCompile(`goarch: .*`).ReplaceAllString(narrowed, "goarch: ["+runtime.GOARCH+"]")
	config := filepath.Join(t.TempDir(), "goreleaser.yaml")
	writeFile(t, config, narrowed)
	releasing := offline("GITHUB_REPOSITORY=acme/scopefit", "GORELEASER_CURRENT_TAG=v1.2.3")
	run(t, source, releasing, "goreleaser", "release", "--snapshot", "--config", config)

	dist, bin := filepath.Join(source, "dist"), t.TempDir()
	run(t, dist, nil, "sha256sum", "--check", "checksums.txt")
	run(t, bin, nil, "tar", "-xzf", filepath.Join(dist, "scopefit_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz"), "scopefit")
	remove(t, source)

	binary := filepath.Join(bin, "scopefit")
	expect(t, run(t, bin, nil, binary, "--version"), "v1.2.3")
	expect(t, run(t, bin, nil, binary, "init", "--dry-run"), "acme/scopefit@v1.2.3")
	useInstalled(t, binary)
}

func TestIntegrationInstallFromClone(t *testing.T) {
	source, bin := clone(t), t.TempDir()
	run(t, source, offline("GOBIN="+bin, "CGO_ENABLED=0"), "go", "install", "-trimpath", "./cmd/scopefit")
	remove(t, source)
	useInstalled(t, filepath.Join(bin, "scopefit"))
}

const ownReview = `on: pull_request
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: anthropics/claude-code-action@v1
        with:
          prompt: Review this pull request.
`

// useInstalled runs the main commands with no source, home or PATH to lean on.
func useInstalled(t *testing.T, binary string) {
	dir := t.TempDir()
	bare := []string{"HOME=" + t.TempDir()}
	scopefit := func(args ...string) string { return run(t, dir, bare, binary, args...) }

	demo := scopefit("demo")
	for _, job := range []string{"with max_turns", `Added the label "oversized"`, "Opened the sub-issue", "Scope check: RED"} {
		expect(t, demo, job)
	}
	expect(t, scopefit("size", "--json", "--title", "Fix the crash on save"), `"max_turns"`)
	writeFile(t, filepath.Join(dir, "specs", "export.md"), "# Export\n\nAdd a command that writes the orders as CSV.\n")
	expect(t, scopefit("check", "--json", "."), `"GREEN"`)
	scopefit("init", "--claude", "--action", "acme/scopefit@v1")
	expect(t, scopefit("doctor"), "no problems")

	log := logtest.Job("review", time.Now()).Agent("pull_request", logtest.Step{Prompt: "Review.", Turns: 12, Cost: 1.25})
	writeFile(t, filepath.Join(dir, "logs", "review.yml", "job.txt"), log.String())
	expect(t, scopefit("audit", "--logs", "logs", "--html", "audit.html"), "1 run cost $1.25")
	writeFile(t, filepath.Join(dir, ".github", "workflows", "review.yml"), ownReview)
	expect(t, scopefit("adopt", "--action", "acme/scopefit@v1", ".github/workflows/review.yml"), "job review: adopted")
	expect(t, scopefit("adopt", "--remove"), "job review: removed")

	gh := githubtest.New(t, githubtest.Options{})
	server, err := servertest.Start(dir, servertest.Env(gh, "scopefit.db"), binary, "serve")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Kill)
	askAndAwaitRun(t, gh, server)
	expect(t, fetch(t, server.AdminURL+"/"), "acme/app#1")
	expect(t, fetch(t, server.AdminURL+"/assets/style.css"), "@media")
	expect(t, fetch(t, server.AdminURL+"/assets/chart.css"), "color-scheme")
}

func fetch(t *testing.T, url string) string {
	t.Helper()
	resp, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

// askAndAwaitRun sends a signed request and waits for its dispatch.
func askAndAwaitRun(t *testing.T, gh *githubtest.Server, server *servertest.Process) {
	t.Helper()
	repo := gh.Repo("acme/app")
	repo.Grant("alice", "write")
	repo.SetWorkflow("scopefit-claude.yml", githubtest.DispatchWorkflow)
	hook := repo.OpenIssue("alice", "Crash on save", "@claude fix the crash")
	resp, err := http.DefaultClient.Do(hook.Request(t.Context(), server.URL+"/webhook", servertest.Secret))
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	if resp.StatusCode/100 != 2 || !servertest.Await(func() bool { return len(repo.Runs()) == 1 }) {
		t.Fatalf("the webhook got %s and started %d runs:\n%s", resp.Status, len(repo.Runs()), server.Log())
	}
}

// clone gives the last commit, so it also shows that nothing needed is untracked.
func clone(t *testing.T) string {
	dir := t.TempDir()
	run(t, dir, nil, "git", "clone", "--quiet", "file://"+testbin.Root(t), ".")
	return dir
}

// offline is the environment of a build that has only the module cache.
func offline(settings ...string) []string {
	return append(append(os.Environ(), "GOPROXY=off"), settings...)
}

// run returns a command's standard output. A nil env is the test's own.
func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

func expect(t *testing.T, output, want string) {
	t.Helper()
	if !strings.Contains(output, want) {
		t.Errorf("want %s in:\n%s", want, output)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := workspace.Create(path, content); err != nil {
		t.Fatal(err)
	}
}

func remove(t *testing.T, dir string) {
	t.Helper()
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
}
