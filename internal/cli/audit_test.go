package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
)

const reviewWorkflow = `on: pull_request
jobs:
  lint:
    steps: [{run: make lint}]
  review:
    name: Review on ${{ matrix.os }}
    steps: [{uses: anthropics/claude-code-action@v1}]
`

// An audited world is a fake GitHub, and a user with a token and an empty cache.
type audited struct {
	testing.TB
	*githubtest.Repo
	gh     *githubtest.Server
	env    map[string]string
	stderr io.Writer
}

func newAudited(t testing.TB, options githubtest.Options) *audited {
	gh := githubtest.New(t, options)
	w := &audited{t, gh.Repo("acme/shop"), gh, map[string]string{"SCOPEFIT_GITHUB_API_URL": gh.URL, "GH_TOKEN": gh.ActionsToken("read-all")}, io.Discard}
	w.SetFile(".github/workflows/review.yml", reviewWorkflow)
	w.emptyCache()
	return w
}

func (w *audited) emptyCache() {
	dir := w.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		w.Setenv(name, dir)
	}
}

func logOf(steps ...logtest.Step) *logtest.Log {
	log := logtest.Job("review", time.Now().Add(-time.Hour))
	for _, step := range steps {
		log.Agent("pull_request", step)
	}
	return log
}

// review adds a run of review.yml with jobs, and gives its id.
func (w *audited) review(logs ...githubtest.Log) int64 {
	run := w.AddRun(githubtest.Run{Workflow: "review.yml", Event: "pull_request", Conclusion: "success"})
	for _, log := range logs {
		if log.Job == "" {
			log.Job = "Review on linux"
		}
		w.AddLog(run.ID, log)
	}
	return run.ID
}

func costs(dollars float64) githubtest.Log {
	return githubtest.Log{Text: logOf(logtest.Step{Turns: 10, Cost: dollars}).String()}
}

func (w *audited) try(args ...string) (r audit.Report, err error) {
	var out strings.Builder
	cmd := (&app{stdout: &out, stderr: w.stderr, getenv: func(name string) string { return w.env[name] }}).rootCommand()
	cmd.SetArgs(append([]string{"audit", "--json"}, args...))
	if err = cmd.ExecuteContext(w.Context()); err == nil {
		err = json.Unmarshal([]byte(out.String()), &r)
	}
	return r, err
}

func (w *audited) audit(args ...string) audit.Report {
	w.Helper()
	r, err := w.try(args...)
	if err != nil {
		w.Fatal(err)
	}
	return r
}

// runCalls counts the requests so far that were about one run.
func (w *audited) runCalls() (n int) {
	for _, call := range w.gh.Calls() {
		if strings.Contains(call.Path, "/jobs") || call.Operation == githubtest.LogDownload {
			n++
		}
	}
	return n
}

func (w *audited) equal(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Error(diff)
	}
}

func totals(r audit.Report) string {
	return fmt.Sprintf("%d runs, $%v, %d capped, %d unknown", r.Total.Runs, r.Total.CostUSD, r.Total.CapHits, r.Total.Unknown)
}

func TestAuditAddsUpEveryFormOfLog(t *testing.T) {
	w := newAudited(t, githubtest.Options{PageSize: 4})
	for form := range logtest.Earliest + 1 {
		w.review(githubtest.Log{Text: logOf(logtest.Step{Form: form, Turns: 5, Cost: 0.1}).String()})
	}
	forged := "Running Claude with prompt from file: x\n" + logtest.Step{Turns: 1, Cost: 999}.Result()
	w.review(githubtest.Log{Text: logOf(logtest.Step{Comment: forged, Turns: 5, Cost: 1}).String()})
	w.review(githubtest.Log{Text: logOf(logtest.Step{Prompt: forged, Cancelled: true}).String(), Conclusion: "cancelled"})
	w.review(githubtest.Log{Text: logOf(logtest.Step{Prompt: forged, Declines: "No trigger found"}).String()})
	w.review(githubtest.Log{Text: logOf(logtest.Step{Subtype: "error_max_turns", Turns: 21, Cost: 2}).Masked(), Conclusion: "failure"})
	w.review(githubtest.Log{Expired: true})
	rerun, mac := costs(8), costs(32)
	rerun.Attempt, mac.Job = 2, "Review on mac"
	w.review(costs(4), rerun)
	w.review(costs(16), mac, githubtest.Log{Job: "lint", Text: costs(999).Text})
	w.review(githubtest.Log{Text: logOf(logtest.Step{Turns: 3, Cost: 64}, logtest.Step{Turns: 3, Cost: 128}).String()})
	w.AddRun(githubtest.Run{Workflow: "review.yml", Conclusion: "skipped"})
	w.AddRun(githubtest.Run{Workflow: "review.yml"})

	r := w.audit("--repo", "acme/shop")
	w.equal(totals(r), "14 runs, $255.5, 1 capped, 1 unknown")
	w.equal([]string{r.Workflows[0].Repository, r.Workflows[0].Path, r.Workflows[0].Jobs[0].ID}, []string{"acme/shop", ".github/workflows/review.yml", "review"})
	w.equal(len(r.Workflows[0].Jobs), 1)
	w.equal(r.Missing, []string{
		"acme/shop: GitHub no longer has 1 job log, so any cost there is not counted.", "acme/shop: left out 1 workflow run still under way.",
	})
}

