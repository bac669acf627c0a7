package audit

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// This file has the checks for work that did not get done.

// died reports whether the run ended in an error. One that left no result may only have been cancelled.
func died(r runs.Run) bool { return r.Outcome == agent.APIError || r.Outcome == agent.Error }

func isReview(r runs.Run) bool { return joblog.JobKind(r) == sizing.PullReview }

// deadRuns are the job's latest runs if they all died, and if there are enough of them to rule out bad luck.
func (s subject) deadRuns() []runs.Run {
	const enough = 3
	ended := filter(s.Job.runs, func(r runs.Run) bool { return r.Outcome != agent.Incomplete })
	first := len(ended)
	for first > 0 && died(ended[first-1]) {
		first--
	}
	if len(ended)-first < enough {
		return nil
	}
	return ended[first:]
}

func (s subject) dead() Finding {
	affected := s.deadRuns()
	if affected == nil {
		return Finding{}
	}
	f := Finding{
		Title:    fmt.Sprintf("The last %s failed", text.Count(len(affected), "run")),
		Detail:   "The error is at the end of each run's log.",
		affected: affected, remedy: remedy{advice: "Mend the job whose runs all fail"},
	}
	if cost(affected) == 0 {
		f.Detail = "They died before the model answered. The usual causes are an expired key or token, " +
			"a usage limit, an empty credit balance and a retired model."
	}
	if at := affected[0].At; !at.IsZero() {
		f.facts = "The first failed on " + shortDate(at) + "."
	}
	f.remedy.edit = "# If the log shows no error, in the step's inputs (not if the log is public):\nshow_full_output: true"
	return f
}

func (s subject) failedOverCount() Finding {
	affected := filter(s.runs, func(r runs.Run) bool { return r.Log.FailedOverCount })
	if len(affected) == 0 {
		return Finding{}
	}
	last := affected[len(affected)-1]
	passedSince := func(r runs.Run) bool {
		return r.At.After(last.At) && r.Outcome == agent.Success && r.Turns > last.MaxTurns && !r.JobFailed
	}
	return Finding{
		Title: "The action failed " + s.share(affected) + " that had finished",
		Detail: "Given --max-turns N, the action counts each parallel tool call as a turn, and fails a finished run " +
			"whose count is over N. Written with an equals sign, the limit still holds and the job passes.",
		affected: affected,
		remedy: remedy{
			advice: "Write --max-turns with an equals sign",
			edit:   inArgs + fmt.Sprintf("--max-turns=%d", max(s.Cap, last.MaxTurns)),
			done:   slices.ContainsFunc(s.runs, passedSince) && s.Cap == last.MaxTurns,
		},
	}
}

func (s subject) silent() Finding {
	affected := filter(s.runs, func(r runs.Run) bool { return r.Log.Silent != "" && isReview(r) && r.Outcome == agent.Success })
	f := Finding{
		Title: text.Count(len(affected), "review") + " succeeded with no way to post",
		Detail: "A step with a prompt posts no comment of its own, and this one allows no tool that does. " +
			"Unless a later step or the repository's settings see to it, nobody read these reviews.",
		affected: affected,
		remedy: remedy{
			advice: "Give reviews a way to post",
			edit:   "# In the step's claude_args; and tell the agent to use it:\n--allowedTools \"Bash(gh pr comment:*)\"",
			done:   s.latest().Log.Silent == "" && s.latest().Delivered(),
		},
	}
	if len(affected) > 0 && affected[len(affected)-1].Log.Silent == runs.NoCommentFlag {
		f.Detail = "Without --comment the review plugin posts nothing."
		f.remedy.edit = "# At the end of the step's prompt:\n--comment"
	}
	return f
}

// undelivered finds the reviews that only record can tell from real ones.
func (s subject) undelivered() Finding {
	affected := filter(s.runs, func(r runs.Run) bool {
		hollow := r.Found(runs.PostsDenied) || r.Found(runs.AgentsRunning)
		return hollow && isReview(r) && !r.JobFailed && r.Log.Silent == ""
	})
	f := Finding{
		Title:    s.share(affected) + " passed without a review",
		Detail:   "In the latest, every call to post was denied. The error on its page names what to allow.",
		affected: affected,
		remedy: remedy{
			advice: "Let the agent post its review",
			edit:   "# In the step's claude_args, for example:\n--allowedTools \"Bash(gh pr comment:*)\"",
			done:   s.hasStopped(affected),
		},
	}
	if len(affected) > 0 && affected[len(affected)-1].Found(runs.AgentsRunning) {
		f.Detail = "In the latest, the agent ended while its subagents were still working."
		f.remedy.advice = "Make the review wait for its subagents"
		f.remedy.edit = "# In the job's env:\nCLAUDE_CODE_DISABLE_BACKGROUND_TASKS: 1"
	}
	return f
}

