package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// A round is an earlier workflow run in which this job's agent worked on the pull request, or may have.
type round struct {
	runID int64
	head  string     // empty if unknown
	lines []runs.Run // the ledger's, of the last attempt that it has: one for each agent's step and leg of a matrix

	reviewed bool // it has lines, and each is of a real review
	failed   bool // its job failed or was cancelled; while it is unread, any job of its workflow
	unread   bool // the collector has not read its last attempt, so lines may be missing
	live     bool // it has not ended
}

// reviewedBefore counts the job's real reviews of the pull request, and finds the head that the last one read.
func (c *capper) reviewedBefore(ctx context.Context, w policy.Work) (count int, since string) {
	rules := w.MayApply(c.Config)
	counting := slices.IndexFunc(rules, func(rule config.Rule) bool { return rule.When.EarlierRuns > 0 })
	if !c.OnPullEvent() || c.Event.Action == "opened" {
		if counting >= 0 && w.OnPull && !c.OnPullEvent() {
			c.unenforced(fmt.Sprintf("`earlier_runs` in the rule at `%s` is not enforced", rules[counting].At),
				errors.New("GitHub links a run to a pull request only on the pull request's own events"))
		}
		return 0, ""
	}

	rounds := c.recordedRounds()
	if counting >= 0 || slices.ContainsFunc(rounds, func(r round) bool { return r.reviewed && r.head == "" }) {
		var err error
		if rounds, err = c.rounds(ctx); err != nil && counting >= 0 {
			c.unenforced(fmt.Sprintf("`earlier_runs` in the rule at `%s` counts only the runs in the ledger, because "+
				"the workflow's runs could not be listed (that needs `actions: read`)", rules[counting].At), err)
		}
	}
	// claude-code-action ends green, and starts no agent, on a pull request that edits its workflow.
	editsWorkflow := c.Event.Name == event.PullRequest && slices.Contains(w.Changed, ".github/workflows/"+c.Run.Path)
	greenMeansRan := !editsWorkflow && !slices.ContainsFunc(rules, skipsForAnotherReason)
	return countReviews(rounds, greenMeansRan), c.lastReviewed(ctx, rounds)
}

func skipsForAnotherReason(rule config.Rule) bool {
	return rule.Skip != nil && *rule.Skip && rule.When.EarlierRuns == 0 || rule.ReviewsOnlyNew()
}

// countReviews also counts a green run that the ledger lacks, or a limit would not hold until the collector
// came. It does not if that run may have started no agent, or if the last green run on record was no review.
func countReviews(rounds []round, greenMeansRan bool) (count int) {
	greenMeansReviewed := true
	for _, r := range rounds {
		green := !r.failed && !r.live
		if r.reviewed || green && len(r.lines) == 0 && greenMeansRan && greenMeansReviewed {
			count++
		}
		if green && len(r.lines) > 0 {
			greenMeansReviewed = r.reviewed
		}
	}
	return count
}

// rounds lists the job's earlier runs on the pull request, oldest first: those in the ledger, and those
// in GitHub's list that the collector has not read. With an error, some of the latter may be missing.
func (c *capper) rounds(ctx context.Context) ([]round, error) {
	rounds := c.recordedRounds()
	from := c.Now.Add(-longestJob).AddDate(0, 0, -1) // as far as a limit looks, so that one list serves both
	if opened := c.Event.Issue.CreatedAt; !opened.IsZero() && opened.Before(from) {
		from = opened // the list ends sooner, where the collector has been
	}
	listed, err := c.list(ctx, c.Run.Path, from)
	for _, run := range listed {
		if run.ID >= c.Run.ID || joblog.NeverStarted(run) {
			continue
		}
		unread := !c.ledger.Settled.Has(run.ID, run.Attempt)
		i := slices.IndexFunc(rounds, func(r round) bool { return r.runID == run.ID })
		if i < 0 {
			if !unread || !c.isOnPull(run) {
				continue
			}
			i = len(rounds)
			rounds = append(rounds, round{runID: run.ID})
		}
		r := &rounds[i]
		r.head = cmp.Or(r.head, run.HeadSHA)
		r.unread = unread
		r.live = !run.Completed()
		r.failed = r.failed || unread && run.Completed() && run.Conclusion != "success"
	}
	slices.SortFunc(rounds, func(a, b round) int { return cmp.Compare(a.runID, b.runID) })
	return rounds, err
}

// recordedRounds are those that the ledger shows, oldest first. Of a run that was re-run, the last attempt counts.
func (c *capper) recordedRounds() (rounds []round) {
	pull, opened := c.Event.Pull.Number, c.Event.Issue.CreatedAt
	lines := slices.DeleteFunc(runs.Latest(c.ledger.Entries), func(line runs.Run) bool {
		ownJob := path.Base(line.Workflow) == c.Run.Path && line.Job == c.Job
		onPull := line.IsOnPull(pull, opened) && (line.Event == "" || isPullEvent(line.Event))
		return !ownJob || !onPull || line.RunID == 0 || line.RunID >= c.Run.ID
	})
	slices.SortStableFunc(lines, func(a, b runs.Run) int {
		return cmp.Or(cmp.Compare(a.RunID, b.RunID), cmp.Compare(a.RunAttempt, b.RunAttempt))
	})
	for i, line := range lines {
		if i == 0 || line.RunID != lines[i-1].RunID {
			rounds = append(rounds, round{runID: line.RunID})
		}
		r := &rounds[len(rounds)-1]
		if len(r.lines) == 0 || line.RunAttempt != r.lines[0].RunAttempt {
			*r = round{runID: r.runID, head: r.head, reviewed: true}
		}
		r.lines = append(r.lines, line)
		r.head = cmp.Or(line.HeadSHA, r.head)
		r.reviewed = r.reviewed && line.Reviewed(pull, opened)
		r.failed = r.failed || line.JobFailed
		r.unread = !c.ledger.Settled.Has(line.RunID, line.RunAttempt)
	}
	return rounds
}

// isOnPull reports whether this pull request's own event started the run. GitHub does
// not name the pull request of a fork, so there its owner and branch stand for it.
func (c *capper) isOnPull(run github.PastRun) bool {
	pull := c.Event.Pull
	owner, _, _ := strings.Cut(run.HeadRepo, "/")
	sameFork := run.Pull == 0 && pull.Fork && run.HeadBranch == pull.HeadRef && c.Event.Issue.Author.Is(owner)
	if sameFork {
		run.Pull = pull.Number
	}
	known := runs.Run{Pull: run.Pull, At: run.CreatedAt}
	return isPullEvent(run.Event) && known.IsOnPull(pull.Number, c.Event.Issue.CreatedAt)
}

func isPullEvent(name string) bool {
	return name == event.PullRequest || name == event.PullRequestTarget
}

// unenforced says, in the summary too, that a part of the config does not hold in full.
func (c *capper) unenforced(what string, err error) {
	c.warn(what, err)
	c.result.Summary = append(c.result.Summary, doc.Paragraph(doc.Prose("scopefit: "+what+".")))
}
