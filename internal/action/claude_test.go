//go:build integration

package action_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/claudetest"
)

// realAgent runs Claude Code itself on the prompt and the arguments that the workflow gives its step.
func realAgent(t *testing.T, api *claudetest.API) attempt {
	claude := claudetest.New(t, api)
	claude.Env = append(claude.Env, "GIT_AUTHOR_NAME=claude", "GIT_COMMITTER_NAME=claude", "EMAIL=claude@example.com")
	return attempt{Play: func(call acttest.Call) string {
		claude.Dir = call.Dir()
		for _, name := range []string{"SCOPEFIT_MAX_TURNS", "SCOPEFIT_ATTEMPT", "SCOPEFIT_BRIEF", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"} {
			claude.Env = append(claude.Env, name+"="+call.Env[name])
		}
		return claude.Run(call.Prompt(), call.Args...)
	}}
}

func TestIntegrationClaudeCodeIsCappedResumedAndDelivered(t *testing.T) {
	inShapes(t, []shape{withServer}, "profile: classic", func(t *testing.T, in *installation) {
		outside := filepath.Join(t.TempDir(), "outside.txt")
		script := []claudetest.Reply{claudetest.Write(outside, "no"), claudetest.Bash("git push origin HEAD:main")}
		for part := range 28 {
			name := "part" + strings.Repeat("s", part)
			script = append(script, claudetest.Write(name, name))
		}
		api := claudetest.NewAPI(t, append(script,
			claudetest.Bash("git add part && git commit -m 'Add the first part'"), claudetest.Bash("go test ./..."), claudetest.Say("All parts are in."))...)
		agent := realAgent(t, api)

		in.ends(in.on(in.OpenIssue("alice", "Crash on save", "@claude fix the bug"), agent, agent), "success")
		holds(t, in.lastRecord(), `"turns":33`, `"extended":true`, `"outcome":"success"`, `"denials":{"Bash":1,"Write":1}`)
		holds(t, in.runner.Git("log", "--format=%s", workBranch), "Add the first part", "Save work on #1")
		holds(t, in.thread(1), "All parts are in.", "33 of 45")
		heard := api.Heard()
		holds(t, heard[len(heard)-1], "Crash on save", "used 27 of your 30 turns", "You ran out of turns")
	})
}

func TestIntegrationClaudeCodeCannotWriteWhenAsked(t *testing.T) {
	inShapes(t, []shape{withServer}, "", func(t *testing.T, in *installation) {
		api := claudetest.NewAPI(t, claudetest.Bash("cat save.go"), claudetest.Write("new.go", "no"), claudetest.Bash("touch new.go"),
			claudetest.Bash("echo files: && ls"), claudetest.Say("It is broken."))
		in.ends(in.on(in.OpenIssue("alice", "Saving", "@claude how does saving work?"), realAgent(t, api)), "success")
		heard := api.Heard()
		holds(t, heard[len(heard)-1], "broken", "files:\ngo.mod\nsave.go")
		holds(t, in.thread(1), "It is broken.")
	})
}