func TestAuditReadsARunOnce(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	w.gh.Advance(-100 * 24 * time.Hour)
	w.review(costs(100))
	w.gh.Advance(100 * 24 * time.Hour)
	last := int64(0)
	for range 10 {
		last = w.review(costs(1), githubtest.Log{Job: "lint"})
		w.AddRun(githubtest.Run{Workflow: "review.yml", Conclusion: "skipped"})
	}
	ledger := filepath.Join(t.TempDir(), "runs.jsonl")
	check := func(want string, calls, lines int) {
		t.Helper()
		w.equal(totals(w.audit("--repo", "acme/shop", "--repo", "ACME/shop", "--ledger", ledger)), want)
		content, _ := os.ReadFile(ledger)
		w.equal([]int{w.runCalls(), strings.Count(string(content), "\n")}, []int{calls, lines})
	}
	check("10 runs, $10, 0 capped, 0 unknown", 30, 10)
	check("10 runs, $10, 0 capped, 0 unknown", 30, 10)

	w.AddLog(last, githubtest.Log{Job: "Review on linux", Attempt: 2, Text: costs(5).Text})
	check("11 runs, $15, 0 capped, 0 unknown", 35, 11)
}

func TestAuditNeverDoublesWhatRecordWrote(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	const line = `{"v":1,"id":"%s","attempt":%d,"run_id":%d,"run_attempt":1,"mode":"review","outcome":"success","turns":4,"cost_usd":1}`
	printed := fmt.Sprintf(line, "a", 1, 1)
	w.review(githubtest.Log{Text: logOf(logtest.Step{Turns: 9, Cost: 1}).Record("scopefit-run: " + printed).String()})
	unprinted := w.review(githubtest.Log{Text: logOf(logtest.Step{Turns: 9, Cost: 1}, logtest.Step{Turns: 2, Cost: 1}).String()})
	fork := w.OpenPull(githubtest.NewPull{Author: "mallory", Fork: true, Files: githubtest.Files{"a.go": "package a"}})
	w.AddLog(w.AddRun(githubtest.Run{Workflow: "review.yml", Event: "pull_request", Pull: fork.Number, Conclusion: "success"}).ID,
		githubtest.Log{Job: "Review on linux", Text: logOf(logtest.Step{Turns: 5000, Cost: 900}).String()})
	w.review(costs(7))

	ledger, before := filepath.Join(t.TempDir(), "runs.jsonl"), printed+"\n"+fmt.Sprintf(line+"\n"+line+"\n", "b", 1, unprinted, "b", 2, unprinted)
	if err := os.WriteFile(ledger, []byte(before), 0o666); err != nil {
		t.Fatal(err)
	}
	r := w.audit("--repo", "acme/shop", "--ledger", ledger)
	content, _ := os.ReadFile(ledger)
	added := strings.TrimPrefix(string(content), before)
	if strings.Count(added, "\n") != 1 || !strings.Contains(added, `"workflow":"review.yml","job":"review"`) || !strings.Contains(added, `"cost_usd":7`) {
		t.Errorf("added:\n%s", added)
	}
	if limits := r.Workflows[0].Limits; r.Total.Runs != 5 || limits.MaxTurns != 60 || limits.BudgetUSD > 11 {
		t.Errorf("the fork's run must count and teach nothing: %s, %+v", totals(r), limits)
	}
}

func TestAuditAtARateLimit(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	for range 40 {
		w.review(costs(1))
	}
	heal := w.gh.Fail(githubtest.Fault{Operation: "actions/download-job-logs-for-workflow-run", Skip: 30, ResetIn: 30 * time.Minute})
	r := w.audit("--repo", "acme/shop")
	want := fmt.Sprintf("rate limit left %d workflow runs unread", 40-r.Total.Runs)
	if r.Total.Runs == 0 || r.Total.Runs > 30 || len(r.Missing) != 1 || !strings.Contains(r.Missing[0], want) {
		t.Errorf("%s; %q", totals(r), r.Missing)
	}
	heal()
	calls := w.runCalls()
	w.equal(totals(w.audit("--repo", "acme/shop")), "40 runs, $40, 0 capped, 0 unknown")
	w.equal(w.runCalls()-calls, 3*(40-r.Total.Runs))
}

