package scaffold

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/setup/scaffold/workflows"
	"github.com/scopefit/scopefit/internal/workflow"
)

// readInput sorts one input. Those from before v1 become the flags that
// replaced them.
func (c *carry) readInput(input workflow.Entry, step workflow.Step) {
	switch key := strings.ToLower(input.Key); key {
	case "claude_args":
		c.readArgs(input.Args())
	case "max_turns":
		if step.Legacy() {
			c.turnLimit = fmt.Sprintf("%s turns (line %d)", input.Text, input.Line)
		} else if !strings.Contains(step.With.Get("claude_args").Text, "--max-turns") {
			c.turnLimit = fmt.Sprintf("no turn limit (v1 ignores max_turns: %s on line %d)", input.Text, input.Line)
		}
	case "timeout_minutes": // see readMinutes
	case "experimental_allowed_domains":
		c.leave("input %s: claude-code-action v1 does not have it", key)
	case "branch_prefix":
		c.leave("input %s: scopefit names the branch, so that later requests continue it", key)
	case "use_commit_signing":
		c.leave("input %s: it commits through the API, and scopefit pushes with git", key)
	case "claude_env":
		var env workflow.Mapping
		for line := range strings.Lines(input.Text) {
			if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok && name != "" && name[0] != '#' {
				env = append(env, workflow.Entry{Key: name, Value: workflow.Value{Text: strings.Trim(value, ` "'`)}})
			}
		}
		c.options.Env = append(c.options.Env, c.settings("environment variable", env)...)
	case "trigger_phrase", "label_trigger", "assignee_trigger":
		if input.Text != "" && !input.Computed() {
			c.triggers = append(c.triggers, input)
		}
	case "allowed_non_write_users":
		c.leave("input %s: scopefit runs only for people with write access", key)
	case "direct_prompt", "override_prompt", "prompt", "mode":
		c.leave("input %s: the request is the prompt; standing instructions belong in CLAUDE.md", key)
	default:
		if flag := workflow.FlagFor(key); flag != "" {
			value := strings.TrimSpace(input.Text)
			if value == "" {
				return
			}
			c.readArgs([]agent.Arg{{Flag: flag, Values: []string{value}, Raw: flag + " " + agent.Quote(value)}})
		} else if workflows.Reserved(key) {
			c.leave("input %s: the new workflow sets it", key)
		} else {
			c.options.With = append(c.options.With, c.settings("input", workflow.Mapping{input})...)
		}
	}
}

func (c *carry) readArgs(args []agent.Arg) {
	for _, arg := range args {
		what := "argument " + cmp.Or(arg.Flag, arg.Raw)
		if arg.Lost {
			c.leave("%s: it follows a # and never took effect", what)
			continue
		}
		if arg.Flag == "--max-turns" {
			c.turnLimit = fmt.Sprintf("%s turns (line %d)", arg.Value(), arg.Line)
			continue
		}
		if c.ownTask && (strings.HasSuffix(arg.Flag, "system-prompt") || arg.Flag == "--json-schema" || arg.Flag == "--agent") {
			c.leave("%s: it belongs to that workflow's own task", what)
			continue
		}
		raw, ok := c.move(what, arg.Raw)
		if !ok {
			continue
		}
		values, _ := c.resolve(strings.Join(arg.Values, ","))
		switch arg.Flag {
		case "--model":
			c.options.Model = values
		case "--allowedTools", "--allowed-tools":
			c.options.Tools = append(c.options.Tools, agent.SplitTools(values)...)
		case "--max-budget-usd":
			c.budgetUSD, _ = strconv.ParseFloat(values, 64) // 0 leaves the starter's
		default:
			c.args = append(c.args, raw)
			c.take("%s", what)
		}
	}
}
