package cli

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestARenamedWorkflowKeepsItsHistory(t *testing.T) {
	w := newAudited(t, githubtest.Options{PageSize: 4})
	add := func(file, job string, pull int) {
		run := w.AddRun(githubtest.Run{Workflow: file, Event: "pull_request", Pull: pull, Conclusion: "success"})
		w.AddLog(run.ID, githubtest.Log{Job: job, Text: costs(1).Text})
	}
	// These two files are only in the commit that their runs used.
	pull := w.OpenPull(githubtest.NewPull{Author: "ada", Files: githubtest.Files{
		".github/workflows/old.yml": reviewWorkflow, ".github/workflows/ci.yml": "on: push\njobs: {test: {steps: [{run: make}]}}",
	}}).Number
	for range 5 {
		add("oldest.yml", "Review on linux", 0)
		add("old.yml", "Review on linux", pull)
		add("ci.yml", "test", pull)
	}
	add("lost.yml", "other", 0)
	w.review(costs(1))

	r := w.audit("--repo", "acme/shop")
	w.equal(totals(r), "11 runs, $11, 0 capped, 0 unknown")
	w.equal([]any{len(r.Workflows), r.Workflows[0].Path}, []any{1, ".github/workflows/review.yml"})
	w.equal(r.Missing, []string{"acme/shop: left out 1 workflow run of .github/workflows/lost.yml, because that file can no longer be read."})
}

func TestOnlyAnExpiredLogIsGivenUp(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	w.gh.Advance(-48 * time.Hour)
	w.review(costs(1))
	w.review(githubtest.Log{Text: ""})
	w.review(githubtest.Log{Expired: true})
	heal := w.gh.Fail(githubtest.Fault{Operation: githubtest.LogDownload, Status: 404})
	w.equal(w.audit("--repo", "acme/shop").Total.Runs, 0)
	heal()
	w.equal(w.audit("--repo", "acme/shop").Total.Runs, 1)

	calls := w.runCalls()
	r := w.audit("--repo", "acme/shop")
	w.equal(w.runCalls()-calls, 3) // for the empty one
	w.equal(r.Missing, []string{"acme/shop: GitHub no longer has 2 job logs, so any cost there is not counted."})
}

func TestAuditWaitsOutASecondaryLimit(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	var said strings.Builder
	w.stderr = &said
	w.review(costs(1))
	w.gh.Fail(githubtest.Fault{Operation: "actions/download-job-logs-for-workflow-run", Times: 1, RetryAfter: time.Second})
	w.equal(totals(w.audit("--repo", "acme/shop")), "1 runs, $1, 0 capped, 0 unknown")
	w.equal(said.String(), "Waiting 1s for GitHub's rate limit.\n")
}

func TestAuditNamesWhatItCannotSee(t *testing.T) {
	const action = "{uses: anthropics/claude-code-action@v1}"
	for file, c := range map[string]struct{ steps, want string }{
		"script.yml":      {`{run: claude -p Fix}`, "claude -p"},
		"both.yml":        {action + `, {run: claude -p Fix}`, "claude -p"},
		"sdk.yml":         {`{run: pip install claude-agent-sdk}`, "uses the Agent SDK"},
		"program.yml":     {`{run: node triage.js, env: {ANTHROPIC_API_KEY: x}}`, "may use the Agent SDK"},
		"triage.lock.yml": {`{run: claude --print Fix}`, "gh-aw"},
		"other.lock.yml":  {`{run: copilot --prompt Fix, env: {ANTHROPIC_API_KEY: x}}`, ""},
		"check.yml":       {`{run: test -n "$ANTHROPIC_API_KEY", env: {ANTHROPIC_API_KEY: x}}, ` + action, ""},
	} {
		w := newAudited(t, githubtest.Options{})
		w.SetFile(".github/workflows/"+file, "on: push\njobs: {work: {steps: ["+c.steps+"]}}")
		missing := strings.Join(w.audit("--repo", "acme/shop").Missing, "\n")
		if !strings.Contains(missing, c.want) || strings.Contains(missing, file) != (c.want != "") {
			t.Errorf("%s: %q", file, missing)
		}
	}
}

func TestAuditFollowsASelfReference(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	files := os.DirFS("testdata/self-reference")
	if err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		w.SetFile(name, string(content))
		return err
	}); err != nil {
		t.Fatal(err)
	}
	w.review(githubtest.Log{Job: "call / work", Text: costs(2).Text})
	r := w.audit("--repo", "acme/shop")
	w.equal([]string{totals(r), r.Workflows[0].Jobs[0].ID}, []string{"1 runs, $2, 0 capped, 0 unknown", "work"})
}
