package collect

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
)

// entriesOf turns what was read of a workflow run into entries for a ledger that
// already holds recorded for it. Nothing in a log or in those can hide a run's cost.
func entriesOf(reading joblog.Reading, t task, recorded []runs.Run, nameRequester bool) (entries []runs.Run) {
	found := believable(reading, t.workflow)
	for i, twin := range twinsOf(found, recorded) {
		entry := found[i]
		entry.ID = ownID(found, i)
		switch {
		case twin == nil:
		case !twin.Collected:
			entry = completed(*twin, entry)
		case twin.Cost() >= entry.Cost():
			continue
		}
		entry.Collected = true
		entry.Sender = runs.SenderKey(t.run.Actor.Login)
		if !nameRequester {
			entry.Requester = ""
		}
		entries = append(entries, entry)
	}
	return entries
}

// believable gives the runs of a reading, without what their logs cannot be trusted to say.
func believable(reading joblog.Reading, w agentWorkflow) (found []runs.Run) {
	forkJobs := map[string]int{} // the place in found, by the job's address
	for _, run := range reading.Runs {
		job, _ := w.job(run.Log.JobName)
		if job.handsOn {
			run.Log.Silent = ""
		}
		run.ClaimedUSD = nil
		if !run.Fork {
			found = append(found, duringItsJob(run))
			continue
		}
		// A fork's job is one run, however many its log shows.
		i, seen := forkJobs[run.URL]
		if !seen {
			i = len(found)
			forkJobs[run.URL] = i
			found = append(found, ofUnknownCost(run, job.id))
		}
		if !run.Delivered() {
			found[i].Outcome = agent.Incomplete
		}
		if run.CostUSD != nil {
			found[i].ClaimedUSD = new(min(*cmp.Or(found[i].ClaimedUSD, new(0.0))+run.Cost(), runs.MaxDollars))
		}
	}
	for _, run := range reading.Lost {
		if job, _ := w.job(run.Log.JobName); job.agent {
			found = append(found, ofUnknownCost(run, job.id))
		}
	}
	return found
}

// duringItsJob keeps a run from dating itself into a day that no longer counts.
func duringItsJob(run runs.Run) runs.Run {
	if run.At.Before(run.Log.JobStarted) || !run.Log.JobEnded.IsZero() && run.At.After(run.Log.JobEnded) {
		run.At = cmp.Or(run.Log.JobEnded, run.Log.JobStarted)
	}
	return run
}

// ofUnknownCost keeps what GitHub says of a run's job. With no turns, it is never used to set a cap.
func ofUnknownCost(run runs.Run, jobID string) runs.Run {
	withoutMatrix, _, _ := strings.Cut(run.Log.JobName, " (")
	entry := runs.Run{
		Attempt: 1, At: cmp.Or(run.Log.JobEnded, run.At), Repository: run.Repository, Workflow: run.Workflow,
		Job: cmp.Or(jobID, withoutMatrix), RunID: run.RunID, RunAttempt: run.RunAttempt, Event: run.Event,
		Issue: run.Pull, Pull: run.Pull, HeadSHA: run.HeadSHA, Fork: run.Fork, JobFailed: run.JobFailed,
		Mode: run.Mode, Outcome: agent.Incomplete, URL: run.URL, Log: run.Log,
	}
	if !run.Log.JobStarted.IsZero() {
		entry.DurationMS = max(run.Log.JobEnded.Sub(run.Log.JobStarted).Milliseconds(), 0)
	}
	if run.Outcome == agent.Success {
		entry.Outcome = agent.Success
	}
	return entry
}

// ownID names a run by its place in GitHub's jobs. With the id in its log, it could pass for an earlier run.
func ownID(found []runs.Run, i int) string {
	run := found[i]
	place := 0
	for _, other := range found[:i] {
		if other.RunAttempt == run.RunAttempt && other.Log.JobName == run.Log.JobName {
			place++
		}
	}
	sum := sha256.Sum256(fmt.Appendln(nil, run.RunID, run.RunAttempt, run.Log.JobName, place))
	return fmt.Sprintf("job-%x", sum[:8])
}

// twinsOf finds, for each run, the entry that the ledger has for it already, or nil.
func twinsOf(found, recorded []runs.Run) []*runs.Run {
	twins := make([]*runs.Run, len(found))
	free := slices.Clone(recorded)
	match := func(same func(i int, entry runs.Run) bool) {
		for i, run := range found {
			at := slices.IndexFunc(free, func(entry runs.Run) bool {
				return entry.ID != "" && max(entry.RunAttempt, 1) == run.RunAttempt && same(i, entry)
			})
			if twins[i] == nil && at >= 0 {
				twins[i] = new(free[at])
				free = slices.Delete(free, at, at+1)
			}
		}
	}
	match(func(i int, entry runs.Run) bool { return entry.ID == found[i].ID || entry.ID == ownID(found, i) })
	// An audit, or a record step that printed no line, may know a run under another id.
	match(func(i int, entry runs.Run) bool { return audit.MayBeTwin(entry, found[i]) })
	return twins
}

// completed adds what the collector found to a line that the job wrote itself.
func completed(own, found runs.Run) runs.Run {
	if found.Fork {
		found.ID = own.ID
		found.Attempt = own.Attempt
		return found
	}
	own.At = found.At
	own.Workflow = found.Workflow
	own.Event = found.Event
	own.Pull = found.Pull
	own.HeadSHA = found.HeadSHA
	own.JobFailed = found.JobFailed
	own.URL = found.URL
	own.Log = found.Log
	if own.CostUSD == nil || own.Cost() < found.Cost() {
		own.CostUSD = found.CostUSD
		own.DurationMS = max(own.DurationMS, found.DurationMS)
	}
	return own
}

// forReport makes an entry look like a run that has just been read, as far as it can.
func forReport(entry runs.Run, repo event.Repo) runs.Run {
	entry.Repository = repo.FullName()
	entry.CostUSD = cmp.Or(entry.CostUSD, entry.ClaimedUSD)
	if entry.URL != "" {
		return entry
	}
	if repo.URL != "" {
		entry.URL = fmt.Sprintf("%s/actions/runs/%d", repo.URL, entry.RunID)
	}
	entry.Log = runs.LogDetails{
		Recorded: !entry.TurnsAtMost,
		Mention:  isMention(entry.Event, entry.Mode),
		Uncapped: entry.TurnsAtMost && entry.MaxTurns == 0 && entry.BudgetUSD == 0,
	}
	return entry
}

// isMention guesses what a ledger does not keep: whether somebody asked in words.
func isMention(name string, mode agent.Mode) bool {
	return name == event.IssueCommented || name == event.ReviewCommented || name == event.ReviewSubmitted ||
		name == event.Issues && mode != agent.Ask
}
