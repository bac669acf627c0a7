package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// checkArgs finds what claude-code-action reads otherwise than a shell would.
func (e *exam) checkArgs(s site, args workflow.Value) {
	parsed, release := args.Args(), s.Step.Release()
	if i := slices.IndexFunc(parsed, func(a agent.Arg) bool { return a.Lost }); i >= 0 {
		e.report(release.Since(0), "args-comment", s.Workflow.Path, parsed[i].Line,
			fmt.Sprintf("%s and all after it are dropped, because a # stands in the middle of an earlier line", parsed[i].Flag), "give the comment a line of its own")
	}
	quoted := args.QuotedComment()
	if quoted.Text != "" {
		e.report(release.Since(skipsCommentLines), "args-comment", s.Workflow.Path, quoted.Line,
			fmt.Sprintf("claude-code-action drops each line that starts with #, even inside quotes, so the agent never sees %q",
				text.Truncate(quoted.Text, 40)),
			"start such lines with something else, such as ** for a heading")
	}
	if lost := afterCommentLine.FindStringSubmatch(args.Text); lost != nil && quoted.Text == "" {
		e.report(release.Since(skipsCommentLines).Not(), "args-comment", s.Workflow.Path, args.Line,
			fmt.Sprintf("before v1.0.%d, claude-code-action drops %s and all else after a comment line", skipsCommentLines, lost[1]), "move the comment out of claude_args")
	}
	// Early releases left more of the reading to Claude Code.
	sure := max(release.Since(skipsCommentLines), workflow.Maybe)
	parted := map[string]bool{}
	for _, found := range continuedFlag.FindAllStringSubmatch(args.Text, -1) {
		parted[found[1]] = true
	}
	for _, arg := range parsed {
		if parted[arg.Flag] && len(arg.Values) > 0 {
			e.report(sure, "args-syntax", s.Workflow.Path, arg.Line, arg.Flag+" loses its value, because a backslash does not continue a line here", "remove the backslash")
		}
		if i := slices.IndexFunc(arg.Values, func(word string) bool { return strings.HasPrefix(word, " --") }); i >= 0 && strings.Contains(arg.Raw, `\ --`) {
			e.report(sure, "args-syntax", s.Workflow.Path, arg.Line, strings.TrimSpace(arg.Values[i])+" is not read as a flag, because of the backslash before it", "remove the backslash")
		}
		if start := workflow.SplitRule(arg); start != "" {
			e.report(sure, "args-syntax", s.Workflow.Path, arg.Line, fmt.Sprintf("the tool rule that starts with %q is cut off there, so it matches nothing", start), "put the whole list in double quotes")
		}
	}
}

var (
	afterCommentLine = regexp.MustCompile(`(?ms)^[ \t]*#.*?^[ \t]*(--[\w-]+)`)
	continuedFlag    = regexp.MustCompile(`(--[\w-]+)[ \t]+\\\r?\n\s*[^\s-]`)
)
