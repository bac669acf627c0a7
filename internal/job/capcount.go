package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/text"
)

const (
	// mostListed bounds the search for one workflow's unsettled runs, the skipped ones included.
	mostListed = 2000
	// longestJob is GitHub's limit, and so how long before a period a run that ends in it can have begun.
	longestJob = 6 * time.Hour
)

// checkLimits says why the run must not start: it would exceed a limit, or one cannot be checked.
func (c *capper) checkLimits(ctx context.Context, w policy.Work, d policy.Decision) text.Problem {
	limits := d.JobLimits()
	switch {
	case c.factsErr != nil && slices.ContainsFunc(w.MayApply(c.Config), limitsSomeWork):
		return unchecked("the pull request could not be read", c.factsErr, "pull-requests: read")
	case len(limits) == 0:
		return text.Problem{}
	case !c.Config.Ledger.Enabled() && slices.ContainsFunc(limits, spansWorkflows):
		return budgetNeedsLedger
	case c.ledgerErr != nil:
		return unchecked("the ledger could not be read", c.ledgerErr, "contents: read")
	}

	since := policy.CountFrom(limits, c.Now)
	activity := c.activity(w)
	next := activity.Next(c.Now, d.Limits.BudgetUSD)
	check := func() text.Problem { return policy.Check(limits, activity.Past(c.Config, since), next) }
	if problem := check(); !problem.IsZero() {
		return problem // so a flood of requests costs few calls
	}

	err := c.addListed(ctx, &activity, c.workflowsUnder(limits), since)
	if mayNotList(err) && c.Config.Ledger.Enabled() {
		c.unenforced("Runs in flight are not counted, only those in the ledger (that needs `actions: read`)", err)
		err = nil
	}
	problem := check()
	if problem.IsZero() && err != nil {
		return unchecked("the workflow's runs could not be listed", err, "actions: read")
	}
	if warning := policy.Warning(limits, activity.Past(c.Config, since), next); problem.IsZero() && warning != "" {
		c.warnf("%s", warning)
	}
	if slices.ContainsFunc(limits, policy.Limit.IsBudget) {
		c.warnOfUnknownCosts(activity.Listed, !problem.IsZero())
	}
	return problem
}

// warnOfUnknownCosts says why runs that have ended still count at their whole budgets, where waiting will not mend that.
func (c *capper) warnOfUnknownCosts(unsettled []policy.ListedRun, refused bool) {
	overdue := func(run policy.ListedRun) bool { return !run.EndedAt.IsZero() && c.Now.Sub(run.EndedAt) > time.Hour }
	switch {
	case !c.Config.Ledger.Enabled():
		c.warnf("With `ledger: off` no cost is known, so each run counts at its whole budget. " +
			"Turn the ledger on to count what was spent.")
	case refused && slices.ContainsFunc(unsettled, overdue):
		c.warnf("The collector has not read runs that ended over an hour ago, so they may count at their whole budgets. "+
			"%s", mendCollector)
	}
}

// budgetNeedsLedger is a refusal: only the ledger tells a job of the other workflows.
var budgetNeedsLedger = text.Problem{
	Cause:  "The budget under `limits` is for all workflows together, and cannot be checked with `ledger: off`.",
	Remedy: "Turn the ledger on, or give each workflow a `daily_budget_usd` of its own in a rule.",
}

const mendCollector = "See why the collector's workflow is not running, or run `scopefit adopt` to add or update it."

func mayNotList(err error) bool {
	return errors.Is(err, github.ErrForbidden) || errors.Is(err, github.ErrNotFound)
}

// unchecked is the refusal of a run whose limits cannot be counted.
func unchecked(because string, err error, permission string) text.Problem {
	problem := text.Problem{
		Cause:  fmt.Sprintf("The config's limits cannot be checked, because %s: %v.", because, err),
		Remedy: "Re-run the job once that has passed.",
	}
	if wait, _ := github.Retryable(err); wait > 0 {
		problem.Remedy = fmt.Sprintf("GitHub's limit on calls resets at %s UTC. Re-run the job then.",
			time.Now().Add(wait).UTC().Format("15:04"))
	} else if mayNotList(err) {
		problem.Remedy = fmt.Sprintf("Give the job `%s`.", permission)
	} else if errors.Is(err, errTooManyRuns) {
		problem.Remedy = mendCollector
	}
	return problem
}

// activity is what is known before any run is listed.
func (c *capper) activity(w policy.Work) policy.Activity {
	own := runs.AgentJob{ID: cmp.Or(c.Job, "job"), Legs: c.Legs}
	if !c.Resize {
		own.BudgetUSD = w.Stated.BudgetUSD
	}
	self := c.listed(c.Run.Path, github.PastRun{Run: c.Run})
	self.Actor = cmp.Or(self.Actor, c.Event.Sender.Login)
	self.StartedAt = c.Now
	a := policy.Activity{
		Self:   policy.Place{Run: self, Job: own, Leg: c.Leg, Step: c.EarlierSteps},
		Ledger: c.ledger.Entries,
		Jobs:   map[string][]runs.AgentJob{},
	}
	for _, workflow := range c.ledger.Settled.Workflows() {
		a.Jobs[workflow] = c.ledger.Settled.Jobs(workflow)
	}
	return a
}

