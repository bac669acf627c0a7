package policy

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
)

// Activity is what an adopted job can learn of the repository's runs: the ledger,
// and GitHub's list of the workflow runs that the collector has not yet read.
//
// Jobs cannot lock anything, so they agree on an order. Each counts the ledger and all that is
// ahead of it, at the most that it may spend. What is behind it has left room for it in the
// same way. So the limit holds, and of runs that start together the first never gives way.
type Activity struct {
	Self   Place
	Ledger []runs.Run
	Listed []ListedRun
	// Jobs has the agent jobs of each workflow, by file name, as far as the collector has noted them.
	Jobs map[string][]runs.AgentJob
}

// A Place says which of the agents that a workflow run starts is this one.
type Place struct {
	Run ListedRun
	// Job has the number of legs and the budget that the workflow states.
	Job       runs.AgentJob
	Leg, Step int // from 0
	// JobsLive and JobsEnded count the run's other jobs that were not skipped.
	JobsLive, JobsEnded int
	// Overlooked says that later runs may not have seen this one, so that it goes behind them.
	Overlooked bool
}

// A ListedRun is the latest attempt at a workflow run.
type ListedRun struct {
	Workflow  string // file name
	ID        int64
	Attempt   int // from 1
	Settled   int // the number of attempts that the collector has read
	Actor     string
	StartedAt time.Time
	EndedAt   time.Time // zero while it is live
	Cancelled bool
}

// Next describes this job's run for [Check].
func (a Activity) Next(now time.Time, budgetUSD float64) runs.Run {
	self := a.Self
	return runs.Run{
		At: now, Workflow: self.Run.Workflow, Job: self.Job.ID, Requester: runs.SenderKey(self.Run.Actor), BudgetUSD: budgetUSD,
	}
}

// An attemptAt identifies what one job did in one attempt at a workflow run.
type attemptAt struct {
	runID   int64
	attempt int
	job     string
}

func attemptOf(line runs.Run) attemptAt {
	return attemptAt{line.RunID, max(line.RunAttempt, 1), line.Job}
}

// Past gives [Check] a reservation for every agent that has run since a time or that may be
// ahead of this one, and the ledger's line for each that has one.
func (a Activity) Past(cfg config.Config, since time.Time) (past []runs.Run) {
	ledger := runs.Latest(a.Ledger)
	known := map[string][]runs.AgentJob{}
	jobsOf := func(workflow string) []runs.AgentJob {
		if known[workflow] == nil {
			known[workflow] = a.jobs(workflow, ledger, cfg)
		}
		return known[workflow]
	}
	actors := map[int64]string{}
	for _, run := range a.Listed {
		actors[run.ID] = run.Actor
	}

	recorded := map[attemptAt]int{}
	for _, line := range ledger {
		recorded[attemptOf(line)]++
		if line.At.Before(since) {
			continue
		}
		line.ID = ""
		line.RequestID = fmt.Sprint(len(past))
		line.Workflow = path.Base(line.Workflow)
		line.Requester = cmp.Or(line.Sender, runs.SenderKey(cmp.Or(actors[line.RunID], line.Requester)))
		if line.CostUSD == nil && line.BudgetUSD == 0 {
			line.BudgetUSD = slices.MaxFunc(jobsOf(line.Workflow), byBudget).BudgetUSD
		}
		reservation := line
		reservation.Reserved = true
		reservation.DurationMS = 0
		past = append(past, reservation, line)
	}

	others := slices.DeleteFunc(slices.Clone(a.Listed), func(run ListedRun) bool { return run.ID == a.Self.Run.ID })
	slices.SortFunc(others, func(x, y ListedRun) int { return cmp.Compare(x.ID, y.ID) })
	for _, run := range append(others, a.Self.Run) {
		for attempt := run.Settled + 1; attempt <= run.Attempt; attempt++ {
			for _, job := range a.ahead(run, attempt, jobsOf(run.Workflow)) {
				for range agentsOf(job) - recorded[attemptAt{run.ID, attempt, job.ID}] {
					reservation := run.reservation(attempt, job)
					reservation.RequestID = fmt.Sprint(len(past))
					past = append(past, reservation)
				}
			}
		}
	}
	return past
}

// reservation stands for one agent that a job may have started in an attempt at the run.
func (r ListedRun) reservation(attempt int, job runs.AgentJob) runs.Run {
	reserved := runs.Run{
		Reserved: true, Workflow: r.Workflow, Job: job.ID, Requester: runs.SenderKey(r.Actor), BudgetUSD: job.BudgetUSD,
		At: r.StartedAt, // which is after the end of any earlier attempt
	}
	switch {
	case attempt < r.Attempt:
	case r.EndedAt.IsZero():
		reserved.Live = true
	default:
		reserved.At = r.EndedAt
		if r.Cancelled {
			reserved.DurationMS = r.EndedAt.Sub(r.StartedAt).Milliseconds()
		}
	}
	return reserved
}

// ahead gives those of a workflow's jobs that go before this agent in an attempt at a run.
func (a Activity) ahead(run ListedRun, attempt int, jobs []runs.AgentJob) []runs.AgentJob {
	self := a.Self
	switch {
	case attempt < run.Attempt:
		return jobs
	case run.ID == self.Run.ID:
		return self.aheadInItsRun(jobs)
	case self.Overlooked || run.before(self.Run):
		return jobs
	}
	return nil
}

// before orders runs by the start of their latest attempts. Ids are finer than GitHub's clock.
func (r ListedRun) before(other ListedRun) bool {
	if r.Attempt == 1 && other.Attempt == 1 || r.StartedAt.Equal(other.StartedAt) {
		return r.ID < other.ID
	}
	return r.StartedAt.Before(other.StartedAt)
}

// aheadInItsRun orders a run's agents by job id, then leg, then step. A workflow's jobs often
// exclude each other, so no more count than have really started. All that have ended do.
func (p Place) aheadInItsRun(jobs []runs.AgentJob) (ahead []runs.AgentJob) {
	live, ended := p.JobsLive, p.JobsEnded
	for _, job := range jobs {
		switch {
		case job.ID == p.Job.ID:
			job.Legs = p.Leg*job.Steps + p.Step
			job.Steps = 1
		case job.ID < p.Job.ID:
			job.Legs = min(job.Legs, live+ended)
		default:
			job.Legs = min(job.Legs, ended)
		}
		ahead = append(ahead, job)
	}
	return ahead
}

func agentsOf(job runs.AgentJob) int { return job.Legs * job.Steps }

func byBudget(x, y runs.AgentJob) int { return cmp.Compare(x.BudgetUSD, y.BudgetUSD) }
