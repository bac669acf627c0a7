package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/setup/scaffold/workflows"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A carry is what the new workflows take over from a user's own.
type carry struct {
	source
	from       string
	options    workflows.Options
	triggers   workflow.Mapping // inputs that become keys of the config
	args       []string         // of claude_args, that stay there
	turnLimit  string
	budgetUSD  float64
	signsIn    bool   // its credentials were carried
	lostSignIn string // a step that signed in to a cloud, and could not be carried

	carried, notCarried []string // for the user; names only, since a value may be a secret

	references
}

// carryOver reads the claude-code-action step that the new workflow
// will replace.
func carryOver(existing []workflow.Workflow, phrase string, dispatched, pinned bool) carry {
	old, found := findSource(existing, phrase)
	if !found {
		return carry{notCarried: passedOver(existing), options: workflows.Options{Pinned: pinned}}
	}
	w, job, agent := old.workflow, old.job, old.agent
	c := carry{source: old, from: w.Path, turnLimit: "no turn limit", references: newReferences(old.caller, dispatched)}
	if old.ours() {
		c.turnLimit = "a cap sized for each request"
	}
	c.options.Pinned = pinned
	c.options.IDToken = job.SignsInWithOIDC()
	switch _, ref := agent.Action(); {
	case agent.Legacy(): // a fork too, since it would not read the limits
		c.leave("%s: the new workflow uses anthropics/claude-code-action@v1", agent.Uses.Text)
	case agent.Forked():
		c.options.AgentAction = agent.Uses.Text
	case pinned:
		c.leave("the release of claude-code-action: the new workflow pins one that it is known to work with")
	case ref != "v1":
		c.leave("claude-code-action@%s: the new workflow uses @v1; pin that again if you pin actions", ref)
	}
	c.readSteps(job, agent)
	c.readJob(w, job)
	c.readLosses(old)
	c.options.Env = c.settings("environment variable", agent.Env)
	for _, input := range agent.With {
		c.readInput(input, agent)
	}
	c.options.ClaudeArgs = strings.Join(c.args, " ")
	c.readMinutes(cmp.Or(agent.With.Get("timeout_minutes").Text, agent.Minutes.Text, job.Minutes.Text))
	variable := func(name string) workflow.Entry {
		return cmp.Or(agent.Env.Get(name), job.Env.Get(name), w.Env.Get(name))
	}
	c.readCredentials(variable)
	if turns := variable(workflow.TurnsVariable); turns.Text != "" {
		c.turnLimit = fmt.Sprintf("%s turns (line %d)", turns.Text, turns.Line)
	}
	if c.options.Model != "" {
		c.take("model %s", c.options.Model)
	}
	if len(c.options.Tools) > 0 {
		c.take("tools %s", strings.Join(c.options.Tools, ", "))
	}
	return c
}

// readCredentials sees that the new workflow signs in as the old one did. A key
// in the environment becomes an input, or the default key would be added beside
// it. Where nothing could be carried, the default key is what remains.
func (c *carry) readCredentials(variable func(name string) workflow.Entry) {
	signsIn := func(s workflows.Setting) bool {
		return s.Value != "" && s.Value != "false" && slices.Contains([]string{
			"anthropic_api_key", "claude_code_oauth_token", "anthropic_federation_rule_id", "use_bedrock", "use_vertex", "use_foundry",
		}, strings.ToLower(s.Name))
	}
	for _, input := range []string{"anthropic_api_key", "claude_code_oauth_token"} {
		if value, missing := c.resolve(variable(input).Text); value != "" && missing == "" && !slices.ContainsFunc(c.options.With, signsIn) {
			c.setInput(input, value)
		}
	}
	if c.signsIn = slices.ContainsFunc(c.options.With, signsIn); !c.signsIn {
		c.setInput("anthropic_api_key", "${{ secrets.ANTHROPIC_API_KEY }}")
	}
}

func (c *carry) setInput(name, value string) {
	others := slices.DeleteFunc(c.options.With, func(s workflows.Setting) bool { return strings.EqualFold(s.Name, name) })
	c.options.With = slices.Insert(others, 0, workflows.Setting{Name: name, Value: value})
}

// maxAgentMinutes lets a job with two agent steps end within GitHub's six hours.
const maxAgentMinutes = 170

func (c *carry) readMinutes(timeout string) {
	if minutes, err := strconv.Atoi(timeout); err == nil && minutes > 0 {
		c.options.AgentMinutes = min(minutes, maxAgentMinutes)
		c.take("time-out, as %s for each agent step", text.Count(c.options.AgentMinutes, "minute"))
	} else if timeout != "" {
		c.leave("time-out: it is not a plain number")
	}
}

func (c *carry) take(format string, args ...any) {
	c.carried = append(c.carried, fmt.Sprintf(format, args...))
}

func (c *carry) leave(format string, args ...any) {
	c.notCarried = append(c.notCarried, fmt.Sprintf(format, args...))
}

// move returns old text as it must read in the new workflow. If it refers to
// something that is not there, move tells the user and returns false.
func (c *carry) move(what, old string) (string, bool) {
	moved, missing := c.resolve(old)
	writtenByInit := c.ours() && missing == "steps.prepare" // the new workflow has its own
	if missing != "" && !writtenByInit {
		c.leave("%s: it uses %s, which the new workflow cannot count on", what, missing)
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
