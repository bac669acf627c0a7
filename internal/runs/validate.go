package runs

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
)

// Limits on what the record of one run may hold.
const (
	MaxFindings = 20
	MaxDollars  = 1_000_000
	MaxNames    = 32      // models or denied tools
	MaxText     = 500     // characters in any string but Patches
	MaxPatches  = 8 << 10 // bytes
	MaxTurns    = 10_000_000

	maxTokens = 1e12
)

// Validate says why the run may not be stored in a ledger, or returns nil.
func (r Run) Validate() error {
	outcomes := []agent.Outcome{agent.Success, agent.MaxTurns, agent.MaxBudget, agent.APIError, agent.Error, agent.Incomplete}
	dollars := func(n float64) bool { return n >= 0 && n <= MaxDollars }
	switch {
	case !slices.Contains(agent.Modes(), r.Mode):
		return errors.New(`"mode" must be ask, review, plan or implement`)
	case !slices.Contains(outcomes, r.Outcome):
		return fmt.Errorf("unknown outcome %q; use success, max_turns, max_budget, api_error, error or incomplete",
			text.Truncate(string(r.Outcome), 40))
	case !slices.Contains([]Next{"", Done, Extend, Retry, Stop}, r.Next):
		return errors.New(`"next" must be done, extend, retry or stop`)
	case min(r.Turns, r.MaxTurns) < 0 || max(r.Turns, r.MaxTurns) > MaxTurns:
		return fmt.Errorf(`"turns" and "max_turns" must be whole numbers from 0 to %s`, text.Commas(MaxTurns))
	case r.CostUSD != nil && !dollars(*r.CostUSD), r.ClaimedUSD != nil && !dollars(*r.ClaimedUSD), !dollars(r.BudgetUSD):
		return fmt.Errorf(`"cost_usd" and "budget_usd" must be from 0 to %s`, text.Commas(MaxDollars))
	case min(r.Attempt, r.Issue, r.RunAttempt) < 0 || min(r.RunID, r.DurationMS) < 0:
		return errors.New(`"issue", "attempt", "run_id", "run_attempt" and "duration_ms" must be whole and not negative`)
	case len(r.Findings) > MaxFindings || len(r.Tokens) > MaxNames || len(r.Denials) > MaxNames:
		return fmt.Errorf("it has over %d findings, or over %d models or tools", MaxFindings, MaxNames)
	case len(r.Patches) > MaxPatches:
		return fmt.Errorf(`"patches" is over %s bytes`, text.Commas(MaxPatches))
	case slices.ContainsFunc(r.strings(), func(s string) bool { return text.Truncate(s, MaxText) != s }):
		return fmt.Errorf("a string in it is over %d characters", MaxText)
	}
	for _, t := range r.Tokens {
		if min(t.Input, t.Output, t.CacheRead, t.CacheWrite) < 0 || max(t.Input, t.Output, t.CacheRead, t.CacheWrite) > maxTokens {
			return errors.New(`a count in "tokens" is negative, not whole or absurdly large`)
		}
	}
	return nil
}

func (r Run) strings() []string {
	all := []string{
		r.ID, r.Repository, r.Workflow, r.Job, r.RequestID, r.Requester,
		r.Session, r.File, r.Branch, r.Model, r.Reason, r.Predicted.Profile,
	}
	all = append(all, r.Event, r.Sender, r.HeadSHA)
	for _, f := range r.Findings {
		all = append(all, string(f.Kind), f.Tool, f.Path)
	}
	return slices.AppendSeq(slices.AppendSeq(all, maps.Keys(r.Tokens)), maps.Keys(r.Denials))
}
