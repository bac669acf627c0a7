// Package joblog finds the agent's runs in the log of a GitHub Actions job.
//
// A log is the only record that every repository already has, with or without
// scopefit. claude-code-action prints the agent's result there, with its cost and
// its turns. If scopefit's record step ran, it printed a line with exact figures
// too, and that line is preferred.
//
// A log also quotes issues and comments, so a stranger can put a line in it that
// looks like a result. [ReadJob] therefore takes three passes: scan keeps the few
// lines that matter, as marks; dropForged removes the marks that came from quoted
// text; and assemble makes runs of the rest. A run holds figures and names, and
// none of the log's text.
//
// [ReadRun] fetches and reads the logs of all the jobs in one workflow run.
package joblog

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/sizing"
)

// Complete fills in the nth run of a file with what is known from outside that file.
// What is known of where the run took place overrides the file. The rest only fills gaps.
func Complete(r, known runs.Run, n int) runs.Run {
	r.Repository = cmp.Or(known.Repository, r.Repository)
	if strings.HasPrefix(strings.ToLower(r.Log.Shared), strings.ToLower(r.Repository+"/")) {
		r.Log.Shared = "" // the repository calls a workflow of its own
	}
	r.Workflow = cmp.Or(known.Workflow, r.Workflow)
	r.RunID = cmp.Or(known.RunID, r.RunID)
	r.RunAttempt = cmp.Or(known.RunAttempt, r.RunAttempt)
	r.Log.JobName = cmp.Or(known.Log.JobName, r.Log.JobName)
	r.Event = cmp.Or(known.Event, r.Event)
	if r.Log.Recorded && JobKind(r) == sizing.PullReview {
		r.Pull = cmp.Or(r.Pull, r.Issue)
	}
	r.Pull = cmp.Or(r.Pull, known.Pull) // GitHub names whichever pull request is open on the branch now
	r.JobFailed = known.JobFailed
	r.Log.JobStarted = known.Log.JobStarted
	r.Log.JobEnded = known.Log.JobEnded
	r.HeadSHA = known.HeadSHA
	r.HeadBranch = known.HeadBranch
	r.URL = known.URL
	r.Fork = known.Fork || r.Fork

	withoutMatrix, _, _ := strings.Cut(r.Log.JobName, " (") // "review" of "review (linux, 22)"
	r.Job = cmp.Or(r.Job, known.Job, withoutMatrix)
	r.Issue = cmp.Or(r.Issue, r.Pull)
	r.At = cmp.Or(r.At, known.At)
	r.Requester = cmp.Or(r.Requester, known.Requester)
	r.Mode = cmp.Or(r.Mode, JobKind(r).Mode())
	r.Version = runs.Version
	r.Attempt = max(r.Attempt, 1)
	if r.ID == "" { // ledgers hold these ids, so the recipe must not change
		sum := sha256.Sum256(fmt.Appendln(nil, r.RunID, max(r.RunAttempt, 1), r.Log.JobName, n, r.At, r.Turns, r.Cost()))
		r.ID = fmt.Sprintf("log-%x", sum[:8])
	}
	return r
}

// JobKind is a run's work as the cap step sees it. It is empty for a request in words.
func JobKind(r runs.Run) sizing.JobKind {
	switch {
	case r.Event == event.PullRequest || r.Event == event.PullRequestTarget:
		return sizing.PullReview
	case r.Log.Mention || r.RequestID != "" || r.Event == "":
		return ""
	case r.Event == event.Issues:
		return sizing.Triage
	}
	return sizing.OpenEnded
}
