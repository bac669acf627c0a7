package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/scaffold/workflows"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A carry is what the new workflows take over from a user's own.
type carry struct {
	from      string
	options   workflows.Options
	triggers  workflow.Mapping // inputs that become keys of the config
	turnLimit string
	budgetUSD float64

	carried, notCarried []string // for the user; names only, since a value may be a secret

	references
}

// carryOver reads the claude-code-action step that is most like the one it
// will be replaced by: one that hears comments, else the first.
func carryOver(existing []workflow.Workflow) carry {
	var c carry
	for _, mustHear := range []bool{true, false} {
		for _, w := range existing {
			for job, step := range w.Steps() {
				if step.RunsClaude() && (w.Hears("issue_comment") || !mustHear) {
					c.read(w, job, step)
					return c
				}
			}
		}
	}
	return c
}

func (c *carry) read(w workflow.Workflow, job workflow.Job, agent workflow.Step) {
	c.from, c.turnLimit = w.Path, "no turn limit"
	c.options.IDToken = job.SignsInWithOIDC()
	if name, ref := agent.Action(); !strings.HasPrefix(strings.ToLower(name), "anthropics/") {
		c.options.AgentAction = agent.Uses.Text
	} else if ref != "v1" {
		c.leave("claude-code-action@%s: the new workflow uses @v1; pin that again if you pin actions", ref)
	}
	c.readSteps(job, agent)
	c.readJob(w, job)
	c.options.Env = c.settings("environment variable", agent.Env)
	for _, input := range agent.With {
		c.readInput(input, agent)
	}
	if turns := cmp.Or(agent.Env.Get(workflow.TurnsVariable), job.Env.Get(workflow.TurnsVariable), w.Env.Get(workflow.TurnsVariable)); turns.Text != "" {
		c.turnLimit = fmt.Sprintf("%s turns (line %d)", turns.Text, turns.Line)
	}
	if c.options.Model != "" {
		c.take("model %s", c.options.Model)
	}
	if len(c.options.Tools) > 0 {
		c.take("tools %s", strings.Join(c.options.Tools, ", "))
	}
}

func (c *carry) take(format string, args ...any) {
	c.carried = append(c.carried, fmt.Sprintf(format, args...))
}

func (c *carry) leave(format string, args ...any) {
	c.notCarried = append(c.notCarried, fmt.Sprintf(format, args...))
}

// move returns text as it must read in the new workflow. If it refers to
// something that is not there, move tells the user and returns false.
func (c *carry) move(what, text string) (string, bool) {
	moved, missing := c.resolve(text)
	if missing != "" {
		c.leave("%s: it uses %s, which the new workflow lacks", what, missing)
	}
	return moved, missing == ""
}

func (c *carry) settings(kind string, m workflow.Mapping) (all []workflows.Setting) {
	for _, e := range m {
		if e.Key == workflow.TurnsVariable {
			continue
		}
		if value, ok := c.move(kind+" "+e.Key, e.Text); ok {
			all = append(all, workflows.Setting{Name: e.Key, Value: value})
			c.take("%s %s", kind, e.Key)
		}
	}
	return all
}

// readInput sorts one input. Those from before v1 become the flags that
// replaced them.
func (c *carry) readInput(input workflow.Entry, agent workflow.Step) {
	switch key := strings.ToLower(input.Key); key {
	case "claude_args":
		c.readArgs(input.Args())
	case "max_turns":
		if agent.Legacy() {
			c.turnLimit = fmt.Sprintf("%s turns (line %d)", input.Text, input.Line)
		} else if !strings.Contains(agent.With.Get("claude_args").Text, "--max-turns") {
			c.turnLimit = fmt.Sprintf("no turn limit (v1 ignores max_turns: %s on line %d)", input.Text, input.Line)
		}
	case "timeout_minutes":
		c.options.AgentMinutes, _ = strconv.Atoi(input.Text) // 0 leaves the default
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
	case "additional_permissions":
		c.leave("input %s: the agent uses the job's token, so add them to the job's permissions", key)
	default:
		if flag := workflow.FlagFor(key); flag != "" {
			value := strings.TrimSpace(input.Text)
			c.readArgs([]workflow.Arg{{Flag: flag, Values: []string{value}, Raw: flag + " " + shellQuote(value)}})
		} else if workflows.Reserved(key) {
			c.leave("input %s: the new workflow sets it", key)
		} else {
			c.options.With = append(c.options.With, c.settings("input", workflow.Mapping{input})...)
		}
	}
}

func (c *carry) readArgs(args []workflow.Arg) {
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
		raw, ok := c.move(what, arg.Raw)
		if !ok {
			continue
		}
		values, _ := c.resolve(strings.Join(arg.Values, ","))
		switch arg.Flag {
		case "--model":
			c.options.Model = values
		case "--allowedTools", "--allowed-tools":
			c.options.Tools = append(c.options.Tools, splitTools(values)...)
		case "--max-budget-usd":
			c.budgetUSD, _ = strconv.ParseFloat(values, 64) // 0 leaves the starter's
		default:
			c.options.ClaudeArgs = strings.TrimSpace(c.options.ClaudeArgs + " " + raw)
			c.take("%s", what)
		}
	}
}

// splitTools cuts at commas and line ends, but not inside a rule's brackets.
func splitTools(list string) []string {
	depth := 0
	tools := strings.FieldsFunc(list, func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		return depth == 0 && (r == ',' || r == '\n')
	})
	for i := range tools {
		tools[i] = strings.TrimSpace(tools[i])
	}
	return slices.DeleteFunc(tools, func(tool string) bool { return tool == "" || tool[0] == '#' })
}

// shellQuote keeps to one line, since claude-code-action drops a line that
// starts with #, even inside quotes.
func shellQuote(s string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ").Replace(s) + `"`
}

// apply returns the config to start a repository with: cfg, with the old
// workflow's triggers and a budget.
func (c *carry) apply(cfg config.Config) config.Config {
	for input, setting := range map[string]*string{
		"trigger_phrase": &cfg.Trigger.Phrase, "label_trigger": &cfg.Trigger.Label, "assignee_trigger": &cfg.Trigger.Assignee,
	} {
		if old := c.triggers.Get(input); old.Text != "" {
			*setting = strings.TrimSpace(old.Text)
		}
	}
	cfg.Trigger.Assignee = strings.TrimPrefix(cfg.Trigger.Assignee, "@")
	cfg.Limits.MaxBudgetUSD = cmp.Or(max(c.budgetUSD, 0), cfg.Limits.MaxBudgetUSD, starterBudgetUSD)
	return cfg
}
