package acttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// A Result is a run that has ended.
type Result struct {
	Conclusion string            // success, failure or skipped
	Jobs       map[string]string // the same, of each job
	Calls      []Call            // the agent's steps
	Log        string
	Completed  githubtest.Hook // the workflow_run event, for the test to deliver
}

// On runs a workflow of the default branch on an event. The agent makes the given attempts, and it fails the test
// if the workflow asks for more or fewer. The fake lists the run only once it has ended.
func (r *Runner) On(workflow string, hook githubtest.Hook, attempts ...Attempt) Result {
	r.t.Helper()
	const firstID = 1_000_000 // beyond the fake's own
	e := hook.Event()
	run := githubtest.Run{ID: int64(firstID + len(r.repo.Runs())), Workflow: workflow, Event: hook.Name, Actor: cmp.Or(e.Sender.Login, "alice")}
	if e.Pull != nil {
		run.Pull = hook.Number
	}
	result := r.act(&run, hook.Payload, e.Pull != nil && e.Pull.Fork, attempts)
	r.repo.AddRun(run)
	result.Completed = r.repo.CompleteRun(run.ID, result.Conclusion)
	return result
}

// Dispatched carries out a run that was dispatched to the fake, as [Runner.On] does, and completes it.
func (r *Runner) Dispatched(run githubtest.Run, attempts ...Attempt) Result {
	r.t.Helper()
	result := r.act(&run, DispatchHook(r.repo, run).Payload, false, attempts)
	result.Completed = r.repo.CompleteRun(run.ID, result.Conclusion)
	return result
}

// DispatchHook is the event that a dispatched run sees.
func DispatchHook(repo *githubtest.Repo, run githubtest.Run) githubtest.Hook {
	type object = map[string]any
	slim := repo.Slim()
	payload, _ := json.Marshal(object{"inputs": run.Inputs, "repository": object{ // nothing in it can fail
		"id": slim.ID, "name": slim.Name, "full_name": slim.FullName(), "owner": object{"login": slim.Owner},
		"default_branch": slim.DefaultBranch, "html_url": slim.URL,
	}})
	return githubtest.Hook{Name: "workflow_dispatch", Payload: payload}
}

// act runs the workflow, and fills in the run's title and jobs.
func (r *Runner) act(run *githubtest.Run, payload []byte, fromFork bool, attempts []Attempt) Result {
	r.t.Helper()
	r.requireIsolation()
	r.remote.follow()

	dir, path := r.t.TempDir(), ".github/workflows/"+run.Workflow
	source, permissions := r.adapt(r.repo.Files(githubtest.DefaultBranch)[path])
	r.mu.Lock()
	r.script, r.calls, r.granted = attempts, nil, permissions
	r.mu.Unlock()
	writeFile(r.t, filepath.Join(dir, path), source)
	writeFile(r.t, filepath.Join(dir, "event.json"), string(payload))
	writeFile(r.t, filepath.Join(dir, "run-name"), run.Title)
	repo := r.repo.Slim().FullName()
	env := append([]string{
		"GITHUB_SERVER_URL=" + r.URL, "GITHUB_API_URL=" + r.gh.URL, "GITHUB_GRAPHQL_URL=" + r.gh.URL + "/graphql",
		"GITHUB_REPOSITORY=" + repo, "GITHUB_REF=refs/heads/main", "SHA_REF=" + r.remote.branches()[githubtest.DefaultBranch],
		"GITHUB_RUN_ID=" + strconv.FormatInt(run.ID, 10), "GITHUB_WORKFLOW_REF=" + repo + "/" + path + "@refs/heads/main",
		"ACTTEST_RUN_NAME_FILE=" + filepath.Join(dir, "run-name"), "ACTTEST_CACHE=" + filepath.Join(r.home, "cached"),
	}, r.Env...)
	result := Result{Conclusion: "skipped", Jobs: map[string]string{}}
	for job, granted := range permissions {
		if fromFork {
			granted = []string{"read-all"}
		}
		env, result.Jobs[job] = append(env, tokenVariable(job)+"="+r.gh.ActionsToken(granted...)), "skipped"
	}

	args := []string{
		run.Event, "--json", "--workflows", path, "--eventpath", "event.json", "--actor", run.Actor,
		"--platform", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-skip-checkout", "--container-daemon-socket", "-",
		"--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1",
		"--action-cache-path", filepath.Join(dir, "cache"),
		"--secret", "GITHUB_TOKEN=" + r.gh.ActionsToken("write-all"), "--secret", "ANTHROPIC_API_KEY=dummy-key",
	}
	for _, setting := range env {
		args = append(args, "--env", setting)
	}
	for name, folder := range r.Actions {
		args = append(args, "--local-repository", name+"="+folder)
	}
	cmd := exec.CommandContext(r.t.Context(), "act", args...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.home, "ACT_DISABLE_VERSION_CHECK=1"}
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	r.mu.Lock()
	err := cmd.Start()
	r.running = cmd.Process
	r.mu.Unlock()
	if err == nil {
		err = cmd.Wait()
	}
	result.read(out.String())
	if err != nil && result.Conclusion != "failure" {
		r.t.Fatalf("act: %v\n%s", err, result.Log)
	}
	r.t.Cleanup(func() {
		if r.t.Failed() {
			r.t.Logf("%s on %s:\n%s", run.Workflow, run.Event, result.Log)
		}
	})

	run.Title = strings.TrimSpace(readFile(r.t, filepath.Join(dir, "run-name")))
	for _, job := range slices.Sorted(maps.Keys(result.Jobs)) {
		run.Jobs = append(run.Jobs, github.Job{Name: job, Status: "completed", Conclusion: result.Jobs[job]})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	result.Calls = r.calls
	if len(r.calls) != len(attempts) {
		r.t.Fatalf("the agent was started %d times, want %d", len(r.calls), len(attempts))
	}
	return result
}

// Cancel cancels the run that is under way.
func (r *Runner) Cancel() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.running.Signal(os.Interrupt); err != nil {
		r.t.Error(err)
	}
}

