package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// A round is an earlier workflow run in which this job's agent worked on the pull request.
type round struct {
	runID    int64
	head     string // empty if unknown
	finished bool   // the ledger shows that every agent in it did
}

// reviewedBefore counts the job's earlier runs on the pull request, and finds the head that it last finished reviewing.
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
	if counting >= 0 || slices.ContainsFunc(rounds, func(r round) bool { return r.finished && r.head == "" }) {
		// A day back is as far as a limit looks, and as late as a collector may be.
		listed, err := c.list(ctx, c.Run.Path, c.Now.Add(-longestJob).AddDate(0, 0, -1))
		if err != nil && counting >= 0 {
			c.unenforced(fmt.Sprintf("`earlier_runs` in the rule at `%s` counts only the runs in the ledger, because "+
				"the workflow's runs could not be listed (that needs `actions: read`)", rules[counting].At), err)
		}
		rounds = c.withListed(rounds, listed, !slices.ContainsFunc(rules, skipsForAnotherReason))
	}
	return len(rounds), c.lastReviewed(ctx, rounds)
}

func skipsForAnotherReason(rule config.Rule) bool {
	return rule.Skip != nil && *rule.Skip && rule.When.EarlierRuns == 0
}

// recordedRounds are those that the ledger shows. Of a run that was re-run, the last attempt says whether it finished.
func (c *capper) recordedRounds() (rounds []round) {
	lines := slices.DeleteFunc(runs.Latest(c.ledger.Entries), func(line runs.Run) bool {
		ownJob := path.Base(line.Workflow) == c.Run.Path && line.Job == c.Job
		onPull := cmp.Or(line.Pull, line.Issue) == c.Event.Pull.Number && (line.Event == "" || isPullEvent(line.Event))
		return !ownJob || !onPull || line.RunID == 0 || line.RunID >= c.Run.ID
	})
	slices.SortStableFunc(lines, func(a, b runs.Run) int {
		return cmp.Or(cmp.Compare(a.RunID, b.RunID), cmp.Compare(a.RunAttempt, b.RunAttempt))
	})
	for i, line := range lines {
		if i == 0 || line.RunID != lines[i-1].RunID {
			rounds = append(rounds, round{runID: line.RunID, finished: true})
		}
		last := &rounds[len(rounds)-1]
		rerun := i > 0 && line.RunAttempt != lines[i-1].RunAttempt
		last.finished = (last.finished || rerun) && line.Outcome == agent.Success
		last.head = cmp.Or(line.HeadSHA, last.head)
	}
	return rounds
}

// withListed adds what GitHub's list knows: the heads that lines lack, and the runs that the collector has
// not read. A green one of those counts only if greenMeansRan, so that no rule skips a run on a guess.
func (c *capper) withListed(rounds []round, listed []github.PastRun, greenMeansRan bool) []round {
	for _, run := range listed {
		if run.ID >= c.Run.ID || !c.isOnPull(run) {
			continue
		}
		if i := slices.IndexFunc(rounds, func(r round) bool { return r.runID == run.ID }); i >= 0 {
			rounds[i].head = cmp.Or(rounds[i].head, run.HeadSHA)
		} else if greenMeansRan && run.Conclusion == "success" && !c.ledger.Settled.Has(run.ID, run.Attempt) {
			rounds = append(rounds, round{runID: run.ID, head: run.HeadSHA})
		}
	}
	return rounds
}

// isOnPull reports whether this pull request's own event started the run. GitHub does
// not name the pull request of a fork, so there its owner and branch stand for it.
func (c *capper) isOnPull(run github.PastRun) bool {
	pull := c.Event.Pull
	owner, _, _ := strings.Cut(run.HeadRepo, "/")
	sameFork := run.Pull == 0 && pull.Fork && run.HeadBranch == pull.HeadRef && c.Event.Issue.Author.Is(owner)
	return isPullEvent(run.Event) && (run.Pull == pull.Number || sameFork)
}

func isPullEvent(name string) bool {
	return name == event.PullRequest || name == event.PullRequestTarget
}

// lastReviewed is the head of the latest round that finished, if the pull request still builds on it.
func (c *capper) lastReviewed(ctx context.Context, rounds []round) string {
	var last round
	for _, r := range rounds {
		if r.finished && r.head != "" && r.runID > last.runID {
			last = r
		}
	}
	isLast := func(commit github.Commit) bool { return commit.SHA == last.head }
	if last.head == "" || last.head == c.Event.Pull.HeadSHA || slices.ContainsFunc(c.commits, isLast) {
		return last.head
	}
	if c.commits != nil {
		return ""
	}
	base, err := c.gh.MergeBase(ctx, last.head, c.Event.Pull.HeadSHA)
	if err != nil { // most workflows do not use since, so it is not worth a warning
		c.Log.Info("The output since is empty", "error", err)
	}
	if base != last.head { // after a rebase, what follows the reviewed head is not what is new
		return ""
	}
	return last.head
}

// unenforced says, in the summary too, that a part of the config does not hold in full.
func (c *capper) unenforced(what string, err error) {
	c.warn(what, err)
	c.result.Summary = append(c.result.Summary, doc.Paragraph(doc.Prose("scopefit: "+what+".")))
}
