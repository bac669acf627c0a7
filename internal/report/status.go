package report

import (
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// StatusMarker starts the status comment.
const StatusMarker = "<!-- scopefit:status -->"

// AnswerMarker starts the comment in which a run gives its answer.
func AnswerMarker(requestID string) string { return "<!-- scopefit:answer " + requestID + " -->" }

// NoticeMarker starts the one comment that calls a person to a request in its
// present state.
func NoticeMarker(r request.Request) string {
	return fmt.Sprintf("<!-- scopefit:notice %s %s %d -->", r.ID, r.State, r.Run.Attempt)
}

// These bounds keep the comment far below GitHub's limit, and readable.
const (
	maxStatusRows     = 20
	maxStatusReasons  = 10
	maxStatusFindings = 5
)

// A Status is the one comment that says how big an issue is and what became of
// each request on it.
type Status struct {
	Size     request.Size
	Requests []request.Request
	Phrase   string // the trigger, which the comment must not hold
}

// Markdown renders the comment.
func (s Status) Markdown() string {
	parts := []string{s.headline(), s.reasons(), s.table()}
	proposal := s.Size.Proposal
	if n := len(s.Requests); n > 0 {
		latest := s.Requests[n-1]
		parts = append(parts, conclusion(latest))
		if latest.Succeeded() && !latest.Mode.ReadOnly() {
			proposal = "" // it got done whole
		}
	}
	parts = append(parts, proposal,
		"<sub>With write access, comment `/scopefit run turns=N` to set the cap yourself, `/scopefit split` for sub-issues, or `/scopefit stop` to cancel.</sub>")
	return StatusMarker + "\n" + markdown.Inert(paragraphs(parts...), s.Phrase)
}

func (s Status) headline() string {
	if s.Size.Mode == "" {
		return "**scopefit**"
	}
	verdict := "Fits one run"
	if s.Size.Oversize {
		verdict = "⚠️ Oversized"
	}
	return fmt.Sprintf("**%s** · %s · up to **%s**", verdict, s.Size.Mode, text.Count(s.Size.MaxTurns, "turn"))
}

func (s Status) reasons() string {
	return bullets(s.Size.Reasons, maxStatusReasons, sentence)
}

func (s Status) table() string {
	if len(s.Requests) == 0 {
		return ""
	}
	shown := s.Requests[max(0, len(s.Requests)-maxStatusRows):]
	rows := []string{"| Asked by | Mode | Turns | Cost | Run |", "|---|---|--:|--:|---|"}
	for i, r := range shown {
		state := link(stateWords(r), r.Run.URL)
		if i < len(shown)-1 && r.Reason.Cause != "" { // the last one's reason follows in full
			state += ": " + sentence(text.Truncate(r.Reason.Cause, 200))
		}
		rows = append(rows, fmt.Sprintf("| %s | %s | %s | %s | %s |",
			link(markdown.Escape(r.Requester), r.URL), r.Mode, turnsCell(r), costCell(r), state))
	}
	if hidden := len(s.Requests) - len(shown); hidden > 0 {
		rows = append(rows, "", fmt.Sprintf("Not shown: %s.", text.Count(hidden, "earlier request")))
	}
	return strings.Join(rows, "\n")
}

func turnsCell(r request.Request) string {
	switch {
	case r.Result != nil && !r.Result.Measured():
		return "unknown"
	case r.Result != nil:
		return fmt.Sprintf("%d of %d", r.Result.Turns, max(r.Result.MaxTurns, r.MaxTurns))
	case r.MaxTurns == 0, !r.State.Counted() && r.State != request.Held:
		return "–"
	}
	return fmt.Sprintf("up to %d", r.MaxTurns)
}

// costCell adds up the attempts, since a re-run is paid for too.
func costCell(r request.Request) string {
	spent, whole := 0.0, r.Result != nil
	for _, result := range r.Results() {
		if result.CostUSD == nil {
			whole = false
		} else {
			spent += *result.CostUSD
		}
	}
	switch {
	case whole:
		return fmt.Sprintf("$%.2f", spent)
	case r.Result == nil && r.BudgetUSD > 0 && r.State.Live():
		return fmt.Sprintf("up to $%.2f", spent+r.BudgetUSD)
	case spent > 0:
		return fmt.Sprintf("at least $%.2f", spent)
	case r.Result != nil:
		return "unknown"
	}
	return "–"
}

func stateWords(r request.Request) string {
	switch {
	case r.WasStopped():
		return "stopped by " + markdown.Escape(r.StoppedBy)
	case r.Stopping():
		return "stopping"
	}
	switch r.State {
	case request.Waiting:
		return "waiting its turn"
	case request.Sending:
		return "starting"
	case request.Untracked:
		return "started"
	case request.Unsure:
		return "may not have started"
	case request.Failed, request.Refused:
		return "not started"
	case request.Split:
		return "split into sub-issues"
	case request.Finished:
		return endWords(r)
	}
	return string(r.State)
}

func endWords(r request.Request) string {
	var outcome agent.Outcome
	if r.Result != nil {
		outcome = r.Result.Outcome
	}
	switch {
	case r.Succeeded():
		return "done"
	case outcome == agent.MaxTurns:
		return "reached its cap"
	case outcome == agent.MaxBudget:
		return "spent its budget"
	case outcome == agent.APIError:
		return "failed on an API error"
	case r.Run.Conclusion == "cancelled":
		return "cancelled"
	case r.Run.Conclusion == "timed_out":
		return "timed out"
	}
	return "failed"
}

// conclusion says in full where the latest request stands.
func conclusion(r request.Request) string {
	if r.State == request.Finished {
		return runEnd(r)
	}
	if r.State == request.Split {
		var children []string
		for _, number := range r.Children {
			children = append(children, fmt.Sprintf("#%d", number))
		}
		return fmt.Sprintf("**Split** into %s. None starts by itself: comment `/scopefit run` on each, in that order.", text.List(children, "and"))
	}
	reason := sentence(r.Reason.Cause)
	if r.Reason.Remedy != "" { // a cause may end in an error's words, which have no full stop
		reason = strings.TrimSuffix(reason, ".") + ". " + sentence(r.Reason.Remedy)
	}
	if !r.NeedsPerson() {
		return reason
	}
	words := stateWords(r)
	return fmt.Sprintf("**%s%s.** %s", strings.ToUpper(words[:1]), words[1:], reason)
}

func runEnd(r request.Request) string {
	summary := "**" + link("The run", r.Run.URL) + ": " + stateWords(r) + ".**"
	var findings string
	if result := r.Result; result != nil {
		if result.Measured() {
			summary += fmt.Sprintf(" It used %s turns; cost %s.", turnsCell(r), costCell(r))
		}
		if result.Branch != "" {
			summary += " The work is on " + markdown.Code(result.Branch) + "."
		}
		findings = bullets(result.Findings, maxStatusFindings, markdown.Escape)
	}
	switch {
	case !r.NeedsPerson() && r.Result == nil:
		return "" // the row has said it all
	case !r.NeedsPerson():
	case r.Result != nil && r.Result.Outcome == agent.MaxTurns:
		summary += " Comment `/scopefit run` to carry on, with `turns=N` for a higher cap."
	default:
		summary += " See its log, then comment `/scopefit run` to try again."
	}
	return paragraphs(summary, findings)
}

// Notice is the new comment for a request that needs a person: an edit of the
// status comment would notify nobody.
func Notice(r request.Request, phrase string) string {
	return NoticeMarker(r) + "\n" + markdown.Inert(conclusion(r), phrase)
}
