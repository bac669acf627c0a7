package collect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/text"
)

// These bound what one job takes of the 1,000 calls an hour that a repository's jobs share.
const (
	mostRunsToday   = 2000 // listed, the skipped ones included
	mostRunsOnPull  = 300  // listed in search of one pull request's
	mostLogsToday   = 100
	mostLogsOnPull  = 20
	mostLogsToCount = 20 // read in search of runs that started no agent
	logsAtOnce      = 5
)

// RunLister is what [Earlier] needs of GitHub.
type RunLister interface {
	joblog.Logs
	EachRun(ctx context.Context, workflow string, visit func(github.PastRun) bool) error
}

// Earlier reads what a job did in the runs of its workflow before the present
// one. A green run may have skipped the agent, so only its log is believed.
type Earlier struct {
	GitHub     RunLister
	Repository string    // "owner/name"
	Run        event.Run // the present one; its Path is the workflow's file name
	Job        string    // its id in the workflow
}

// OnPull is what the job has done on one pull request.
type OnPull struct {
	Runs     int    // in which the agent started, counted no further than was asked
	Reviewed string // the head of the latest in which it finished; empty if none did
}

// OnPull reads a pull request's runs, newest first, until it has counted enough
// and found one that finished.
func (e Earlier) OnPull(ctx context.Context, pull event.Pull, author string, enough int) (found OnPull, err error) {
	listed, read := 0, 0
	var readErr error
	err = e.GitHub.EachRun(ctx, e.Run.Path, func(run github.PastRun) bool {
		listed++
		if e.mayHaveRun(run) && run.Completed() && isOn(run, pull, author) {
			var agents []runs.Run
			if agents, readErr = e.agents(ctx, run); len(agents) > 0 {
				found.Runs++
			}
			unfinished := slices.ContainsFunc(agents, func(r runs.Run) bool { return r.Outcome != agent.Success })
			if found.Reviewed == "" && len(agents) > 0 && !unfinished {
				found.Reviewed = run.HeadSHA
			}
			read++
		}
		return readErr == nil && listed < mostRunsOnPull && read < mostLogsOnPull && (found.Runs < enough || found.Reviewed == "")
	})
	if err == nil {
		err = readErr
	}
	return found, err
}

// isOn reports whether a pull request's own event started the run. GitHub does
// not name the pull request of a fork, so there its owner and branch stand for it.
func isOn(run github.PastRun, pull event.Pull, author string) bool {
	if run.Event != event.PullRequest && run.Event != event.PullRequestTarget {
		return false
	}
	owner, _, _ := strings.Cut(run.HeadRepo, "/")
	return run.Pull == pull.Number || run.Pull == 0 && pull.Fork && run.HeadBranch == pull.HeadRef && strings.EqualFold(owner, author)
}

// mayHaveRun leaves out later runs too, so that of two that see each other only one yields.
func (e Earlier) mayHaveRun(run github.PastRun) bool {
	return run.ID < e.Run.ID && !joblog.NeverStarted(run)
}

// Check checks a rule's limits against today's runs of the job. A run's cost comes
// from the ledger or else from its log. Logs are read only while they may change the answer.
func (e Earlier) Check(ctx context.Context, limits []policy.Limit, ledger []runs.Run, next runs.Run) (text.Problem, error) {
	today, err := e.since(ctx, policy.CountFrom(limits, next.At))
	if err != nil {
		return text.Problem{}, err
	}
	slices.Reverse(today)
	for i, limit := range limits {
		if limit.IsBudget() {
			break // a rule's limits on runs come first
		}
		today = e.dropIdle(ctx, limits[:i+1], next, today)
		if problem := policy.Check(limits[:i+1], reservationsOf(today), next); !problem.IsZero() {
			return problem, nil
		}
	}

	var lines []runs.Run
	var unread []github.PastRun
	ledger = runs.Latest(ledger)
	for _, run := range today {
		if !run.Completed() {
			continue
		}
		before := len(lines)
		for _, line := range ledger {
			if line.RunID == run.ID && line.Job == e.Job {
				lines = append(lines, paidBy(run, line))
			}
		}
		if len(lines) == before {
			unread = append(unread, run)
		}
	}
	atMost := func() text.Problem { return policy.Check(limits, append(reservationsOf(today), lines...), next) }
	// The oldest are read first, because those spent the day's dollars and the later ones were skipped.
	for batch := range slices.Chunk(unread[:min(len(unread), mostLogsToday)], logsAtOnce) {
		if atLeast := policy.Check(limits, lines, next); atLeast == atMost() {
			break
		}
		more, err := e.linesFromLogs(ctx, batch)
		if err != nil {
			return text.Problem{}, err
		}
		lines = append(lines, more...)
	}
	return atMost(), nil
}

