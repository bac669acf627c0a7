package action_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/action"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

const (
	sizingWorkflow     = "scopefit.yml"
	dispatchedWorkflow = "scopefit-claude.yml"

	epicTitle = "Epic: rewrite the billing system and migrate every service to it"
	epicBody  = `Tracking issue for the whole migration.

## Phase 1: storage
- [ ] Design the new schema
- [ ] Write the data migration
- [ ] Add the repository layer

## Phase 2: API
- [ ] Implement the invoices API
- [ ] Implement the refunds API
- [ ] Migrate all webhooks

## Phase 3: clients
- [ ] Rewrite the web dashboard
- [ ] Update the mobile apps
- [ ] Remove the old system
`
)

type vars = map[string]string

// A world is a repository on the fake GitHub in which alice may write.
type world struct {
	*githubtest.Repo
	t  testing.TB
	gh *githubtest.Server
}

func newWorld(t *testing.T, settings string) *world {
	t.Parallel()
	gh := githubtest.New(t, githubtest.Options{})
	w := &world{Repo: gh.Repo("acme/app"), t: t, gh: gh}
	w.Grant("alice", "write")
	if settings != "" {
		w.SetFile(config.Path, settings)
	}
	return w
}

// runName is the run-name of the no-server workflow; a test under act holds it to the template.
func runName(hook githubtest.Hook) string {
	e := hook.Event()
	subject := cmp.Or(e.Label, e.Assignee)
	if e.Comment != nil {
		subject = strconv.FormatInt(cmp.Or(e.Comment.ReviewID, e.Comment.ID), 10)
	}
	return strings.TrimSpace(fmt.Sprintf("scopefit #%d %s %s", e.Issue.Number, e.Action, subject))
}

// runOn starts a run of the no-server workflow.
func (w *world) runOn(hook githubtest.Hook, jobs ...github.Job) githubtest.Run {
	return w.AddRun(githubtest.Run{Workflow: sizingWorkflow, Title: runName(hook), Event: hook.Name, Actor: hook.Event().Sender.Login, Jobs: jobs})
}

// dispatched starts a run of the dispatched workflow by hand.
func (w *world) dispatched(inputs vars) (githubtest.Hook, githubtest.Run) {
	all := vars{"issue": "1", "request_id": "by-hand", "max_turns": "20", "task": "Do it."}
	maps.Copy(all, inputs)
	run := w.AddRun(githubtest.Run{Workflow: dispatchedWorkflow, Title: "scopefit #" + all["issue"] + " " + all["request_id"], Inputs: all, Actor: githubtest.AppLogin})
	return acttest.DispatchHook(w.Repo, run), run
}

// A job is the environment that a runner gives the steps of one job.
type job struct {
	w   *world
	env vars
	ctx context.Context // ends when the runner interrupts a step
}

func (w *world) job(hook githubtest.Hook, run githubtest.Run) *job {
	dir := w.t.TempDir()
	w.write(filepath.Join(dir, "event.json"), string(hook.Payload))
	return &job{w: w, ctx: w.t.Context(), env: vars{
		"GITHUB_API_URL": w.gh.URL, "GITHUB_SERVER_URL": "http://127.0.0.1:1", "GITHUB_REPOSITORY": "acme/app",
		"GITHUB_EVENT_NAME": hook.Name, "GITHUB_EVENT_PATH": filepath.Join(dir, "event.json"),
		"GITHUB_RUN_ID": strconv.FormatInt(run.ID, 10), "GITHUB_RUN_ATTEMPT": "1", "GITHUB_ACTOR": run.Actor,
		"GITHUB_WORKFLOW_REF": "acme/app/.github/workflows/" + run.Workflow + "@refs/heads/main",
		"GITHUB_WORKSPACE":    w.t.TempDir(), "RUNNER_TEMP": dir, "INPUT_GITHUB_TOKEN": w.gh.ActionsToken("write-all"),
	}}
}

