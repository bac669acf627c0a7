package scaffold

import (
	"maps"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

var (
	credentialAction   = text.Pattern(`(?i)auth\b|login|credential|secret|vault`)
	credentialVariable = text.Pattern(`\b(ANTHROPIC|CLAUDE_CODE|AWS|GOOGLE|AZURE)_\w+=`)
)

// signInSteps tells, by index, which set-up steps the agent cannot start without: those
// that get its credentials, and those whose outputs it or one of them reads.
func signInSteps(setup []workflow.Step, agent workflow.Step) []bool {
	needed := make([]bool, len(setup))
	read := neededBySetup([]workflow.Step{agent})
	for i, step := range slices.Backward(setup) {
		action, _ := step.Action()
		needed[i] = step.SignsInWithOIDC() || step.ID != "" && read[step.ID] ||
			!workflow.IsLocal(action) && credentialAction().MatchString(action) ||
			strings.Contains(step.Run.Text, "GITHUB_ENV") && credentialVariable().MatchString(step.Run.Text)
		if needed[i] {
			maps.Copy(read, neededBySetup([]workflow.Step{step}))
		}
	}
	return needed
}
