package collect

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/workflow"
)

// An unseenError names a workflow that spends on Claude in a way that leaves no result in its log.
type unseenError struct{ file, how string }

func (e unseenError) Error() string {
	return e.file + " " + e.how + ", so what that costs cannot be seen, and is not counted"
}

// credentials are the variables from which Claude Code and the Agent SDK take theirs.
var credentials = []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}

// unseenSpending says how a step that is not claude-code-action spends on Claude, or returns "".
func unseenSpending(w workflow.Workflow, job workflow.Job, step workflow.Step) string {
	script := len(step.Agents()) > 0
	givenKey := step.Run.Text != "" &&
		slices.ContainsFunc(credentials, func(name string) bool { return step.Env.Has(name) || job.Env.Has(name) })
	// Beside an agent's step, a script that has the key most likely only checks it.
	hasAgent := func(s workflow.Step) bool { return len(s.Agents()) > 0 || s.Scopefit() != "" }
	switch compiled := strings.HasSuffix(w.Path, ".lock.yml"); {
	case compiled && (script || givenKey && workflow.NamesClaude(step.Run.Text)):
		return "runs Claude through GitHub's agentic workflows (gh-aw)"
	case compiled: // gh-aw hands every engine's key to the steps that check and redact secrets
		return ""
	case script:
		return "starts Claude Code from a script (claude -p)"
	case step.NamesAgentSDK():
		return "uses the Agent SDK"
	case givenKey && !slices.ContainsFunc(job.Steps, hasAgent):
		return "gives Anthropic's key to a program, which may use the Agent SDK or the API"
	}
	return ""
}
