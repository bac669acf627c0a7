package workflow

import (
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// ForegroundVariable makes Claude Code wait for its subagents, when it is set to 1.
const ForegroundVariable = "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"

// startsInBackground is the first release, as the N of v1.0.N, whose Claude Code (2.1.198)
// starts subagents in the background.
const startsInBackground = 162

var reviewCommand = text.Pattern(`(?m)^\s*/code-review:code-review\b`)

// RunsReviewPlugin reports whether the step's prompt is the command of Anthropic's code-review plugin.
func (s Step) RunsReviewPlugin() bool {
	return s.RunsAgentAction() && reviewCommand().MatchString(s.With.Get("prompt").Text)
}

// AbandonsSubagents reports whether the step runs the review plugin with its subagents in the background.
// The action then ends, green, before they have finished. [ForegroundVariable] is the cure.
func (a AgentStep) AbandonsSubagents() bool {
	set := strings.ToLower(a.Env(ForegroundVariable).Text)
	cured := set != "" && set != "0" && set != "false" ||
		strings.Contains(a.Step.With.Get("settings").Text, ForegroundVariable)
	return a.Step.RunsReviewPlugin() && !cured && a.Step.Release().Since(startsInBackground) != No
}
