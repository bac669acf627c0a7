package acttest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// A Call is one step of the agent, as the workflow set it up.
type Call struct {
	Job      string
	Inputs   map[string]string // of claude-code-action
	Args     []string          // claude_args, as a shell splits it
	MaxTurns int
	Branch   string           // that the agent found itself on
	Files    githubtest.Files // of the checkout, as the agent found them
	Attached string           // the text of the Markdown file that the system prompt names, if any
	Env      map[string]string

	// On a pull request only:
	Diff        string // the files that `git diff origin/main...HEAD` lists, or git's complaint
	ReadsCI     bool   // it has the tools that read CI results
	TestsDenied bool   // test runners and build tools are denied, whatever its arguments allow
}

// Dir is the checkout, which lasts as long as the job.
func (c Call) Dir() string { return c.Env["GITHUB_WORKSPACE"] }

// Prompt is empty in tag mode.
func (c Call) Prompt() string { return c.Inputs["prompt"] }

// Arg is the word after a flag, or "".
func (c Call) Arg(flag string) string {
	if i := slices.Index(c.Args, flag); i >= 0 && i+1 < len(c.Args) {
		return c.Args[i+1]
	}
	return ""
}

func (c Call) tagMode() bool { return c.Prompt() == "" }

// playAgent stands in for claude-code-action. What that would refuse, or would silently get wrong, fails the test.
func (r *Runner) playAgent(w http.ResponseWriter, req *http.Request) {
	call, err := r.readCall(req.Body)
	if err == nil {
		err = cmp.Or(call.checkArgs(), r.checkTrigger(call))
	}
	var tracking trackingComment
	if err == nil && call.tagMode() {
		tracking = r.track(call)
		err = r.enterBranch(call)
	}
	if err == nil {
		r.guardPull(&call)
	}
	attempt, scripted := r.take(call)
	if err == nil && !scripted {
		err = errors.New("it was started more often than the test expects")
	}
	if err == nil {
		err = r.work(req.Context(), call, attempt)
	}
	if err == nil && call.tagMode() && attempt.End != Hangs {
		r.conclude(tracking, attempt)
	}
	if err != nil {
		r.t.Errorf("claude-code-action in job %s: %v", call.Job, err)
	}
	if err != nil || attempt.fails() {
		http.Error(w, "Claude Code failed.", http.StatusInternalServerError)
	}
	fmt.Fprintln(w, call.Prompt()) // the real one logs it as it is
}

func (r *Runner) readCall(body io.Reader) (Call, error) {
	environment, err := io.ReadAll(body)
	call := Call{Env: map[string]string{}}
	for entry := range strings.SplitSeq(string(environment), "\x00") {
		name, value, _ := strings.Cut(entry, "=")
		call.Env[name] = value
	}
	call.Job = call.Env["GITHUB_JOB"]
	if err := errors.Join(err, json.Unmarshal([]byte(call.Env["ACTTEST_INPUTS"]), &call.Inputs)); err != nil {
		return call, err
	}
	words := output(r.t, exec.Command("sh", "-fc", `printf '%s\0' `+call.Inputs["claude_args"]))
	call.Args = strings.Split(strings.TrimSuffix(words, "\x00"), "\x00")
	for _, arg := range call.Args {
		if turns, ok := strings.CutPrefix(arg, "--max-turns="); ok {
			call.MaxTurns, _ = strconv.Atoi(turns) // checkArgs refuses zero
		}
	}
	return call, nil
}

func (c Call) checkArgs() error {
	switch {
	case c.MaxTurns <= 0 || slices.Contains(c.Args, "--max-turns"):
		return fmt.Errorf("want the cap as --max-turns=N alone; got %q", c.Args)
	case c.Inputs["github_token"] == "":
		return errors.New("no github_token")
	case c.Inputs["anthropic_api_key"] == "":
		return errors.New("no credentials for the model")
	case c.Arg("--resume") != "" && c.tagMode():
		return errors.New("a session is resumed with no prompt")
	}
	return nil
}

