package cli

import (
	"cmp"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestDoctorNamesTheSharedLimitsThatAreLost(t *testing.T) {
	const shared = "limits: {daily_budget_usd: 50, max_budget_usd: 5}\nrules:\n  - runs_per_day: 20\n  - model: haiku\n"
	gh := githubtest.New(t, githubtest.Options{})
	gh.Repo("acme/.github").SetFile(config.Path, shared)
	for name, c := range map[string]struct {
		own, repo string
		noToken   bool
		loses     string
	}{
		"a stricter limit is not lost": {
			own:   "limits: {max_budget_usd: 2}",
			loses: "limits.daily_budget_usd: 50 and the rule at acme/.github/.github/scopefit.yml:3 [shared-config]",
		},
		"a copy":           {own: "\n" + shared},
		"it extends":       {own: "extends: acme/.github\nlimits: {daily_budget_usd: 90}"},
		"no own config":    {},
		"no shared config": {own: "profile: classic", repo: "other/app"},
		"no token":         {own: "profile: classic", noToken: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if c.own != "" {
				if err := os.CopyFS(dir, fstest.MapFS{config.Path: {Data: []byte(c.own)}}); err != nil {
					t.Fatal(err)
				}
			}
			env := map[string]string{"SCOPEFIT_GITHUB_API_URL": gh.URL}
			if !c.noToken {
				env["GH_TOKEN"] = gh.ActionsToken("read-all")
			}
			var out strings.Builder
			root := (&app{stdout: &out, stderr: &out, getenv: func(name string) string { return env[name] }}).rootCommand()
			root.SetArgs([]string{"doctor", dir, "--repo", cmp.Or(c.repo, "acme/app")})
			if err := root.Execute(); err != nil {
				t.Fatal(err, out.String())
			}
			_, loses, _ := strings.Cut(out.String(), "so it loses ")
			if loses, _, _ = strings.Cut(loses, "\n"); loses != c.loses || strings.Contains(out.String(), "not compared") {
				t.Errorf("want it to lose %q:\n%s", c.loses, out.String())
			}
		})
	}
}
