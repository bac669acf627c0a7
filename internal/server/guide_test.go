//go:build unix

package server_test

import (
	"bufio"
	"html"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

// guideLine returns the first line of the guide that starts with a command.
func (s *scene) guideLine(start string) string {
	s.Helper()
	for line := range strings.Lines(readPage(s.T, guidePage)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, start) {
			return line
		}
	}
	s.Fatalf("the guide has no line that starts %q", start)
	return ""
}

func (s *scene) shell(dir, line string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = dir, s.env
	return cmd
}

// register runs create-app, and plays the browser that confirms the App.
func (s *scene) register(dir string) {
	cmd := s.shell(dir, "exec "+s.guideLine("scopefit create-app"))
	progress, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		s.Fatalf("create-app did not start: %v", err)
	}
	var address string
	for lines := bufio.NewScanner(progress); !strings.HasPrefix(address, "http://127.0.0.1:") && lines.Scan(); {
		address = strings.TrimSpace(lines.Text())
	}
	_, page := s.send(s.get(address))
	form := regexp.MustCompile(`(?s)action="(.*?)".*name="manifest" value="(.*?)"`).FindStringSubmatch(page)
	if form == nil {
		s.Fatalf("no form in:\n%s", page)
	}
	resp, err := http.PostForm(html.UnescapeString(form[1]), url.Values{"manifest": {html.UnescapeString(form[2])}})
	if err != nil {
		s.Fatal(err)
	}
	resp.Body.Close()
	if err := cmd.Wait(); err != nil {
		s.Fatalf("create-app: %v", err)
	}
}

func TestTheGuideForAnApp(t *testing.T) {
	s := newScene(t)
	s.env = []string{
		"PATH=" + filepath.Dir(testbin.Scopefit(t)) + ":" + os.Getenv("PATH"),
		"SCOPEFIT_GITHUB_API_URL=" + s.gh.URL, "SCOPEFIT_ADDR=127.0.0.1:0", "SCOPEFIT_ADMIN_ADDR=127.0.0.1:0",
	}
	home, checkout := t.TempDir(), t.TempDir()
	s.register(home)

	var err error
	serve := strings.Replace(s.guideLine("set -a"), "scopefit serve", "exec scopefit serve", 1)
	if s.server, err = servertest.Start(home, s.env, "sh", "-c", serve); err != nil {
		t.Fatal(err)
	}
	defer s.server.Kill()
	s.gh.SetWebhook(s.server.URL+"/webhook", githubtest.ManifestSecret)

	setUp := strings.Replace(s.guideLine("scopefit init"), "SLUG", "scopefit-acme", 1) + " && " + s.guideLine("scopefit doctor")
	if out, err := s.shell(checkout, "mkdir .git && "+setUp).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, name := range []string{".github/scopefit.yml", ".github/workflows/scopefit-claude.yml"} {
		written, err := os.ReadFile(filepath.Join(checkout, name))
		if err != nil {
			t.Fatal(err)
		}
		s.repo.SetFile(name, string(written))
	}

	opened := s.repo.OpenIssue("stranger", "Crash on save", "It crashes.")
	s.gh.Deliver(opened)
	s.gh.Deliver(s.repo.Comment(opened.Number, "alice", "@claude fix this"))
	s.settle()
	s.wantAnswered(s.repo, opened.Number)
	if asked := s.repo.Issue(opened.Number).Comments[0]; !slices.Equal(asked.Reactions, []string{"eyes"}) {
		t.Errorf("reactions = %v", asked.Reactions)
	}
}

// The command reference lists every flag; the server's pages must name no variable that lacks one.
func TestTheManualNamesOnlyRealSettings(t *testing.T) {
	help, _ := newScene(t).run("serve", "--help")
	for _, setting := range names(`SCOPEFIT_(\w+)`, readPage(t, guidePage)+readPage(t, referencePage)) {
		if flag := "--" + strings.ToLower(strings.ReplaceAll(setting, "_", "-")); !strings.Contains(help, flag+" ") {
			t.Errorf("the manual names SCOPEFIT_%s, but serve has no %s", setting, flag)
		}
	}
}
