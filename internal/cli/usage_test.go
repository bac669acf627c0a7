package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestUsageOfARepository(t *testing.T) {
	gh := githubtest.New(t, githubtest.Options{})
	repo := gh.Repo("acme/app")
	repo.Configure(githubtest.Settings{Private: true})
	repo.Grant("ada", "read")
	repo.SetFile(".github/scopefit.yml", "turns: {coverage: 0.8}")
	usage := func(token string) (string, error) {
		var out strings.Builder
		env := map[string]string{"SCOPEFIT_GITHUB_API_URL": gh.URL, "GH_TOKEN": token}
		cmd := (&app{stdout: &out, stderr: &out, getenv: func(name string) string { return env[name] }}).rootCommand()
		cmd.SetArgs([]string{"usage", "--repo", "acme/app"})
		err := cmd.ExecuteContext(t.Context())
		return out.String(), err
	}

	if out, err := usage(gh.UserToken("ada")); err != nil || out != "There are no runs to report.\n" {
		t.Errorf("with no ledger: %v\n%s", err, out)
	}
	repo.Commit(ledger.Branch, githubtest.Files{"2020-01.jsonl": `{"time":"2020-01-05","mode":"ask","turns":3,"outcome":"success"}`})
	if out, err := usage(gh.UserToken("ada")); err != nil || !strings.Contains(out, "2020-01-05") || !strings.Contains(out, "the target is 80%") {
		t.Errorf("with a ledger: %v\n%s", err, out)
	}
	if _, err := usage(""); err == nil || !strings.Contains(err.Error(), "GITHUB_TOKEN") {
		t.Errorf("without a token: %v", err)
	}
}

func TestUsageComparesWhatWasMerged(t *testing.T) {
	gh := githubtest.New(t, githubtest.Options{})
	repo := gh.Repo("acme/app")
	var lines strings.Builder
	for i := range 30 {
		arm, model, branch := []string{"usual", "tried"}[i%2], []string{"opus", "sonnet"}[i%2], fmt.Sprint("work-", i)
		number := repo.OpenPull(githubtest.NewPull{Author: "bob", Head: branch, Files: githubtest.Files{"a": branch}}).Number
		if arm == "usual" {
			repo.Merge(number)
		} else {
			repo.CloseIssue(number, "bob")
		}
		fmt.Fprintf(&lines, `{"repository":"acme/app","mode":"implement","turns":9,"outcome":"success","cost_usd":%d,"arm":%q,"model":%q,"branch":%q}`+"\n", 1+i%3, arm, model, branch)
	}
	repo.Commit(ledger.Branch, githubtest.Files{"imported.jsonl": lines.String()})

	var out strings.Builder
	cmd := (&app{stdout: &out, stderr: &out, getenv: func(name string) string { return map[string]string{"GITHUB_API_URL": gh.URL}[name] }}).rootCommand()
	cmd.SetArgs([]string{"usage", "--repo", "acme/app", "--markdown"})
	if err := cmd.ExecuteContext(t.Context()); err != nil || !strings.Contains(out.String(), "| Merged |") || !strings.Contains(out.String(), "opus is better: it gets more of the work done") {
		t.Errorf("%v\n%s", err, &out)
	}
}
