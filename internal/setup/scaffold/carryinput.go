package scaffold

import (
	"cmp"
	"fmt"
	"slices"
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
		} else if input.Text != "" && !c.ours() {
			c.leave("input %s: the config takes no expression", key)
		}
	case "allowed_non_write_users":
		c.leave("input %s: scopefit runs only for people with write access", key)
	case "direct_prompt", "override_prompt", "prompt", "mode": // these ask for nothing, or the step would not be the source
	default:
		if flag := workflow.FlagFor(key); flag != "" {
			value := strings.TrimSpace(input.Text)
			if value == "" {
				return
			}
			c.readArgs([]agent.Arg{{Flag: flag, Values: []string{value}, Raw: flag + " " + agent.Quote(value)}})
		} else if !workflows.Reserved(key) {
			c.options.With = append(c.options.With, c.settings("input", workflow.Mapping{input})...)
		} else if !c.ours() {
			c.leave("input %s: the new workflow sets it", key)
		}
	}
}

func (c *carry) readArgs(args []agent.Arg) {
	inRule := false // after a rule such as Bash(git diff --stat), whose end looks like a flag
	for _, arg := range detachExpressions(args) {
		what := "argument " + cmp.Or(arg.Flag, arg.Raw)
		if inRule = inRule && strings.Count(arg.Raw, ")") > strings.Count(arg.Raw, "("); inRule {
			continue
		}
		if arg.Lost {
			c.leave("%s: it follows a # and never took effect", what)
			continue
		}
		if arg.Flag == "--max-turns" {
			c.turnLimit = fmt.Sprintf("%s turns (line %d)", arg.Value(), arg.Line)
			continue
		}
		if workflow.SplitRule(arg) != "" {
			if arg, inRule = c.mendRules(arg); arg.Value() == "" {
				continue
			}
		}
		raw, ok := c.move(what, arg.Raw)
		if !ok {
			continue
		}
		values, _ := c.resolve(strings.Join(arg.Values, ","))
		budget, err := strconv.ParseFloat(values, 64)
		switch {
		case arg.Flag == "--model":
			c.options.Model = values
		case (arg.Flag == "--allowedTools" || arg.Flag == "--allowed-tools") && !endsFree(arg):
			c.options.Tools = append(c.options.Tools, agent.SplitTools(values)...)
		case arg.Flag == "--max-budget-usd" && err != nil:
			c.leave("%s: the config takes only a number", what)
		case arg.Flag == "--max-budget-usd":
			c.budgetUSD = budget // 0 leaves the starter's
		default:
			c.args = append(c.args, raw)
			c.take("%s", what)
		}
	}
}

// mendRules joins the tool rules that fell to pieces for want of quotes. It
// leaves out one that does not end within the argument, and reports that.
func (c *carry) mendRules(arg agent.Arg) (mended agent.Arg, unended bool) {
	rules := agent.SplitTools(strings.Join(arg.Values, " "))
	open := slices.IndexFunc(rules, func(rule string) bool { return strings.Count(rule, "(") > strings.Count(rule, ")") })
	if unended = open >= 0; unended {
		c.leave("the rules of %s from %q on: they are cut off for want of quotes", arg.Flag, rules[open])
		rules = rules[:open]
	} else {
		c.take("the rules of %s, with the quotes that they lacked to take effect", arg.Flag)
	}
	arg.Values = []string{strings.Join(rules, ",")}
	arg.Raw = arg.Flag + " " + agent.Quote(arg.Value())
	return arg, unended
}

// detachExpressions makes an argument of each expression that follows a flag's
// one value. It may stand for flags of its own, such as a guard, and must not
// share that flag's fate.
func detachExpressions(args []agent.Arg) (all []agent.Arg) {
	for _, arg := range args {
		var free []agent.Arg
		for !workflow.ListsTools(arg.Flag) && endsFree(arg) { // in a list it may be more of the list
			n := len(arg.Values)
			word := arg.Values[n-1]
			free = slices.Insert(free, 0, agent.Arg{Values: []string{word}, Raw: word, Line: arg.Line, Lost: arg.Lost})
			arg.Values, arg.Raw = arg.Values[:n-1], strings.TrimSuffix(arg.Raw, " "+word)
		}
		all = append(append(all, arg), free...)
	}
	return all
}

// endsFree reports whether an expression in no quotes follows the flag's first value.
func endsFree(arg agent.Arg) bool {
	n := len(arg.Values)
	return n > 1 && strings.HasPrefix(arg.Values[n-1], "${{") && strings.HasSuffix(arg.Raw, " "+arg.Values[n-1])
}
