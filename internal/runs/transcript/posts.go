package transcript

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// posts is what came of the calls, the subagents' included, that would put the agent's answer before people.
type posts struct {
	made      bool     // one of them worked
	forbidden bool     // GitHub refused one, for the token's permissions
	rules     []string // for --allowedTools, which would have let the denied ones through
}

const commentRule = "Bash(gh pr comment:*)"

var (
	// Adding to a pending review shows nobody anything until it is submitted.
	postingTool = text.Pattern(`^mcp__.+__(?:(?:create|add|update|post|reply)_\w*(?:comment|review)|submit_\w+|\w+_review_write)$`)
	postingPath = text.Pattern(`/(?:comments|reviews)\b|\badd(?:Comment|PullRequestReview)`)
	sendsData   = text.Pattern(`^(?:-[fFd]|--(?:raw-field|field|input|data|json)|(?:-X|--method=)?(?:POST|PATCH|PUT)$)`)
)

// isPost reports whether a call writes a comment or a review, or hands the answer to a later step.
func isPost(tool string, commands []command) bool {
	if tool == "Bash" {
		return slices.ContainsFunc(commands, command.posts)
	}
	drafts := strings.Contains(tool, "pending") && !strings.Contains(tool, "submit")
	return tool == "StructuredOutput" || postingTool().MatchString(tool) && !drafts
}

func (c command) posts() bool {
	switch {
	case c.has("--help"):
		return false
	case c.program() == "curl", c.program() == "gh" && c.subcommand() == "api":
		return !c.has("GET") && postingPath().MatchString(c.String()) && slices.ContainsFunc(c.words, sendsData().MatchString)
	case c.program() == "gh":
		noun := slices.IndexFunc(c.words, func(word string) bool { return oneOf(word, "pr issue") })
		return noun >= 0 && noun+1 < len(c.words) && oneOf(c.words[noun+1], "comment review")
	}
	return false
}

func (p *posts) add(a action, call Call) {
	if !isPost(call.Tool, a.commands) {
		return
	}
	switch output := excerpt(call.Output); {
	case strings.Contains(output, "Resource not accessible by"): // a pipe may hide the command's failure
		p.forbidden = true
	case !a.Failed:
		p.made = true
	case strings.Contains(output, "No such tool available"):
		p.deny(call.Tool, a.input.Command)
	}
}

// deny notes a call that was not allowed, if it was one to post.
func (p *posts) deny(tool, script string) {
	commands := splitShell(script)
	if !isPost(tool, commands) {
		return
	}
	rule := text.Truncate(tool, maxName)
	if tool == "Bash" {
		rule = commentRule // also in place of curl and "gh api", which could do anything
		post := commands[slices.IndexFunc(commands, command.posts)]
		if prefix := strings.Join(post.prefix(), " "); prefix == "gh pr review" || prefix == "gh issue comment" {
			rule = "Bash(" + prefix + ":*)"
		}
	}
	if len(p.rules) < runs.MaxNames && !slices.Contains(p.rules, rule) {
		p.rules = append(p.rules, rule)
	}
}

func (p posts) allDenied() bool { return !p.made && (p.forbidden || len(p.rules) > 0) }

// Undelivered says why the run left people without an answer, and what would mend that. It is zero if it did not.
func (v Verdict) Undelivered() text.Problem {
	run := v.Run
	if run.Delivered() {
		return text.Problem{}
	}
	p := text.Problem{Cause: run.Reason, Remedy: "Re-run the job."}
	if shortfalls := run.Shortfalls(); len(shortfalls) > 0 {
		p.Cause = shortfalls[0].String()
	}
	switch {
	case run.Found(runs.AgentsRunning):
		p.Remedy = "Set `CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: 1` in the job's `env`, so that the agent waits for them."
	case run.Found(runs.PostsDenied) && v.posts.forbidden:
		p.Remedy = "Give the job `pull-requests: write`."
	case run.Found(runs.PostsDenied):
		p.Remedy = "Add `--allowedTools \"" + strings.Join(v.posts.rules, ",") + "\"` to `claude_args`, " +
			"and tell the agent to post with that alone, in a call of its own."
	case run.Found(runs.CutOff):
		p.Remedy = "Raise `CLAUDE_CODE_MAX_OUTPUT_TOKENS` in the job's `env`."
	case run.Outcome == agent.MaxBudget:
		p.Remedy = "Raise `--max-budget-usd`, or the config's `max_budget_usd`."
	case run.Found(runs.UnknownSkill), run.Outcome == agent.APIError:
		p.Remedy = "Then re-run the job."
	}
	p.Cause += "."
	return p
}
