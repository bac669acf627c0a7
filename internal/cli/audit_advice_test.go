package cli

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/orgtest"
)

func TestAThresholdFailsIfItCannotBeChecked(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	w.review(costs(10))
	w.audit("--org", "acme", "--fail-above", "10")
	w.gh.Repo("acme/closed")
	w.gh.Fail(githubtest.Fault{Path: "/acme/closed/", Status: 403})
	for threshold, want := range map[string]int{"9": exitFindings, "11": exitOutside} {
		_, err := w.try("--org", "acme", "--fail-above", threshold)
		if err == nil || exitStatus(err) != want || !strings.Contains(err.Error(), "--fail-above") {
			t.Errorf("above $%s: %v", threshold, err)
		}
	}
}

func TestAThresholdNeedsAllThirtyDays(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	w.review(costs(10))
	daysAgo := func(n int) string { return time.Now().UTC().AddDate(0, 0, -n).Format(time.DateOnly) }
	w.audit("--org", "acme", "--fail-above", "11", "--since", daysAgo(30))
	_, err := w.try("--org", "acme", "--fail-above", "11", "--since", daysAgo(7))
	if err == nil || exitStatus(err) != exitUsage || !strings.Contains(err.Error(), "--since leaves out") {
		t.Errorf("with a week of runs: %v", err)
	}
}

func TestFollowingTheAuditPassesDoctor(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	logs := t.TempDir()
	some := slices.DeleteFunc(orgtest.Runs(time.Now()), func(r orgtest.Run) bool { return r.Repository > "acme/service-06" })
	if err := os.CopyFS(logs, orgtest.Logs(some)); err != nil {
		t.Fatal(err)
	}
	r := w.audit("--logs", logs)
	if !strings.Contains(r.Config, "model: "+orgtest.OldModel) || !strings.Contains(r.Config, "only_new") {
		t.Fatalf("the config is %q", r.Config)
	}

	checkout := fstest.MapFS{".git/HEAD": {}, config.Path: {Data: []byte(r.Config)}}
	for file, content := range orgtest.Workflows {
		checkout[".github/workflows/"+file] = &fstest.MapFile{Data: []byte(content)}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", checkout); err != nil {
		t.Fatal(err)
	}
	run := func(command string) string {
		var out strings.Builder
		cmd := (&app{stdout: &out, stderr: &out, getenv: func(string) string { return "" }}).rootCommand()
		cmd.SetArgs(strings.Fields(command)[1:])
		if err := cmd.ExecuteContext(t.Context()); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, &out)
		}
		return out.String()
	}
	for _, line := range r.Commands {
		command, _, _ := strings.Cut(line, "#")
		run(command + " --action acme/scopefit@v1.0.0")
	}
	if out := run("scopefit doctor"); strings.Contains(out, "warning") || strings.Contains(out, "error") {
		t.Errorf("doctor says:\n%s", out)
	}
}
