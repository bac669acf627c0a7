//go:build unix

package cli

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/scopefit/scopefit/internal/workspace"
)

// demoProcess prepares a demo among settings that would break or change it if it read them.
// At the end of the test, its temporary folder must be empty.
func demoProcess(t *testing.T) *exec.Cmd {
	const nobody = "http://127.0.0.1:1"
	temp := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "scopefit", "demo")
	cmd.Dir = t.TempDir()
	cmd.Env = []string{
		"TMPDIR=" + temp, "HOME=" + temp, "SCOPEFIT_DB=postgres://127.0.0.1:1/none", "SCOPEFIT_ADMIN_TOKEN=secret",
		"SCOPEFIT_GITHUB_API_URL=" + nobody, "SCOPEFIT_GITHUB_TOKEN=not a token",
		"SCOPEFIT_SIZE_MODEL=none", "ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL=" + nobody,
	}
	if err := workspace.Create(cmd.Dir+"/.github/scopefit.yml", "not: [a config"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
			t.Errorf("the demo left %v: %v", left, err)
		}
	})
	return cmd
}

func TestDemoEndsByItselfOffATerminal(t *testing.T) {
	out, err := demoProcess(t).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "Scope check: RED") || strings.Contains(string(out), "dashboard") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestDemoKeepsTheDashboardOpenOnATerminal(t *testing.T) {
	cmd := demoProcess(t)
	screen, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	loopback := regexp.MustCompile(`http://127\.0\.0\.1:\d+/`)
	var address string
	for lines := bufio.NewScanner(screen); address == "" && lines.Scan(); {
		address = loopback.FindString(lines.Text())
	}
	resp, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		t.Errorf("the dashboard answered %s", resp.Status)
	}

	const ctrlC = "\x03"
	if _, err := io.WriteString(screen, ctrlC); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
}