// size runs the no-server workflow's first job on an event.
func (w *world) size(hook githubtest.Hook) done { return w.job(hook, w.runOn(hook)).step("size", nil) }

// done is what a step left behind.
type done struct {
	t            testing.TB
	outputs      vars
	summary, log string
	err          error
}

func (j *job) step(command string, inputs vars) done {
	dir := j.w.t.TempDir()
	env := maps.Clone(j.env)
	env["INPUT_COMMAND"] = command
	for name, value := range inputs {
		env["INPUT_"+strings.ToUpper(name)] = value
	}
	for _, file := range []string{"GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_STEP_SUMMARY"} {
		env[file] = filepath.Join(dir, file)
		j.w.write(env[file], "")
	}
	var log strings.Builder
	err := action.Run(j.ctx, action.Process{
		Getenv: func(name string) string { return env[name] }, Stdout: &log, Stderr: &log, OutagePause: time.Millisecond,
	})
	maps.Copy(j.env, assignments(j.w.read(env["GITHUB_ENV"])))
	return done{j.w.t, assignments(j.w.read(env["GITHUB_OUTPUT"])), j.w.read(env["GITHUB_STEP_SUMMARY"]), log.String(), err}
}

// assignments reads a file of outputs as the runner does.
func assignments(file string) vars {
	values := vars{}
	for file != "" {
		var line string
		line, file, _ = strings.Cut(file, "\n")
		name, value, plain := strings.Cut(line, "=")
		if heredoc, delimiter, ok := strings.Cut(line, "<<"); ok && (!plain || len(heredoc) < len(name)) {
			name = heredoc
			value, file, _ = strings.Cut(file, "\n"+delimiter+"\n")
		}
		values[name] = value
	}
	return values
}

// gives checks that the step passed, and some of its outputs.
func (d done) gives(want vars) done {
	d.t.Helper()
	if d.err != nil {
		d.t.Fatalf("the step failed: %v\n%s", d.err, d.log)
	}
	return d.has(want)
}

func (d done) has(want vars) done {
	d.t.Helper()
	for name, value := range want {
		if d.outputs[name] != value {
			d.t.Errorf("%s = %q, want %q\n%s", name, d.outputs[name], value, d.log)
		}
	}
	return d
}

// fails checks that the step failed, and said so.
func (d done) fails(words string) done {
	d.t.Helper()
	if d.err == nil || !strings.Contains(d.log, "::error") || !strings.Contains(d.log, words) {
		d.t.Errorf("want a failure that says %q; got %v\n%s", words, d.err, d.log)
	}
	return d
}

// said is all that the workflow's token has commented on an issue.
func (w *world) said(number int) string {
	var bodies []string
	for _, comment := range w.Issue(number).CommentsBy(github.ActionsLogin) {
		bodies = append(bodies, comment.Body)
	}
	return strings.Join(bodies, "\n\n")
}

// ledger is the lines of the ledger's branch.
func (w *world) ledger() []string {
	var lines []string
	for _, content := range w.Files("scopefit/ledger") {
		lines = append(lines, strings.Split(strings.TrimSpace(content), "\n")...)
	}
	return lines
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) write(path, content string) {
	w.t.Helper()
	w.must(writeFile(path, content))
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o666)
}

func (w *world) read(path string) string {
	w.t.Helper()
	content, err := os.ReadFile(path)
	w.must(err)
	return string(content)
}

func holds(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("missing %q in:\n%s", part, got)
		}
	}
}

func lacks(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("unwanted %q in:\n%s", part, got)
		}
	}
}

// record runs the record step on an attempt that ended so.
func (j *job) record(end acttest.Ending, turns int, message string, inputs vars) done {
	path := filepath.Join(j.env["RUNNER_TEMP"], "claude-execution-output.json")
	j.w.write(path, acttest.Attempt{End: end, Turns: turns, Say: message}.ExecutionFile())
	all := vars{"execution_file": path}
	maps.Copy(all, inputs)
	return j.step("record", all)
}
