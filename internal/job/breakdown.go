package job

import (
	"context"
	"fmt"

	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
)

// split makes the answer of a breakdown into sub-issues. The delivery then names them in place of
// the answer, or says why there are none. It gives an error only where running the job again could help.
func (r Runner) split(ctx context.Context, d Delivery) (_ Delivery, err error) {
	for range maxCreates {
		var done Delivery
		if done, err = r.trySplit(ctx, d); err == nil {
			return done, nil
		}
		if _, retryable := github.Retryable(err); !retryable {
			break
		}
	}
	d.Unsplit = text.Problem{
		Cause:  "GitHub did not take all of the sub-issues: " + text.Truncate(err.Error(), 300) + ".",
		Remedy: "Check that the job has `issues: write`, then re-run that job alone, which costs no agent run.",
	}
	return d, fmt.Errorf("splitting %s: %w", d.Request.Ref, err)
}

func (r Runner) trySplit(ctx context.Context, d Delivery) (Delivery, error) {
	issue, err := r.GitHub.Issue(ctx, d.Request.Ref.Number)
	if err != nil {
		return d, err
	}
	proposal, unusable := slice.FromBreakdown(d.Answer, issue, r.Config.Slices)
	if unusable != nil {
		d.Unsplit = text.Problem{
			Cause:  "The answer cannot be used: " + unusable.Error() + ".",
			Remedy: "Write phases or tasks into the issue and comment `/scopefit split`. Without them, that comment pays for another try.",
		}
		return d, nil
	}
	split, err := slice.CreateIssues(ctx, r.GitHub, issue, proposal, r.Config)
	d.Request.Children = split.Numbers()
	d.Unsplit = split.Caveat
	if split.Caveat.IsZero() {
		d.Answer = ""
	}
	return d, err
}
