package bot

import (
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
)

// spending reads the ledger if a limit on dollars needs it. Without the ledger
// such a limit cannot be kept, so the request is held.
func (h *handler) spending(r request.Request, limits []policy.Limit) (request.Request, []runs.Run, error) {
	if !r.State.Counted() || !slices.ContainsFunc(limits, policy.Limit.IsBudget) {
		return r, nil, nil
	}
	lines, err := h.ledger()
	if github.Permanent(err) {
		reason := refusal("The ledger could not be read, so the spending so far is unknown", err, "Contents: read")
		return r.With(request.Held, reason), nil, nil
	}
	return r, lines, err
}

// checkLimits stops a request that would exceed a limit if it ran now. The
// repository's budgets hold it for later, and any other limit refuses it.
func (h *handler) checkLimits(r request.Request, limits []policy.Limit, past []runs.Run, now time.Time) request.Request {
	if !r.State.Counted() {
		return r
	}
	next := r.Reservation()
	next.At = now
	refusing := slices.DeleteFunc(slices.Clone(limits), func(l policy.Limit) bool { return l.IsBudget() && !l.FromRule() })
	if problem := policy.Check(refusing, past, next); !problem.IsZero() {
		h.outcome.Warning = problem.Message()
		return r.With(request.Refused, problem)
	}
	if problem := policy.Check(limits, past, next); !problem.IsZero() {
		h.outcome.Warning = problem.Message()
		return r.With(request.Held, problem)
	}
	h.outcome.Warning = policy.Warning(limits, past, next)
	for _, note := range []string{policy.Unenforced(limits, past, now), h.outcome.Warning} {
		if !strings.Contains(r.Reason.Cause, note) {
			r.Reason.Cause = strings.TrimSpace(r.Reason.Cause + " " + note)
		}
	}
	return r
}
