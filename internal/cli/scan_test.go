package cli

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestScanThroughGitHub(t *testing.T) {
	scan := func(opts githubtest.Options, args ...string) (string, error) {
		gh := githubtest.New(t, opts)
		repo := gh.Repo("acme/shop")
		repo.SetFile("package.json", "\ufeff"+`{"dependencies": {"react": "19"}}`)
		repo.SetFile(".gitattributes", "src/api.js linguist-generated\n")
		repo.SetFile(".github/scopefit.yml", "scan:\n  small_below: 9\n")
		for _, name := range []string{"src/a.js", "src/api.js", "src/a.test.js", "dist/a.js"} {
			repo.SetFile(name, "x")
		}
		env := map[string]string{"SCOPEFIT_GITHUB_API_URL": gh.URL, "GITHUB_TOKEN": gh.ActionsToken("read-all")}
		var out strings.Builder
		root := (&app{stdout: &out, stderr: &out, getenv: func(name string) string { return env[name] }}).rootCommand()
		root.SetArgs(append([]string{"scan"}, args...))
		err := root.ExecuteContext(t.Context())
		return out.String(), err
	}

	out, err := scan(githubtest.Options{}, "--repo", "https://github.com/acme/shop.git")
	for _, want := range []string{"1 source, 1 test", "React", "1 generated", "fewer than 9"} {
		if err != nil || !strings.Contains(out, want) {
			t.Errorf("want %q, got %v:\n%s", want, err, out)
		}
	}
	if out, err := scan(githubtest.Options{TreeLimit: 3}, "--repo", "acme/shop"); err != nil || !strings.Contains(out, "truncated") {
		t.Errorf("a truncated tree gives %v:\n%s", err, out)
	}
	if _, err := scan(githubtest.Options{}, "--repo", "acme/shop", "--ref", "nowhere"); err == nil || exitStatus(err) != exitUsage {
		t.Errorf("a missing ref gives %v", err)
	}
}
