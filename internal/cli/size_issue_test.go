package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestSizeIssueURL(t *testing.T) {
	gh := githubtest.New(t, githubtest.Options{})
	repo := gh.Repo("acme/app")
	repo.Configure(githubtest.Settings{Private: true})
	repo.Grant("ada", "write")
	repo.SetFile(".github/scopefit.yml", "turns: {max: 77}")
	number := repo.OpenIssue("ada", "Port the entire codebase to Rust", "All of it.").Number
	for range 6 {
		repo.Comment(number, "ada", "+1")
	}
	size := func(url, token string, flags ...string) (string, error) {
		var out strings.Builder
		env := map[string]string{"SCOPEFIT_GITHUB_API_URL": gh.URL, "GH_TOKEN": token}
		a := &app{stdout: &out, stderr: &out, getenv: func(name string) string { return env[name] }}
		cmd := a.rootCommand()
		cmd.SetArgs(append([]string{"size", "--json", url}, flags...))
		err := cmd.ExecuteContext(t.Context())
		return out.String(), err
	}

	url := fmt.Sprintf("%s/acme/app/issues/%d#issuecomment-1", gh.URL, number)
	out, err := size(url, gh.UserToken("ada"))
	if err != nil || !strings.Contains(out, `"oversize": true`) || !strings.Contains(out, `"calculated":77,"hasGitHub":false,"threadLength":6`) {
		t.Errorf("with a token: %v\n%s", err, out)
	}
	files := githubtest.Files{"go.sum": "x\n"}
	for i := range 12 {
		files[fmt.Sprintf("part%d.go", i)] = "package app\n"
	}
	pull := fmt.Sprintf("%s/acme/app/pull/%d", gh.URL, repo.OpenPull(githubtest.NewPull{Author: "ada", Files: files}).Number)
	if out, err := size(pull, gh.UserToken("ada"), "--comment", "@claude review this"); err != nil || !strings.Contains(out, `"max_turns": 70`) {
		t.Errorf("a review of twelve files: %v\n%s", err, out)
	}
	if _, err := size(url, ""); err == nil || !strings.Contains(err.Error(), "GITHUB_TOKEN") {
		t.Errorf("without a token: %v", err)
	}
}
