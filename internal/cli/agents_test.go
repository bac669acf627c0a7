package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/workspace"
)

// doctor, adopt, audit and the dispatcher are each given the same repository, and must all see the same in it.
func TestEveryCommandFindsTheSameAgent(t *testing.T) {
	const (
		own       = ".github/workflows/own.yml"
		target    = ".github/workflows/scopefit-claude.yml"
		onMention = "on: issue_comment\njobs:\n  own:\n    if: contains(github.event.comment.body, '@claude')\n" +
			"    permissions: write-all\n    steps:\n"
	)
	for name, c := range map[string]struct {
		files                map[string]string
		doctor, adopt, audit string // what each says
		model                string // of the run that is dispatched, if any
	}{
		"a script that calls claude by its path": {
			files:  map[string]string{own: onMention + "      - run: ~/.local/bin/claude -p Fix\n"},
			doctor: own + ":7: warning: this run has no turn limit",
			adopt:  own + ":7: left as it is: this script starts Claude Code itself",
			audit:  own + " starts Claude Code from a script",
		},
		"a composite action two folders down, called by the repository's name": {
			files: map[string]string{
				own:                       onMention + "      - uses: acme/shop/tools/ai/fix@main\n",
				"tools/ai/fix/action.yml": "runs:\n  using: composite\n  steps:\n    - uses: anthropics/claude-code-action@v1\n",
			},
			doctor: "tools/ai/fix/action.yml:4: warning: this run has no turn limit",
			adopt:  "tools/ai/fix/action.yml:4: adopted",
			audit:  `"path": "` + own,
		},
		"a required input model": {
			files: map[string]string{
				target: strings.NewReplacer("mode: {}", "mode: {}\n      model: {required: true}", `"true"`, "echo ${{ inputs.max_turns }}").
					Replace(githubtest.DispatchWorkflow),
				".github/scopefit.yml": "rules: [{model: haiku}]",
			},
			doctor: "no problems",
			adopt:  "Found no step",
			audit:  `"missing": []`,
			model:  "haiku",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAudited(t, githubtest.Options{})
			checkout := t.TempDir()
			for _, args := range []string{"init -q", "remote add origin https://example.test/acme/shop"} {
				if err := exec.Command("git", append([]string{"-C", checkout}, strings.Fields(args)...)...).Run(); err != nil {
					t.Skip("no git to name the repository:", err)
				}
			}
			w.SetFile(target, githubtest.DispatchWorkflow)
			for path, content := range c.files {
				w.SetFile(path, content)
				if err := workspace.Create(filepath.Join(checkout, path), content); err != nil {
					t.Fatal(err)
				}
			}
			says := func(want string, args ...string) {
				t.Helper()
				var out strings.Builder
				root := (&app{stdout: &out, stderr: &out, getenv: func(name string) string { return w.env[name] }}).rootCommand()
				root.SetArgs(args)
				if err := root.ExecuteContext(t.Context()); err != nil || !strings.Contains(out.String(), want) {
					t.Errorf("%s: want %q, got %v:\n%s", args[0], want, err, &out)
				}
			}
			says(c.doctor, "doctor", checkout)
			says(c.adopt, "adopt", "--dry-run", checkout)

			if c.files[own] == "" { // else the run below would be of a file that is gone
				w.SetFile(own, "on: push\njobs: {own: {steps: [{run: make}]}}")
			}
			past := w.AddRun(githubtest.Run{Workflow: "own.yml", Conclusion: "success"})
			w.AddLog(past.ID, githubtest.Log{Job: "own", Text: costs(2).Text})
			says(c.audit, "audit", "--json", "--repo", "acme/shop")

			w.Grant("alice", "write")
			issue := w.OpenIssue("alice", "Crash on save", "").Number
			w.runAsDispatcher(w.Comment(issue, "alice", "@claude fix this"))
			says("", "action")
			var models []string
			for _, run := range w.Runs() {
				if run.ID != past.ID {
					models = append(models, "model "+run.Inputs["model"])
				}
			}
			if c.model != "" {
				w.equal(models, []string{"model " + c.model})
			} else if said := w.Issue(issue).Comments; models != nil || !strings.Contains(said[len(said)-1].Body, own) {
				t.Errorf("dispatched %q, and said %v", models, said)
			}
		})
	}
}

// runAsDispatcher sets the environment of a step with command: dispatch.
func (w *audited) runAsDispatcher(hook githubtest.Hook) {
	for _, name := range []string{"GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_STEP_SUMMARY"} {
		w.env[name] = filepath.Join(w.TempDir(), name)
	}
	if err := os.WriteFile(w.env["GITHUB_EVENT_PATH"], hook.Payload, 0o600); err != nil {
		w.Fatal(err)
	}
	w.env["GITHUB_EVENT_NAME"] = hook.Name
	w.env["GITHUB_API_URL"] = w.gh.URL
	w.env["GITHUB_SERVER_URL"] = w.gh.URL
	w.env["GITHUB_REPOSITORY"] = "acme/shop"
	w.env["INPUT_COMMAND"] = "dispatch"
	w.env["INPUT_GITHUB_TOKEN"] = w.gh.ActionsToken("write-all")
}
