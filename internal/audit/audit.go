// Package audit reads past runs of the agent from job logs, and says what they
// cost, where money was wasted and what their limits should be.
//
// [ReadLog] takes a log in three passes: scan keeps the few lines that matter,
// as marks; genuine drops those that a stranger's text put there; and assemble
// makes runs of the rest.
package audit

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/sizing"
)

// A Run is one agent step that started. It holds figures and names, and no text from the log.
type Run struct {
	// Entry has the outcome incomplete and no cost if the agent left no result.
	Entry runs.Run `json:"entry"`
	// Recorded is set if the entry is the one that scopefit's record step printed.
	Recorded bool `json:"recorded,omitempty"`

	JobName    string `json:"job_name,omitempty"` // as GitHub shows it, with the values of a matrix
	Event      string `json:"event,omitempty"`
	Pull       int    `json:"pull,omitempty"`
	HeadSHA    string `json:"head_sha,omitempty"`
	HeadBranch string `json:"head_branch,omitempty"`
	URL        string `json:"url,omitempty"` // or the path of the file that it was read from

	// Mention is set if somebody asked in words: the action ran in tag mode.
	Mention bool `json:"mention,omitempty"`
	// Fork is set on a fork's pull request, whose author may control the log.
	Fork bool `json:"fork,omitempty"`
	// Uncapped is set if the log shows the step's inputs, and no limit among them.
	Uncapped bool `json:"uncapped,omitempty"`
	// Silent says why the agent had no way to post its answer, if it had none.
	Silent Silence `json:"silent,omitempty"`
}

// Cost is the run's dollars, or 0 if they are unknown.
func (r Run) Cost() float64 {
	if r.Entry.CostUSD == nil {
		return 0
	}
	return *r.Entry.CostUSD
}

// Unknown reports whether the agent started and left no cost behind.
func (r Run) Unknown() bool { return r.Entry.CostUSD == nil }

// A Source is what is known of a log from outside it. Each field that is set
// overrides what the log says.
type Source struct {
	Repository string
	Workflow   string // file name
	Folder     string // that holds the log, and stands for a workflow that nothing else names
	Job        string // its id in the workflow; record knows better, so this one only fills a gap
	JobName    string
	RunID      int64
	Attempt    int
	At         time.Time // for a log without times
	Actor      string
	Event      string
	Pull       int
	HeadSHA    string
	HeadBranch string
	URL        string
	Fork       bool
}

// place completes the nth run of a log.
func (s Source) place(r Run, n int) Run {
	r.JobName, r.Event, r.Pull = cmp.Or(s.JobName, r.JobName), cmp.Or(s.Event, r.Event), cmp.Or(s.Pull, r.Pull)
	r.HeadSHA, r.HeadBranch, r.URL, r.Fork = s.HeadSHA, s.HeadBranch, s.URL, s.Fork || r.Fork

	e := &r.Entry
	e.Repository, e.Workflow = cmp.Or(s.Repository, e.Repository), cmp.Or(s.Workflow, e.Workflow, s.Folder)
	e.RunID, e.RunAttempt = cmp.Or(s.RunID, e.RunID), cmp.Or(s.Attempt, e.RunAttempt)
	e.Job, e.Issue = cmp.Or(e.Job, s.Job, withoutMatrix(r.JobName)), cmp.Or(e.Issue, r.Pull)
	e.At, e.Requester = cmp.Or(e.At, s.At), cmp.Or(e.Requester, s.Actor)
	e.Version, e.Attempt, e.Mode = runs.Version, max(e.Attempt, 1), cmp.Or(e.Mode, r.kind().Mode())
	if e.ID == "" {
		sum := sha256.Sum256(fmt.Appendln(nil, e.RunID, max(e.RunAttempt, 1), r.JobName, n, e.At, e.Turns, r.Cost()))
		e.ID = fmt.Sprintf("log-%x", sum[:8])
	}
	return r
}

// withoutMatrix makes "review" of "review (linux, 22)".
func withoutMatrix(jobName string) string {
	name, _, _ := strings.Cut(jobName, " (")
	return name
}

// kind is the work as the cap step sees it: empty for a request in words.
func (r Run) kind() sizing.JobKind {
	switch {
	case r.Event == event.PullRequest || r.Event == event.PullRequestTarget:
		return sizing.PullReview
	case r.Mention || r.Entry.RequestID != "" || r.Event == "":
		return ""
	case r.Event == event.Issues:
		return sizing.Triage
	}
	return sizing.OpenEnded
}

// Entries returns each run's ledger entry.
func Entries(all []Run) []runs.Run {
	entries := make([]runs.Run, len(all))
	for i, run := range all {
		entries[i] = run.Entry
	}
	return entries
}