func reservationsOf(listed []github.PastRun) []runs.Run {
	reservations := make([]runs.Run, len(listed))
	for i, run := range listed {
		reservations[i] = runs.Run{Reserved: true, RequestID: fmt.Sprint(run.ID), Requester: run.Actor.Login, At: run.CreatedAt}
	}
	return reservations
}

// paidBy ties a line to the reservation of the workflow run that it came from.
func paidBy(run github.PastRun, line runs.Run) runs.Run {
	line.ID = "" // the legs of a matrix must not be taken for attempts at one run
	line.RequestID = fmt.Sprint(run.ID)
	line.At = run.CreatedAt
	return line
}

// dropIdle takes out the runs that started no agent, as when a rule skipped it. It reads
// logs only while they may change the answer, so that a flood of requests costs few calls.
func (e Earlier) dropIdle(ctx context.Context, limits []policy.Limit, next runs.Run, listed []github.PastRun) []github.PastRun {
	without := func(some ...github.PastRun) []github.PastRun {
		return slices.DeleteFunc(slices.Clone(listed), func(run github.PastRun) bool {
			return slices.ContainsFunc(some, func(other github.PastRun) bool { return other.ID == run.ID })
		})
	}
	over := func(listed []github.PastRun) bool {
		return !policy.Check(limits, reservationsOf(listed), next).IsZero()
	}
	onlySender := limits[len(limits)-1].Per == policy.Sender
	doubtful := slices.DeleteFunc(slices.Clone(listed), func(run github.PastRun) bool {
		return !run.Completed() || onlySender && !run.Actor.Is(next.Requester)
	})
	doubtful = doubtful[:min(len(doubtful), mostLogsToCount)]
	for ; over(listed) && !over(without(doubtful...)); doubtful = doubtful[1:] {
		if e.idle(ctx, doubtful[0]) {
			listed = without(doubtful[0])
		}
	}
	return listed
}

// idle reports whether the logs show that a run started no agent. One that cannot be read may have.
func (e Earlier) idle(ctx context.Context, run github.PastRun) bool {
	listed := false
	reading, err := joblog.ReadRun(ctx, ownJobs{e.GitHub, e.Job}, e.Repository, run, func(string) (string, bool) {
		listed = true
		return "", true
	})
	return err == nil && len(reading.Runs)+reading.Expired == 0 && (listed || run.Conclusion == "cancelled")
}

// since lists the runs from a time on that may have started the agent, newest first.
func (e Earlier) since(ctx context.Context, from time.Time) (runs []github.PastRun, err error) {
	listed := 0
	err = e.GitHub.EachRun(ctx, e.Run.Path, func(run github.PastRun) bool {
		if run.CreatedAt.Before(from) {
			return false
		}
		listed++
		if e.mayHaveRun(run) {
			runs = append(runs, run)
		}
		return listed < mostRunsToday
	})
	if err == nil && listed == mostRunsToday {
		err = fmt.Errorf("the workflow has %d runs or more today", mostRunsToday)
	}
	return runs, err
}

func (e Earlier) linesFromLogs(ctx context.Context, listed []github.PastRun) ([]runs.Run, error) {
	lines := make([][]runs.Run, len(listed))
	var group errgroup.Group
	for i, run := range listed {
		group.Go(func() error {
			agents, err := e.agents(ctx, run)
			lines[i] = []runs.Run{paidBy(run, runs.Run{CostUSD: new(0.0)})} // it is settled, even if no agent ran
			for _, r := range agents {
				lines[i] = append(lines[i], paidBy(run, r))
			}
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(lines...), err
}

// agents lists the agent's runs in the job's logs of one workflow run.
func (e Earlier) agents(ctx context.Context, run github.PastRun) ([]runs.Run, error) {
	reading, err := joblog.ReadRun(ctx, ownJobs{e.GitHub, e.Job}, e.Repository, run, joblog.EveryJob)
	return slices.DeleteFunc(reading.Runs, func(r runs.Run) bool { return r.Log.Recorded && r.Job != e.Job }), err
}

// ownJobs lists one job, with the legs of its matrix. GitHub gives only a job's
// name, so for one that has a name of its own it lists them all.
type ownJobs struct {
	joblog.Logs
	id string
}

func (o ownJobs) AllJobs(ctx context.Context, runID int64) ([]github.PastJob, error) {
	jobs, err := o.Logs.AllJobs(ctx, runID)
	own := slices.DeleteFunc(slices.Clone(jobs), func(job github.PastJob) bool { return job.Name != o.id && !strings.HasPrefix(job.Name, o.id+" (") })
	if len(own) == 0 {
		return jobs, err
	}
	return own, err
}
