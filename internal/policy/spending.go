package policy

import (
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
)

// Overspends says which daily or monthly budget of the config a run with these
// limits would pass, going by the ledger alone, or returns "".
func (w Work) Overspends(run agent.Limits, cfg config.Config, now time.Time) string {
	var spends []request.Spend
	for _, past := range runs.Latest(w.Ledger) {
		if !refused(past) {
			spends = append(spends, request.Spend{RequestID: past.RequestID, At: past.At, CostUSD: past.CostUSD})
		}
	}
	r := request.Request{State: request.Waiting, AdmittedAt: now, Limits: run}
	return request.Limit(r, cfg.Limits, nil, spends).Reason.Cause // with no charges, no limit on runs is reached
}

// refused reports a step that left no execution file and ended sooner than any
// timeout, as when claude-code-action turns a stranger away. If it counted at its
// budget, like other runs of unknown cost, strangers could use up the day's.
func refused(run runs.Run) bool {
	return run.CostUSD == nil && run.File == "" && run.DurationMS > 0 && run.DurationMS < time.Minute.Milliseconds()
}
