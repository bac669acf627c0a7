package hook

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
)

// The environment of a run that has a budget, where no step of the Action has written its brief.
const (
	maxTurnsVariable = "SCOPEFIT_MAX_TURNS"
	attemptVariable  = "SCOPEFIT_ATTEMPT" // a resumed session's turns start again
)

// brief reads what is known of the run, and a name for this attempt at it.
func (h Hook) brief() (b agent.Brief, attempt string, err error) {
	if path := h.Getenv(agent.BriefVariable); path != "" {
		content, err := os.ReadFile(path)
		if err == nil {
			b, err = text.DecodeJSON[agent.Brief](content)
		}
		if err != nil {
			return b, "", fmt.Errorf("reading the file in %s, which only the Action should set: %w", agent.BriefVariable, err)
		}
		return b, path, nil
	}
	var limits agent.Limits
	budget := strings.TrimSpace(cmp.Or(h.Getenv(maxTurnsVariable), h.Getenv("CLAUDE_CODE_MAX_TURNS")))
	if budget != "0" && budget != "" && limits.Set("turns", budget) != nil {
		return b, "", fmt.Errorf("%s is %q; set it to the run's --max-turns", maxTurnsVariable, text.Truncate(budget, 40))
	}
	return agent.Brief{MaxTurns: limits.MaxTurns}, h.Getenv(attemptVariable), nil
}

// lastWords say what the job needs from the agent before its turns run out. An
// adopted step may leave pushing or posting to a later step, so its task decides.
func lastWords(b agent.Brief, subagent bool) string {
	const (
		push   = "If your task has you commit and push, do that now: what is not pushed is lost."
		unread = "with what you have, and say what you did not read."
		report = "report what is done and what remains."
	)
	switch {
	case subagent:
		return "Give your final answer now, " + unread
	case b.Mode == agent.Review && b.Adopted:
		return "Post your review now, in the way that your task asks, " + unread + " " + push
	case b.Mode == agent.Review:
		return "Give your review now, " + unread
	case b.Mode.ReadOnly():
		return "Give your answer now, in the way that your task asks, " + unread
	case b.Adopted:
		return push + " Then " + report
	}
	return "Commit any changes now, then " + report
}

// reminder is what to say when used of the turns are gone, if anything.
func reminder(used, maxTurns int, percentages []int, last string) string {
	if len(percentages) == 0 {
		return ""
	}
	// However small the cap, leave one turn to commit and one to report.
	due := func(percent int) bool { return used == min((maxTurns*percent+99)/100, maxTurns-2) }
	left := fmt.Sprintf("You have used %d of your %d turns; %d are left.", used, maxTurns, maxTurns-used)
	switch {
	case due(slices.Max(percentages)):
		return left + " Start nothing new. " + last
	case slices.ContainsFunc(percentages, due):
		return left + " Do what matters most first, and make independent tool calls together."
	}
	return ""
}
