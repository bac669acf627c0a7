package adopt

import (
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

var credential = pattern(`(?i)(anthropic|claude).api.key|claude.code.oauth.token`)

// outOfReach names the agents that a file may start by other means than a step
// of its own. With anyCall, each call to another repository's workflow counts: the user
// named the file, or the agent has been found nowhere else.
func outOfReach(repo *workflow.Repo, w workflow.Workflow, anyCall bool) (problems []text.Problem) {
	elsewhere := func(uses workflow.Value, what string) {
		if _, own := repo.OwnPath(uses.Text); !own {
			problems = append(problems, text.Problem{File: w.Path, Line: uses.Line,
				Cause:  fmt.Sprintf("this %s is in another repository: %s", what, uses.Text),
				Remedy: "if it runs claude-code-action, run adopt in that repository and move the ref here; or copy it into this one"})
		}
	}
	for _, job := range w.Jobs {
		// With "secrets: inherit" only names can tell.
		named := workflow.NamesClaude(w.Path, job.ID, job.Name, job.Uses.Text)
		if job.Uses.Text != "" && (anyCall || named || credential().MatchString(job.YAML("secrets"))) {
			elsewhere(job.Uses, "workflow")
		}
	}
	isCredential := func(input workflow.Entry) bool { return credential().MatchString(input.Key) }
	for _, step := range w.Steps() {
		switch {
		case step.RunsAgentAction(), step.Scopefit() != "":
		case workflow.NamesClaude(step.Uses.Text), slices.ContainsFunc(step.With, isCredential):
			elsewhere(step.Uses, "action")
		case step.ClaudeCommands() > 0:
			problems = append(problems, text.Problem{File: w.Path, Line: step.Line,
				Cause:  "this script starts Claude Code itself",
				Remedy: "put a step with 'command: cap' before it, and pass that step's output max_turns to --max-turns"})
		}
	}
	return problems
}
