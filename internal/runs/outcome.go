package runs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
)

// A Result is what Claude Code's closing message says about how a run ended.
// An execution file holds all of it, and a job's log may hold only a part.
type Result struct {
	Subtype        string   `json:"subtype"`
	IsError        bool     `json:"is_error"`
	TerminalReason string   `json:"terminal_reason"`
	StopReason     string   `json:"stop_reason"`
	APIErrorStatus int      `json:"api_error_status"`
	Text           string   `json:"result"`
	Errors         []string `json:"errors"`

	NoReply       bool `json:"-"` // the model was never called
	AnswersByTool bool `json:"-"` // the answer may be a tool call, as it is under --json-schema
}

// OutcomeOf says how a run ended.
func OutcomeOf(r Result) agent.Outcome {
	switch unfinished := r.Unfinished(); {
	case r.Subtype == "error_max_turns" || r.TerminalReason == "max_turns":
		return agent.MaxTurns
	case r.Subtype == "error_max_budget_usd" || r.TerminalReason == "budget_exhausted":
		return agent.MaxBudget
	case r.TerminalReason == "api_error" || r.IsError && (r.APIErrorStatus != 0 || r.Subtype == "success"):
		return agent.APIError // which Claude Code reports as a success with is_error set
	case r.IsError, r.Subtype != "success", r.StoppedByHook(), unfinished == Refused, unfinished == UnknownSkill:
		return agent.Error
	case unfinished != "":
		return agent.Incomplete
	}
	return agent.Success
}

var (
	unknownSkill = text.Pattern(`^Unknown (?:skill|(?:slash )?command)\b`)
	tooLong      = text.Pattern(`(?i)prompt is too long|exceeds? (?:the )?context (?:limit|window)|context window (?:limit|is full)`)
)

// Unfinished says why a run that reports success is not done, or returns "".
func (r Result) Unfinished() Kind {
	switch {
	case r.StopReason == "refusal":
		return Refused
	case r.NoReply && unknownSkill().MatchString(r.Text):
		return UnknownSkill
	case r.StopReason == "max_tokens":
		return CutOff
	case strings.HasPrefix(r.TerminalReason, "aborted"), strings.HasSuffix(r.TerminalReason, "_error"), r.ContextFull():
		return Aborted
	case r.StopReason == "tool_use" && !r.AnswersByTool:
		return EndedOnCall
	}
	return ""
}

// ContextFull reports whether the work no longer fitted in the model's context.
func (r Result) ContextFull() bool {
	return slices.Contains([]string{"prompt_too_long", "blocking_limit", "rapid_refill_breaker"}, r.TerminalReason) ||
		r.StopReason == "model_context_window_exceeded" ||
		r.IsError && tooLong().MatchString(text.Truncate(r.ErrorText(), 4000))
}

// StoppedByHook reports whether one of Claude Code's hooks ended the run.
func (r Result) StoppedByHook() bool { return r.TerminalReason == "hook_stopped" }

// ErrorText is what a run that failed said about it.
func (r Result) ErrorText() string { return cmp.Or(strings.Join(r.Errors, "\n"), r.Text) }

// CutOff reports whether the run ended at its cap or at its budget.
func (r Run) CutOff() bool { return r.Outcome == agent.MaxTurns || r.Outcome == agent.MaxBudget }

// HitCap reports whether the run reached its first cap, even if it was then extended.
func (r Run) HitCap() bool { return r.Outcome == agent.MaxTurns || r.Extended }

// Denied counts the tool calls that were not allowed.
func (r Run) Denied() (calls int) {
	for _, count := range r.Denials {
		calls += max(count, 0)
	}
	return calls
}

// HeldBackByDenials reports whether the run had so many calls denied, as a share of its
// turns, that they held it back. With fewer, an agent finds another way and loses little.
// The share is [config.DenialShare], unless the user's config sets another for extensions.
func (r Run) HeldBackByDenials(share float64) bool {
	return r.Denied() > 0 && float64(r.Denied())/float64(max(r.Turns, 1)) >= share
}
