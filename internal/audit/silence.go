package audit

import (
	"regexp"
	"slices"
	"strings"
)

// A Silence is a reason why a step cannot post its answer. A log does not show
// what was posted, but its inputs show when nothing could be.
type Silence string

// The reasons.
const (
	NoCommentFlag Silence = "no_comment_flag" // the review plugin, without --comment
	NoPostingTool Silence = "no_posting_tool"
)

// postingTool matches what may let the agent post: a tool beyond the file tools, or settings that may allow one.
var postingTool = regexp.MustCompile(`mcp__|\bBash\b($|[^(])|Bash\((gh (pr|issue) (comment|review)|gh( pr| issue)?[ :]*\*|gh api|curl|\*|[./])|--permission-mode|--dangerously|--settings`)

func (s *step) silence() Silence {
	args := s.inputs["claude_args"]
	prompt := s.inputs["prompt"]
	switch {
	case s.tagMode, prompt == "":
		return "" // tag mode has a comment of its own
	case strings.Contains(args, "--json-schema"), s.inputs["display_report"] == "true":
		return "" // the answer goes to a later step, or to the summary
	case strings.HasPrefix(prompt, "/code-review:code-review"):
		if !strings.Contains(prompt, "--comment") {
			return NoCommentFlag
		}
	case slices.ContainsFunc(s.messages, func(o *object) bool { return o.autoMode }):
		return "" // it may use tools that nobody listed
	case !strings.HasPrefix(prompt, "/") && s.inputs["settings"] == "" && !postingTool.MatchString(args+" "+s.inputs["allowed_tools"]):
		return NoPostingTool // a slash command may bring its own tools
	}
	return ""
}