// unreviewed finds the pull requests whose last review died, unless the whole job is dead.
func (s subject) unreviewed() Finding {
	var affected []runs.Run
	for _, ofPull := range s.byPull(isReview) {
		if last := ofPull[len(ofPull)-1]; died(last) {
			affected = append(affected, last)
		}
	}
	if s.deadRuns() != nil {
		return Finding{}
	}
	return Finding{
		Title:    "The last review of " + text.Count(len(affected), "pull request") + " failed",
		Detail:   "The latest changes there were never reviewed. A run that dies at a usage limit can leave its job green.",
		affected: affected,
		remedy:   remedy{advice: "Run the failed reviews again", edit: "# For each that is still open:\ngh run rerun RUN_ID"},
	}
}

// byPull groups the runs that keep picks by their pull request.
func (s subject) byPull(keep func(runs.Run) bool) [][]runs.Run {
	return runs.Group(filter(s.runs, func(r runs.Run) bool { return keep(r) && pullKey(r) != "" }), pullKey)
}

// pullKey tells pull requests apart. GitHub gives no number for a closed one or a fork's, so the branch stands in.
func pullKey(r runs.Run) string {
	switch {
	case r.Pull != 0:
		return strconv.Itoa(r.Pull)
	case r.HeadBranch == "":
		return ""
	case r.Fork:
		return r.Requester + ":" + r.HeadBranch
	}
	return ":" + r.HeadBranch
}

func (s subject) cutOff() Finding {
	affected := filter(s.runs, runs.Run.CutOff)
	if len(affected) == 0 {
		return Finding{}
	}
	f := Finding{
		Title:    "A limit cut off " + s.share(affected),
		Detail:   "They were paid for and did not finish. A higher limit costs more, and lets such runs finish.",
		affected: affected, remedy: remedy{advice: "Raise the limit that cuts runs off"},
	}
	switch last := affected[len(affected)-1]; {
	case last.Outcome == agent.MaxBudget:
		f.remedy.edit = inArgs + fmt.Sprintf("--max-budget-usd=%.2f", max(s.BudgetUSD, s.latest().BudgetUSD))
		f.remedy.done = s.latest().BudgetUSD > last.BudgetUSD
	case s.Cap < s.MaxTurns:
		f.remedy.edit = inArgs + fmt.Sprintf("--max-turns=%d", s.MaxTurns)
		f.remedy.done = s.Cap > last.MaxTurns
	case last.MaxTurns < s.Cap:
		f.Detail = fmt.Sprintf("They were paid for and did not finish. The latest run had a higher cap, of %d.", s.Cap)
		f.remedy.edit = "# Keep this in the step's claude_args:\n" + fmt.Sprintf("--max-turns=%d", s.Cap)
		f.remedy.done = true
	default:
		f.remedy.edit = fmt.Sprintf("# Ask for less in one run, or in the step's claude_args:\n--max-turns=%d", s.Cap*3/2)
	}
	return f
}

func (s subject) denied() Finding {
	affected := filter(s.runs, func(r runs.Run) bool { return r.HeldBackByDenials(config.DenialShare) })
	var calls int
	var tools []string
	for _, run := range affected {
		calls += run.Denied()
		for tool := range run.Denials {
			if joblog.IsToolName(tool) {
				tools = appendNew(tools, tool)
			}
		}
	}
	slices.Sort(tools)
	f := Finding{
		Title:    "Denied tools took up " + s.share(affected),
		facts:    text.Count(calls, "call") + " were denied, at least one for every three turns.",
		Detail:   "Allow what the prompt needs, or tell the agent what it may use.",
		affected: affected,
		remedy: remedy{
			advice: "Allow the tools that the prompt needs",
			edit: "# In the step's claude_args, for example:\n" +
				`--allowedTools "Bash(gh pr view:*),Bash(gh pr diff:*),Bash(gh issue view:*)"`,
			done: s.hasStopped(affected),
		},
	}
	if len(tools) > 0 {
		f.facts += " The calls were to " + text.List(tools[:min(len(tools), 5)], "and") + "."
	}
	return f
}
