package workflow

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
)

// Args lists the flags of claude_args, each with its line in the file.
func (v Value) Args() []agent.Arg {
	parsed, _ := agent.ParseArgs(v.Text) // claude-code-action too reads on past a stray quote
	args := parsed.List()
	for i := range args {
		if !v.literal {
			args[i].Line = 0
		}
		args[i].Line += v.Line
	}
	return args
}

// QuotedComment is the line that [agent.Args.QuotedComment] finds, or the zero Value.
func (v Value) QuotedComment() Value {
	parsed, _ := agent.ParseArgs(v.Text)
	n, found := parsed.QuotedComment()
	if !found {
		return Value{}
	}
	comment := Value{Text: strings.TrimSpace(strings.Split(v.Text, "\n")[n]), Line: v.Line}
	if v.literal {
		comment.Line += n
	}
	return comment
}

// SplitRule returns the start of the first tool rule that has fallen to pieces
// for want of quotes, as in --allowedTools Bash(make lint), or "".
func SplitRule(arg agent.Arg) string {
	if !ListsTools(arg.Flag) {
		return ""
	}
	for _, word := range arg.Values {
		if rules := agent.SplitTools(word); len(rules) > 0 {
			if last := rules[len(rules)-1]; strings.Count(last, "(") > strings.Count(last, ")") && !strings.Contains(last, "${{") {
				return last
			}
		}
	}
	return ""
}

// ListsTools reports whether the values of a flag are tool rules.
func ListsTools(flag string) bool {
	return slices.Contains([]string{"--allowedTools", "--allowed-tools", "--disallowedTools", "--disallowed-tools"}, flag)
}

// FreeExpressions returns the expressions that stand where no flag expects a value, and so may be whole flags.
func FreeExpressions(args ...agent.Arg) (free []string) {
	for _, arg := range args {
		for i, word := range arg.Values {
			if strings.HasPrefix(word, "${{") && (i > 0 || arg.Flag == "") {
				free = append(free, word)
			}
		}
	}
	return free
}
