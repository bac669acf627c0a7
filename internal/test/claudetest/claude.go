package claudetest

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/testbin"
)

// Claude is Claude Code with a scratch repository and a home of its own, which
// keeps its sessions from one run to the next.
type Claude struct {
	// Dir is the repository.
	Dir string
	// Env is all of the environment. It has scopefit on its PATH.
	Env []string

	tb     testing.TB
	binary string
}

// New fails the test unless SCOPEFIT_TEST_CLAUDE names Claude Code, and the
// test can reach nothing but loopback.
func New(tb testing.TB, api *API) *Claude {
	tb.Helper()
	binary := os.Getenv("SCOPEFIT_TEST_CLAUDE")
	if binary == "" {
		tb.Fatal("SCOPEFIT_TEST_CLAUDE is not set; run 'source .ci/tools'")
	}
	interfaces, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		tb.Fatal("this test must have no network; run it through .ci/isolated")
	}
	c := &Claude{Dir: tb.TempDir(), tb: tb, binary: binary, Env: []string{
		"PATH=" + filepath.Dir(testbin.Scopefit(tb)) + ":/usr/bin:/bin", "SHELL=/bin/bash", "HOME=" + tb.TempDir(),
		"ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL=" + api.URL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0",
	}}
	if out, err := c.command("git", "init", "--quiet").CombinedOutput(); err != nil {
		tb.Fatalf("git init: %v\n%s", err, out)
	}
	return c
}

// Run gives Claude Code a prompt, and returns the path of a file that holds its
// stream. A run that fails, as one does at its cap, has a stream too.
func (c *Claude) Run(prompt string, flags ...string) string {
	c.tb.Helper()
	var stderr strings.Builder
	cmd := c.command(c.binary, append([]string{"-p", prompt, "--model", Model, "--output-format", "stream-json", "--verbose"}, flags...)...)
	cmd.Stderr = &stderr
	stream, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || len(stream) == 0 {
		c.tb.Fatalf("Claude Code: %v\n%s", err, &stderr)
	}
	path := filepath.Join(c.tb.TempDir(), "run.jsonl")
	if err := os.WriteFile(path, stream, 0o600); err != nil {
		c.tb.Fatal(err)
	}
	return path
}

// Scopefit runs scopefit in the repository and returns what it printed. It
// fails the test on an error or a warning.
func (c *Claude) Scopefit(args ...string) []byte {
	c.tb.Helper()
	var stderr strings.Builder
	cmd := c.command(testbin.Scopefit(c.tb), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		c.tb.Fatalf("scopefit %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return out
}

func (c *Claude) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.tb.Context(), name, args...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	return cmd
}
