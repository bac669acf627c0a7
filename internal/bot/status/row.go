package status

import (
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/text"
)

// A Row is a request's line of the status comment in plain text, so that other reports use the same words.
type Row struct{ State, Turns, Cost string }

// RowOf describes where a request stands.
func RowOf(r request.Request) Row {
	row := Row{State: stateWords(r), Turns: turnsWords(r), Cost: costWords(r)}
	if r.WasStopped() {
		row.State = "stopped" // only the comment names the person
	}
	return row
}

func turnsWords(r request.Request) string {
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

// costWords adds up the attempts, since a re-run is paid for too.
func costWords(r request.Request) string {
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
		return text.Dollars(spent)
	case r.Result == nil && r.BudgetUSD > 0 && r.State.Live():
		return "up to " + text.Dollars(spent+r.BudgetUSD)
	case spent > 0:
		return "at least " + text.Dollars(spent)
	case r.Result != nil:
		return "unknown"
	}
	return "–"
}

func stateWords(r request.Request) string {
	switch {
	case r.WasStopped():
		return "stopped by " + r.StoppedBy
	case r.Stopping():
		return "stopping"
	case r.Plan != nil:
		return planWords(r)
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

// stateSentence is [stateWords] as a sentence of its own, such as "Held."
func stateSentence(r request.Request) string {
	state := stateWords(r)
	return strings.ToUpper(state[:1]) + state[1:] + "."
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
