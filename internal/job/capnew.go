package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/job/onlynew"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// mayReviewOnlyNew reports whether a rule could ask for only_new, before the pull request's files are known.
func (c *capper) mayReviewOnlyNew(w policy.Work) bool {
	return slices.ContainsFunc(w.MayApply(c.Config), config.Rule.ReviewsOnlyNew)
}

// reviewOnlyNew narrows or skips the run, if the rules ask for that, and gives the fingerprint that the run leaves.
// Whoever asks in a comment gets what they asked for, so it acts only on a pull request's own events.
func (c *capper) reviewOnlyNew(ctx context.Context, w policy.Work, d *policy.Decision) onlynew.Fingerprint {
	if !d.OnlyNew || !d.Skip.IsZero() || !c.OnPullEvent() || c.Event.Pull.Closed || w.Pull != c.Event.Pull.Number {
		return ""
	}
	change := onlynew.Change{
		Files: c.filesAtHead, Base: c.Event.Pull.BaseRef, Reviewer: fmt.Sprint(c.Leg, max(c.Legs, 1), c.EarlierSteps),
		Action: c.Event.Action, Rerun: c.Run.Attempt > 1, Fork: c.Event.Pull.Fork,
	}
	review := onlynew.Decide(change, c.earlierReviews(ctx))
	if review.Extent == onlynew.Part {
		noted, err := c.Args.WithNote(review.Note())
		if err != nil {
			review = change.Whole("the agent cannot be told what is new")
			c.warn("`only_new` has no effect", err)
		} else if !c.observing() {
			c.Args = noted
			c.partial = len(review.Files) < len(change.Files)
		}
	}
	if review.Extent == onlynew.Nothing {
		d.Skip = text.Problem{Cause: review.Reason, Remedy: "Re-run the job for a whole review."}
	}
	d.Reasons = append(d.Reasons, review.Reason)
	if !c.observing() {
		c.result.NewFiles = review.Paths()
	}
	return change.Fingerprint()
}

// earlierReviews lists this job's real reviews of the pull request, oldest first.
func (c *capper) earlierReviews(ctx context.Context) (reviews []onlynew.Review) {
	var lines []runs.Run
	for _, r := range c.recordedRounds() {
		lines = append(lines, r.lines...)
	}
	if len(lines) == 0 {
		return nil
	}
	listed, err := c.list(ctx, c.Run.Path, c.Now.Add(-longestJob).AddDate(0, 0, -1))
	if err != nil {
		c.Log.Info("Going on with the ledger's word on how earlier reviews ended", "error", err)
	}
	for _, line := range lines {
		if line.Reviewed(c.Event.Pull.Number, c.Event.Issue.CreatedAt) {
			passed := jobPassed(line, listed) && !c.failedUnseenSince(line, lines, listed)
			reviews = append(reviews, onlynew.Review{Fingerprint: onlynew.Fingerprint(line.Patches), Passed: passed})
		}
	}
	return reviews
}

// jobPassed reports whether a run's job is known to have ended green. A line that
// the job wrote itself cannot say, since a later step may have failed.
func jobPassed(line runs.Run, listed []github.PastRun) bool {
	if line.Collected {
		return !line.JobFailed
	}
	return slices.ContainsFunc(listed, func(run github.PastRun) bool {
		return run.ID == line.RunID && run.Conclusion == "success"
	})
}

// failedUnseenSince reports whether a run has failed since a review, and is not in the ledger yet.
// It may have been a review too, and have found something.
func (c *capper) failedUnseenSince(review runs.Run, lines []runs.Run, listed []github.PastRun) bool {
	return slices.ContainsFunc(listed, func(run github.PastRun) bool {
		recorded := func(line runs.Run) bool {
			return line.RunID == run.ID && cmp.Or(line.RunAttempt, 1) >= run.Attempt
		}
		return run.Conclusion == "failure" && run.ID >= review.RunID && run.ID < c.Run.ID && c.isOnPull(run) &&
			!c.ledger.Settled.Has(run.ID, run.Attempt) && !slices.ContainsFunc(lines, recorded)
	})
}
