package joblog

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// postingTool matches what may let the agent post: a tool beyond the file tools, or settings that may allow one.
var postingTool = text.Pattern(`mcp__|\bBash\b($|[^(])` +
	`|Bash\((gh (pr|issue) (comment|review)|gh( pr| issue)?[ :]*\*|gh api|curl|\*|[./])|--permission-mode|--dangerously|--settings`)

func (s *step) silence() runs.Silence {
	args := s.inputs["claude_args"]
	prompt := s.inputs["prompt"]
	switch {
	case s.tagMode, prompt == "":
		return "" // tag mode has a comment of its own
	case strings.Contains(args, "--json-schema"), s.inputs["display_report"] == "true":
		return "" // the answer goes to a later step, or to the summary
	case strings.HasPrefix(prompt, "/code-review:code-review"):
		if !strings.Contains(prompt, "--comment") {
			return runs.NoCommentFlag
		}
	case slices.ContainsFunc(s.messages, func(o *object) bool { return o.autoMode }):
		return "" // it may use tools that nobody listed
	case !strings.HasPrefix(prompt, "/") && s.inputs["settings"] == "" && !postingTool().MatchString(args+" "+s.inputs["allowed_tools"]):
		return runs.NoPostingTool // a slash command may bring its own tools
	}
	return ""
}