func (c *capper) listed(workflow string, run github.PastRun) policy.ListedRun {
	listed := policy.ListedRun{
		Workflow: workflow, ID: run.ID, Attempt: max(run.Attempt, 1), Settled: c.ledger.Settled.Attempt(run.ID),
		Actor: run.Actor.Login, StartedAt: cmp.Or(run.Run.StartedAt, run.CreatedAt), Cancelled: run.Conclusion == "cancelled",
	}
	if run.Completed() {
		listed.EndedAt = cmp.Or(run.UpdatedAt, listed.StartedAt)
	}
	return listed
}

func spansWorkflows(l policy.Limit) bool { return !l.FromRule() }

// workflowsUnder lists the workflows whose runs share one of the limits, this job's first.
func (c *capper) workflowsUnder(limits []policy.Limit) []string {
	own := []string{c.Run.Path}
	if !slices.ContainsFunc(limits, spansWorkflows) {
		return own
	}
	others := c.ledger.Settled.Workflows()
	if len(others) == 0 { // there is no collector yet, but jobs that can write have left lines
		for _, line := range c.ledger.Entries {
			if line.Workflow != "" && line.RunID != 0 && line.RequestID == "" {
				others = append(others, path.Base(line.Workflow))
			}
		}
	}
	slices.Sort(others)
	return append(own, slices.DeleteFunc(slices.Compact(others), func(file string) bool { return file == c.Run.Path })...)
}

// addListed adds the workflows' runs that may have spent money since a time, and are not settled.
func (c *capper) addListed(ctx context.Context, a *policy.Activity, workflows []string, since time.Time) error {
	seen := map[int64]bool{}
	add := func(workflow string, run github.PastRun) {
		listed := c.listed(workflow, run)
		if run.ID == c.Run.ID && listed.Attempt == a.Self.Run.Attempt {
			a.Self.Run.StartedAt = listed.StartedAt
		}
		if !seen[run.ID] && !joblog.NeverStarted(run) && listed.Settled < listed.Attempt {
			a.Listed = append(a.Listed, listed)
		}
		seen[run.ID] = true
	}

	olderRuns := false
	for _, workflow := range workflows {
		list, err := c.list(ctx, workflow, since.Add(-longestJob))
		for _, run := range list {
			add(workflow, run)
		}
		if deleted := workflow != c.Run.Path && errors.Is(err, github.ErrNotFound); err != nil && !deleted {
			return err
		}
		olderRuns = olderRuns || len(list) >= github.PageSize
		if workflow == c.Run.Path {
			a.Self.Overlooked = c.mayBeOverlooked(list)
		}
	}
	if olderRuns {
		live, err := c.gh.RunsInProgress(ctx)
		if err != nil {
			return err
		}
		for _, run := range live {
			if workflow := path.Base(run.Path); slices.Contains(workflows, workflow) {
				add(workflow, github.PastRun{Run: run})
			}
		}
	}
	if a.HasOtherJobs(c.Config) {
		return c.countOtherJobs(ctx, &a.Self)
	}
	return nil
}

// mayBeOverlooked reports whether this run is so far down its workflow's list that later runs may have
// stopped short of it while it waited. That happens to the re-run of an old one.
func (c *capper) mayBeOverlooked(list []github.PastRun) bool {
	place := slices.IndexFunc(list, func(run github.PastRun) bool { return run.ID == c.Run.ID })
	if place < 0 {
		return len(list) > 0 && c.Run.ID < list[len(list)-1].ID && len(list) >= github.PageSize
	}
	return place >= github.PageSize/2 && list[place].CreatedAt.Before(c.ledger.Settled.Before(c.Run.Path))
}

func (c *capper) countOtherJobs(ctx context.Context, self *policy.Place) error {
	jobs, err := c.gh.Jobs(ctx, c.Run.ID)
	live := 0
	for _, job := range jobs {
		switch job.Conclusion {
		case "":
			live++
		case "skipped":
		default:
			self.JobsEnded++
		}
	}
	self.JobsLive = max(live-1, 0)
	return err
}

var errTooManyRuns = fmt.Errorf("over %s of them are not in the ledger yet", text.Commas(mostListed))

// list gives a workflow's newest runs, back to a time or to where all are settled, and to the
// end of that page. It reads this job's workflow once, since limits and reviews both need it.
func (c *capper) list(ctx context.Context, workflow string, from time.Time) ([]github.PastRun, error) {
	if workflow == c.Run.Path && c.ownRuns != nil && !from.Before(c.ownRunsFrom) {
		return c.ownRuns, nil
	}
	settled := c.ledger.Settled.Before(workflow)
	list := []github.PastRun{}
	farEnough := false
	err := c.gh.EachRun(ctx, workflow, func(run github.PastRun) bool {
		list = append(list, run)
		farEnough = run.CreatedAt.Before(from) || run.CreatedAt.Before(settled)
		return len(list) < mostListed && (!farEnough || len(list)%github.PageSize != 0)
	})
	if err == nil && len(list) == mostListed && !farEnough {
		err = errTooManyRuns
	}
	if err == nil && workflow == c.Run.Path {
		c.ownRuns = list
		c.ownRunsFrom = from
	}
	return list, err
}
