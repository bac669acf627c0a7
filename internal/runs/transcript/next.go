package transcript

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

const maxBackoff = 10 * time.Minute

// decide says what follows the attempt, and why. A reason is made of our own
// words, numbers and tool names, so that it can go into the ledger.
func (v *Verdict) decide(d Digest, attempt Attempt, cfg config.Config) {
	next, reason := v.next(d, attempt, cfg)
	v.Run.Next = next
	v.Run.Reason = text.Truncate(reason, runs.MaxText)
	if next != runs.Extend && next != runs.Retry {
		v.ExtraTurns = 0
		v.RetryAfter = 0
		v.BudgetLeftUSD = 0
	}
}

func (v *Verdict) next(d Digest, attempt Attempt, cfg config.Config) (runs.Next, string) {
	e := v.Run
	switch {
	case e.Outcome == agent.Success:
		return runs.Done, "the run finished"
	case e.Outcome == agent.MaxBudget:
		return runs.Stop, "the run spent its budget"
	case d.end != nil && d.usageLimit() != "":
		return runs.Stop, d.usageLimit()
	case d.end != nil && d.end.ContextFull():
		return runs.Stop, "its context was full, so the work is too big for one run; split it, as `/scopefit split` does"
	case d.unfinished.Kind != "":
		return runs.Stop, d.unfinished.String()
	case d.wastedOnDenials(cfg.Record) && d.allow == nil:
		return runs.Stop, "its turns went on calls that were denied, and no narrow rule would allow them"
	case d.wastedOnDenials(cfg.Record):
		return runs.Stop, "its turns went on calls that were denied; allow " + text.List(d.allow, "and")
	case d.looping(cfg.Loops):
		return runs.Stop, "it was in a loop: " + d.loops[len(d.loops)-1].String()
	case e.Outcome == agent.Incomplete:
		return runs.Stop, "it left no result, so it was cancelled, timed out, crashed or never started"
	case d.end.StoppedByHook():
		return runs.Stop, "a hook stopped it"
	case e.Outcome == agent.MaxTurns:
		return v.extend(d, attempt, cfg)
	}
	return v.retry(d, cfg)
}

func (d Digest) wastedOnDenials(cfg config.Record) bool {
	attempt := runs.Run{Turns: d.Turns, Denials: d.Denials}
	return d.end != nil && attempt.HeldBackByDenials(cfg.DenialShare)
}

// looping reports a loop that the run had not left by its end.
func (d Digest) looping(cfg config.Loops) bool {
	return len(d.loops) > 0 && d.Steps-d.lastLoop < cfg.Recovery
}

func (v *Verdict) extend(d Digest, attempt Attempt, cfg config.Config) (runs.Next, string) {
	e := v.Run
	capReached := "it reached its cap of " + text.Count(e.MaxTurns, "turn")
	v.ExtraTurns = min(int(math.Ceil(float64(e.MaxTurns)*cfg.Record.Extension)), attempt.Ceiling-e.MaxTurns)
	switch {
	case e.Extended || e.Attempt > 1 && attempt.Previous == nil:
		return runs.Stop, capReached + ", and a run is extended only once"
	case e.Attempt >= cfg.Record.MaxAttempts:
		return runs.Stop, capReached + " on its last attempt"
	case attempt.CapGiven:
		return runs.Stop, capReached + ", which a person set"
	case cfg.Record.Extension == 0:
		return runs.Stop, capReached + ", and record.extension is 0"
	case e.MaxTurns >= attempt.Ceiling:
		return runs.Stop, capReached + ", and the ceiling is " + text.Commas(attempt.Ceiling)
	case d.Turns == 0:
		return runs.Stop, "it reached its cap, and the file shows no progress"
	}
	if why := v.withinBudget(cfg); why != "" {
		return runs.Stop, capReached + ", and " + why
	}
	return runs.Extend, capReached + " while making progress, so it gets " + text.Commas(v.ExtraTurns) + " more"
}

func (v *Verdict) retry(d Digest, cfg config.Config) (runs.Next, string) {
	e, status := v.Run, d.end.APIErrorStatus
	cause, message := "the run failed", d.end.ErrorText()
	if status != 0 {
		cause = fmt.Sprintf("the API answered %d", status)
		message = fmt.Sprintf("API Error: %d\n%s", status, message)
	} else if e.Outcome == agent.APIError {
		cause = "a call to the API failed"
	}
	switch {
	case status == 401 || status == 403:
		return runs.Stop, cause + "; check the API key or token"
	case !NewRules(cfg).retryable(message):
		return runs.Stop, cause + ", and a retry would not help; see the agent's log"
	case e.Attempt >= cfg.Record.MaxAttempts:
		return runs.Stop, cause + " on its last attempt; try again later"
	}
	if e.MaxTurns > 0 {
		v.ExtraTurns = max(1, e.MaxTurns-e.Turns)
	}
	if why := v.withinBudget(cfg); why != "" {
		return runs.Stop, cause + ", and " + why
	}
	v.RetryAfter = min(cfg.Record.Backoff<<(e.Attempt-1), maxBackoff)
	return runs.Retry, fmt.Sprintf("%s, which may pass, so it is tried again after %v", cause, v.RetryAfter)
}

// withinBudget sets what is left of the budget, and trims an extension to the
// turns that it will pay for. It says why, if that is none. A run that began
// without a budget gets no further attempt beyond the config's.
func (v *Verdict) withinBudget(cfg config.Config) (obstacle string) {
	e := v.Run
	budget := cmp.Or(e.BudgetUSD, cfg.Limits.MaxBudgetUSD)
	switch {
	case budget == 0:
		return ""
	case e.CostUSD == nil:
		return "what is left of its budget is unknown"
	}
	v.BudgetLeftUSD = runs.RoundDollars(budget - *e.CostUSD)
	affordable := math.MaxInt
	if *e.CostUSD > 0 && e.Turns > 0 {
		affordable = int(min(v.BudgetLeftUSD/(*e.CostUSD/float64(e.Turns))+1e-9, math.MaxInt32))
	}
	if v.BudgetLeftUSD <= 0 || affordable < 1 {
		return "its budget will not pay for another turn"
	}
	if e.Outcome == agent.MaxTurns {
		v.ExtraTurns = min(v.ExtraTurns, affordable)
	}
	return ""
}