// adapt makes a workflow fit for act, which knows neither queues nor run names, and reads its jobs' permissions.
func (r *Runner) adapt(source string) (adapted string, permissions map[string][]string) {
	var workflow struct {
		RunName string `yaml:"run-name"`
		Jobs    map[string]struct{ Permissions map[string]string }
	}
	if err := yaml.Unmarshal([]byte(source), &workflow); err != nil || len(workflow.Jobs) == 0 {
		r.t.Fatalf("the workflow is missing or cannot be read: %v\n%s", err, source)
	}
	permissions = map[string][]string{}
	for name, job := range workflow.Jobs {
		permissions[name] = nil
		for scope, level := range job.Permissions {
			permissions[name] = append(permissions[name], scope+":"+level)
		}
	}
	adapted = regexp.MustCompile(`(?m)^ *queue: max\n`).ReplaceAllString(source, "")
	return fmt.Sprintf("%s\nenv:\n  ACTTEST_RUN_NAME: %q\n", adapted, workflow.RunName), permissions
}

// read takes in act's log, which is JSON but for a last error.
func (r *Result) read(out string) {
	var log strings.Builder
	chatter := regexp.MustCompile(`^LocalRepositoryCache|docker connection|^Cleaning up|⭐|✅|⚙`)
	for line := range strings.Lines(out) {
		var entry struct{ Msg, JobID, JobResult string }
		if json.Unmarshal([]byte(line), &entry) != nil {
			entry.Msg = line
		}
		if !chatter.MatchString(entry.Msg) {
			fmt.Fprintf(&log, "[%s] %s\n", entry.JobID, strings.TrimRight(entry.Msg, "\n"))
		}
		if entry.JobResult == "success" || entry.JobResult == "failure" {
			r.Jobs[entry.JobID] = entry.JobResult
			if r.Conclusion != "failure" {
				r.Conclusion = entry.JobResult
			}
		}
	}
	r.Log = log.String()
}

func (r *Runner) requireIsolation() {
	addresses, err := net.InterfaceAddrs()
	outward := slices.ContainsFunc(addresses, func(address net.Addr) bool {
		network, ok := address.(*net.IPNet)
		return !ok || !network.IP.IsLoopback()
	})
	if err != nil || outward {
		r.t.Fatal("act must have no network but loopback; run the test under .ci/isolated")
	}
}