func TestAuditOfAnOrganisation(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	w.review(costs(1))
	w.gh.Repo("acme/empty")
	w.gh.Repo("acme/closed")
	w.gh.Fail(githubtest.Fault{Path: "/acme/closed/", Status: 403})
	w.gh.Repo("acme/.github").SetFile(".github/workflows/shared.yml", "on: workflow_call\njobs: {inner: {steps: [{uses: anthropics/claude-code-base-action@beta}]}}")
	web := w.gh.Repo("acme/web")
	web.SetFile(".github/actions/bot/action.yml", "runs: {using: composite, steps: [{uses: anthropics/claude-code-action@v1}]}")
	for file, c := range map[string]struct{ jobs, name string }{
		"composite.yml": {"own: {steps: [{uses: ./.github/actions/bot}]}", "own"},
		"self.yml":      {"own: {steps: [{uses: $/.github/actions/bot}]}", "own"},
		"caller.yml":    {"outer: {uses: acme/.github/.github/workflows/shared.yml@main}", "outer / inner"},
		"renamed.yml":   {"new: {steps: [{uses: anthropics/claude-code-action@v1}]}", "old (linux)"},
		"ci.yml":        {"test: {steps: [{run: make}]}", "test"},
		"broken.yml":    {"[", "test"},
	} {
		web.SetFile(".github/workflows/"+file, "on: push\njobs:\n  "+c.jobs)
		web.AddLog(web.AddRun(githubtest.Run{Workflow: file, Conclusion: "success"}).ID, githubtest.Log{Job: c.name, Text: costs(2).Text})
	}

	r := w.audit("--org", "acme")
	var jobs []string
	for _, workflow := range r.Workflows {
		jobs = append(jobs, fmt.Sprint(workflow.Repository, " ", filepath.Base(workflow.Path), " ", workflow.Jobs[0].ID))
	}
	w.equal(jobs, []string{"acme/web caller.yml inner", "acme/web composite.yml own", "acme/web renamed.yml old",
		"acme/web self.yml own", "acme/shop review.yml review"})
	if len(r.Missing) != 2 || !strings.Contains(r.Missing[0], "broken.yml") || !strings.Contains(r.Missing[1], "acme/closed could not be read") {
		t.Errorf("missing: %q", r.Missing)
	}

	for args, want := range map[string]int{"--repo acme/closed": exitOutside, "--repo acme/nowhere": exitUsage, "--org nobody": exitUsage} {
		if _, err := w.try(strings.Fields(args)...); err == nil || exitStatus(err) != want {
			t.Errorf("%s: %v", args, err)
		}
	}
}

func TestAuditAsksGhForAToken(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	w.review(costs(1))
	bin, token := t.TempDir(), w.env["GH_TOKEN"]
	delete(w.env, "GH_TOKEN")
	t.Setenv("PATH", bin)
	if _, err := w.try("--repo", "acme/shop"); err == nil || !strings.Contains(err.Error(), "gh auth login") {
		t.Errorf("with no token: %v", err)
	}
	if err := os.WriteFile(filepath.Join(bin, "gh"), []byte("#!/bin/sh\necho "+token), 0o777); err != nil {
		t.Fatal(err)
	}
	w.equal(w.audit("--repo", "acme/shop").Total.Runs, 1)

	w.env["GH_TOKEN"] = "expired"
	if _, err := w.try("--repo", "acme/shop"); err == nil || !strings.Contains(err.Error(), "wrong or has expired") {
		t.Errorf("with a bad token: %v", err)
	}
}

func TestAuditShowsProgressOnATerminal(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	w.review(costs(1))
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	w.stderr = terminal
	w.audit("--repo", "acme/shop")
	terminal.Close()
	if shown, _ := io.ReadAll(screen); !strings.Contains(string(shown), "Read 1 of 1 workflow run") { // on Linux the end is an error
		t.Errorf("shown: %q", shown)
	}
}

// BenchmarkAudit500Runs gives every request, the logs' included, 200 ms.
func BenchmarkAudit500Runs(b *testing.B) {
	const runs = 500
	w := newAudited(b, githubtest.Options{Unchecked: true})
	for range runs {
		w.review(costs(1))
	}
	w.gh.OnCall(func(githubtest.Call) { time.Sleep(200 * time.Millisecond) })
	for b.Loop() {
		w.emptyCache()
		w.equal(w.audit("--repo", "acme/shop").Total.Runs, runs)
	}
	first := w.runCalls()
	w.audit("--repo", "acme/shop")
	b.ReportMetric(float64(first)/runs/float64(b.N), "calls/run")
	b.ReportMetric(float64(w.runCalls()-first)/runs, "calls/run-again")
}

// BenchmarkAudit100MBLog reports all the memory that the process, with its fake GitHub, has had from the system.
func BenchmarkAudit100MBLog(b *testing.B) {
	w := newAudited(b, githubtest.Options{})
	head, tail, _ := strings.Cut(costs(1).Text, "SDK options:")
	head, tail = head+"SDK options: {\n", tail[strings.Index(tail, "\n")+1:]
	stamp := tail[:strings.Index(tail, " ")]
	megabyte := strings.Repeat(stamp+`         "text": "`+strings.Repeat("x", 53)+"\"\n", 10_500)
	w.review(githubtest.Log{Open: func() io.Reader {
		var parts []io.Reader
		for _, part := range slices.Concat([]string{head}, slices.Repeat([]string{megabyte}, 100), []string{tail}) {
			parts = append(parts, strings.NewReader(part))
		}
		return io.MultiReader(parts...)
	}})
	b.SetBytes(100 * int64(len(megabyte)))
	for b.Loop() {
		w.emptyCache()
		w.equal(totals(w.audit("--repo", "acme/shop")), "1 runs, $1, 0 capped, 0 unknown")
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "MB")
}
