package workflow

import "github.com/scopefit/scopefit/internal/agent"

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
