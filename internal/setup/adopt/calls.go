package adopt

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/workflow"
)

// ownPath returns the path that a "uses" names in this repository, if it does.
func ownPath(uses, repoName string) (string, bool) {
	name, _, _ := strings.Cut(uses, "@")
	for _, prefix := range []string{"./", strings.ToLower(repoName) + "/"} {
		if strings.HasPrefix(strings.ToLower(name), prefix) {
			return path.Clean(name[len(prefix):]), true
		}
	}
	return "", false
}

// called lists the repository's reusable workflows and composite actions that a file uses.
func called(repo fs.FS, w workflow.Workflow, repoName string) (paths []string) {
	for _, job := range w.Jobs {
		if name, own := ownPath(job.Uses.Text, repoName); own {
			paths = append(paths, name)
		}
	}
	for _, step := range w.Steps() {
		if dir, own := ownPath(step.Uses.Text, repoName); own && step.Scopefit() == "" && !isAgent(step) {
			paths = append(paths, path.Join(dir, "action.yml"), path.Join(dir, "action.yaml"))
		}
	}
	return slices.DeleteFunc(paths, func(name string) bool {
		_, err := fs.Stat(repo, name) // a job may check out or make what it uses
		return err != nil
	})
}

var (
	credential = pattern(`(?i)(anthropic|claude).api.key|claude.code.oauth.token`)
	// The command, at the start of one, with a flag that makes it run unattended.
	headless = pattern(`(?m)(^\s*|[|;&(]\s*|\btimeout \S+ )(claude|(npx|bunx) (-\S+ )*@anthropic-ai/claude-code\S*)( (.|\\\n)*\s|\s+)(-p|--print)(\s|$)`)
)

// outOfReach names the agents that a file may start by other means than a step
// of its own. With anyCall, each call to another repository's workflow counts: the user
// named the file, or the agent has been found nowhere else.
func outOfReach(w workflow.Workflow, repoName string, anyCall bool) (problems []Problem) {
	elsewhere := func(uses workflow.Value, what string) {
		if _, own := ownPath(uses.Text, repoName); !own {
			problems = append(problems, Problem{File: w.Path, Line: uses.Line,
				Message: fmt.Sprintf("this %s is in another repository: %s", what, uses.Text),
				Remedy:  "if it runs claude-code-action, run adopt in that repository and move the ref here; or copy it into this one"})
		}
	}
	for _, job := range w.Jobs {
		// With "secrets: inherit" only names can tell.
		if job.Uses.Text != "" && (anyCall || namesClaude(w.Path, job.ID, job.Name, job.Uses.Text) || credential().MatchString(job.YAML("secrets"))) {
			elsewhere(job.Uses, "workflow")
		}
	}
	for _, step := range w.Steps() {
		switch {
		case isAgent(step), step.Scopefit() != "":
		case namesClaude(step.Uses.Text), slices.ContainsFunc(step.With, func(input workflow.Entry) bool { return credential().MatchString(input.Key) }):
			elsewhere(step.Uses, "action")
		case headless().MatchString(step.Run.Text):
			problems = append(problems, Problem{File: w.Path, Line: step.Line, Message: "this script starts Claude Code itself",
				Remedy: "put a step with 'command: cap' before it, and pass that step's output max_turns to --max-turns"})
		}
	}
	return problems
}

func namesClaude(names ...string) bool {
	return strings.Contains(strings.ToLower(strings.Join(names, " ")), "claude")
}
