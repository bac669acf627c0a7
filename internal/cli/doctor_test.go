package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestDoctorChecksTheApp(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*githubtest.Server, *githubtest.Repo)
		repo    string
		slug    string // in allowed_bots, if not the App's
		queue   bool   // a workflow runs in a merge queue
		status  int
		want    []string
	}{
		"in order":      {want: []string{"1 workflow and the App: no problems"}},
		"another slug":  {slug: "other", status: exitFindings, want: []string{"allowed_bots lacks"}},
		"not installed": {repo: "nobody/app", status: exitFindings, want: []string{"not installed on nobody/app"}},
		"suspended": {
			arrange: func(_ *githubtest.Server, repo *githubtest.Repo) { repo.ChangeInstallation("suspend") },
			status:  exitFindings, want: []string{"is suspended"},
		},
		"too few grants": {
			arrange: func(gh *githubtest.Server, _ *githubtest.Repo) {
				grants := github.NeededGrants()
				grants.Permissions["actions"] = "read"
				grants.Events = slices.DeleteFunc(grants.Events, func(event string) bool { return event == "workflow_run" })
				gh.SetGrants(grants)
			},
			status: exitFindings, want: []string{"the App lacks actions: write", "not subscribed to workflow_run"},
		},
		"a merge queue": {queue: true, want: []string{"the App lacks merge_queues: read and merge_group"}},
		"credentials refused": {
			arrange: func(gh *githubtest.Server, _ *githubtest.Repo) { gh.Fail(githubtest.Fault{Status: 401}) },
			status:  exitOutside, want: []string{"Checked the config and 1 workflow"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			gh := githubtest.New(t, githubtest.Options{})
			if repo := gh.Repo("acme/app"); c.arrange != nil {
				c.arrange(gh, repo)
			}
			env := map[string]string{
				"SCOPEFIT_GITHUB_API_URL": gh.URL,
				"SCOPEFIT_APP_ID":         strconv.Itoa(githubtest.AppID),
				"SCOPEFIT_PRIVATE_KEY":    string(githubtest.PrivateKey()),
			}
			var out strings.Builder
			run := func(args ...string) error {
				root := (&app{stdout: &out, stderr: &out, getenv: func(name string) string { return env[name] }}).rootCommand()
				root.SetArgs(args)
				return root.Execute()
			}
			dir := t.TempDir()
			if err := run("init", dir, "--dispatch", "--action", "acme/scopefit@v1", "--app", cmp.Or(c.slug, githubtest.AppLogin)); err != nil {
				t.Fatal(err)
			}
			if c.queue {
				ci := "on: merge_group\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make\n"
				if err := os.WriteFile(filepath.Join(dir, ".github", "workflows", "ci.yml"), []byte(ci), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			status := exitOK
			if err := run("doctor", dir, "--repo", cmp.Or(c.repo, "acme/app")); err != nil {
				status = exitStatus(err)
				fmt.Fprintln(&out, err)
			}
			for _, want := range c.want {
				if status != c.status || !strings.Contains(out.String(), want) {
					t.Errorf("want exit status %d and %q; got %d:\n%s", c.status, want, status, &out)
				}
			}
		})
	}
}