func (r *Runner) checkTrigger(c Call) error {
	actor, isBot := strings.CutSuffix(c.Env["GITHUB_ACTOR"], "[bot]")
	if isBot && !slices.Contains(strings.Split(c.Inputs["allowed_bots"], ","), actor) {
		return fmt.Errorf("%s is not among allowed_bots", actor)
	}
	if !c.tagMode() {
		return nil
	}
	e := r.event(c)
	said := ""
	if e.Comment != nil {
		said = e.Comment.Body
	} else if e.Action == "opened" {
		said = e.Issue.Title + "\n" + e.Issue.Body
	}
	phrase := regexp.MustCompile(`(?i)(^|\s)` + regexp.QuoteMeta(c.Inputs["trigger_phrase"]) + `([\s.,!?;:]|$)`)
	if !phrase.MatchString(said) && (e.Label == "" || e.Label != c.Inputs["label_trigger"]) && (e.Assignee == "" || e.Assignee != c.Inputs["assignee_trigger"]) {
		return errors.New("with no prompt and no trigger in the event, it would pass and do nothing")
	}
	return nil
}

func (r *Runner) event(c Call) event.Event {
	e, err := event.Parse(c.Env["GITHUB_EVENT_NAME"], []byte(readFile(r.t, c.Env["GITHUB_EVENT_PATH"])))
	if err != nil {
		r.t.Error(err)
	}
	return e
}

// take notes a call, and gives the attempt that the test has for it.
func (r *Runner) take(call Call) (Attempt, bool) {
	dir := call.Dir()
	call.Branch, call.Files = strings.TrimSpace(git(r.t, dir, "branch", "--show-current")), filesIn(r.t, dir)
	if path := regexp.MustCompile(`/\S+\.md\b`).FindString(call.Arg("--append-system-prompt")); path != "" {
		call.Attached = readFile(r.t, path)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.calls = append(r.calls, call); len(r.calls) > len(r.script) {
		return Attempt{}, false
	}
	return r.script[len(r.calls)-1], true
}

func (r *Runner) work(ctx context.Context, c Call, a Attempt) error {
	if a.Play != nil {
		r.leaveRecord(c, readFile(r.t, a.Play(c)))
		return nil
	}
	dir := c.Dir()
	mayCommit := c.tagMode() || strings.Contains(c.Arg("--allowedTools"), "Bash(git commit:*)") && c.Arg("--permission-mode") == "acceptEdits"
	if len(a.Commit)+len(a.Leave) > 0 && (!mayCommit || strings.Contains(c.Arg("--disallowedTools"), "Write")) {
		return fmt.Errorf("it may not edit and commit with %q", c.Args)
	}
	if a.Meanwhile != nil {
		a.Meanwhile()
		r.remote.follow()
	}
	for path, content := range a.Commit {
		writeFile(r.t, filepath.Join(dir, path), content)
	}
	if len(a.Commit) > 0 {
		git(r.t, dir, "add", "--all")
		git(r.t, dir, "commit", "--message", "Work of the agent")
		if c.tagMode() {
			_ = gitCommand(dir, "push", "origin", "HEAD").Run() // an agent that is refused carries on
		}
	}
	for path, content := range a.Leave {
		writeFile(r.t, filepath.Join(dir, path), content)
	}
	switch a.End {
	case Hangs:
		<-ctx.Done()
		return nil
	case HitsCap:
		a.Turns = c.MaxTurns
	}
	a.Turns = cmp.Or(a.Turns, min(3, c.MaxTurns))
	a.commented = c.tagMode() && !a.Silent && a.Say != ""
	r.leaveRecord(c, a.ExecutionFile())
	return nil
}

func (r *Runner) leaveRecord(c Call, content string) {
	file := filepath.Join(c.Env["RUNNER_TEMP"], "claude-execution-output.json")
	writeFile(r.t, file, content)
	writeFile(r.t, c.Env["GITHUB_OUTPUT"], "execution_file="+file+"\n")
}
