package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// inCheckoutOf moves the test into a checkout with that origin. Its gh is logged in to known.test
// alone and, like the real one, prefers a token in the environment. Its ssh knows the alias "work".
func inCheckoutOf(t testing.TB, origin string) {
	dir := t.TempDir()
	for _, args := range [][]string{{"init", "-q"}, {"remote", "add", "origin", origin}} {
		if err := exec.Command("git", append([]string{"-C", dir}, args...)...).Run(); err != nil {
			t.Skip("no git to name the repository:", err)
		}
	}
	for name, script := range map[string]string{
		"gh":  `if [ -n "$GH_ENTERPRISE_TOKEN" ]; then echo $GH_ENTERPRISE_TOKEN; elif [ "$4" = known.test ]; then echo stored; fi`,
		"ssh": `if [ "$3" = work ]; then echo hostname github.com; else echo hostname $3; fi`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("GH_ENTERPRISE_TOKEN", "enterprise")
	t.Chdir(dir)
}

// No request is made here.
func TestATokenIsOnlyForItsOwnHost(t *testing.T) {
	const cloud = "https://api.github.com usual"
	for _, c := range []struct{ origin, ghHost, repo, want string }{
		{"https://ada:secret@github.com/acme/shop.git", "", "", cloud},
		{"git@work:acme/shop.git", "", "", cloud},
		{"ssh://git@ssh.github.com:443/acme/shop", "", "", cloud},
		{"../shop", "", "acme/shop", cloud},
		{"git@github.com:acme/shop", "ghe.test", "", cloud},
		{"git@github.com:acme/shop", "ghe.test", "acme/web", "https://ghe.test/api/v3 enterprise"},
		{"git@ghe.test:acme/shop", "GHE.test", "", "https://ghe.test/api/v3 enterprise"},
		{"git@ghe.test:acme/shop", "", "", "no token is known"},
		{"git@ghe.test:acme/shop", "", "acme/web", "no token is known"},
		{"git@ghe.test:acme/shop", "github.com", "acme/web", cloud},
		{"git@ghe.test:acme/shop", "", "https://github.com/acme/web", cloud},
		{"http://known.test/acme/shop", "", "", "https://known.test/api/v3 stored"},
		{"git@github.com:acme/shop", "ghe.test", "https://known.test/acme/web", "https://known.test/api/v3 stored"},
		{"git@github.com:acme/shop", "ghe.test", "https://github.com.other.test/acme/web", "no token is known"},
		{"https://acme.ghe.com/acme/shop", "acme.ghe.com", "", "https://api.acme.ghe.com usual"},
		{"https://other.ghe.com/acme/shop", "", "", "no token is known"},
		{"git@github.com:acme/shop", "a b", "", "GH_HOST is"},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			inCheckoutOf(t, c.origin)
			env := map[string]string{"GH_HOST": c.ghHost, "GH_TOKEN": "usual", "GH_ENTERPRISE_TOKEN": "enterprise"}
			s, err := (&app{getenv: func(name string) string { return env[name] }}).site(t.Context(), ".", c.repo)
			if got := fmt.Sprint(s.api, " ", s.token, " ", err); !strings.Contains(got, c.want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestCommandsInAnEnterpriseCheckout(t *testing.T) {
	w := newAudited(t, githubtest.Options{GHES: true})
	w.review(costs(1))
	w.OpenIssue("ada", "Fix a typo", "In the README.")
	web := strings.TrimSuffix(w.gh.URL, "/api/v3")
	inCheckoutOf(t, web+"/acme/shop.git")
	token := w.env["GH_TOKEN"]
	if s, err := (&app{getenv: func(string) string { return "" }}).site(t.Context(), ".", ""); err == nil {
		t.Fatalf("the commands would call %s", s.api) // and no test may leave this machine
	}
	run := func(env map[string]string, line string) error {
		cmd := (&app{stdout: w.stderr, stderr: w.stderr, getenv: func(name string) string { return env[name] }}).rootCommand()
		cmd.SetArgs(strings.Fields(line))
		return cmd.ExecuteContext(t.Context())
	}
	for _, line := range []string{"audit", "audit --org acme", "label --dry-run", "usage --repo acme/shop", "size " + web + "/acme/shop/issues/1"} {
		before := len(w.gh.Calls())
		err := run(map[string]string{"GH_TOKEN": token}, line)
		if err == nil || !strings.Contains(err.Error(), "GH_HOST=") || len(w.gh.Calls()) != before {
			t.Errorf("%s, with github.com's token alone: %v", line, err)
		}
		err = run(map[string]string{"GH_TOKEN": "for-github.com", "GH_HOST": web, "GH_ENTERPRISE_TOKEN": token}, line)
		if err != nil || len(w.gh.Calls()) == before {
			t.Errorf("%s: %v", line, err)
		}
	}
}
