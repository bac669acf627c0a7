package runlist

import (
	"context"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
)

// budgetOf is the budget that a person gave a run. The list of runs does not
// show it, so it is read from the comment that asked. In any doubt it is 0,
// which counts as the most that a run may spend.
func (rd *Reader) budgetOf(ctx context.Context, w Workflow, run event.Run, issue int, entries []runs.Run) float64 {
	settled := slices.ContainsFunc(entries, func(entry runs.Run) bool { return entry.RunID == run.ID && entry.CostUSD != nil })
	if settled && run.Completed() || !rd.Config.CountsDollars() {
		return 0
	}
	const consequence = "An earlier run counts at the full budget, because its request could not be read"
	comments, err := rd.commentsOn(ctx, issue)
	rd.Warn(consequence, err)
	for _, comment := range comments {
		e := rd.commented(issue, comment)
		ask, asked := request.Find(e, rd.Config.Trigger)
		if !asked || !rd.answers(run, e.Ref(), ask) || comment.UpdatedAt.After(comment.CreatedAt) {
			continue
		}
		// A run that has failed since was still live then, so nothing was taken over from it.
		overlapped := slices.ContainsFunc(entries, func(entry runs.Run) bool {
			return entry.Issue == issue && entry.RunID < run.ID && entry.At.Truncate(time.Second).After(ask.At.At)
		})
		var thread request.Thread
		if ask.Given.BudgetUSD == 0 && !overlapped {
			thread.Requests, err = rd.unfinishedRequest(ctx, w, e, ask)
			rd.Warn(consequence, err)
		}
		given, _ := policy.Bound(request.New(e, ask, thread, ask.At.At).Given, rd.Config)
		return given.BudgetUSD
	}
	return 0
}
