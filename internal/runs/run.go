// Package runs defines an agent's run, and the rules about runs that every feature shares.
//
// A [Run] is one piece of work that the agent was started for: what it was allowed,
// what it used, and how it ended. scopefit learns of a run from one of three places,
// each with a package below this one, and all of them give the same type:
//
//   - transcript reads the execution file that Claude Code leaves in the job;
//   - joblog reads the job's log afterwards, which needs nothing installed;
//   - ledger stores what those two found, so that later runs can be sized and counted.
//
// [OutcomeOf] says how a run ended, [Sum] and [Total] add runs up, and
// [Run.UsableForSizing] says whether a cap may be learned from a run.
//
// A ledger is as public as its repository, so a Run holds counts, names and
// paths, and never a prompt or a tool's output.
package runs

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
)

// Version is the format that this program writes. Adding a key keeps it;
// changing the meaning of one raises it.
const Version = 1

// A Run is one run as it stood after one of its attempts. Its figures are
// totals over the attempts so far, so it supersedes earlier lines of a ledger with its ID.
type Run struct {
	Version int       `json:"v"`
	ID      string    `json:"id,omitempty"` // the same for every attempt at a run
	Attempt int       `json:"attempt,omitempty"`
	At      time.Time `json:"time,omitzero"`

	Repository string `json:"repository,omitempty"`
	Workflow   string `json:"workflow,omitempty"` // file name
	Job        string `json:"job,omitempty"`      // its id in the workflow
	Issue      int    `json:"issue,omitempty"`
	RequestID  string `json:"request_id,omitempty"`
	Requester  string `json:"requester,omitempty"`
	RunID      int64  `json:"run_id,omitempty"`      // of the workflow run
	RunAttempt int    `json:"run_attempt,omitempty"` // raised by re-running the workflow
	Session    string `json:"session,omitempty"`     // a hash of the Claude Code session's id
	File       string `json:"file,omitempty"`        // a hash that tells this attempt from the session's others
	Branch     string `json:"branch,omitempty"`      // holds the work
	Collected  bool   `json:"collected,omitempty"`   // an audit added it, from the job's log

	// The collector adds these. All but Pull come from GitHub, and not from the job.
	Event     string `json:"event,omitempty"`  // that started the workflow run
	Sender    string `json:"sender,omitempty"` // the [SenderKey] of whoever started it
	Pull      int    `json:"pull,omitempty"`   // the number of the pull request that it ran on
	HeadSHA   string `json:"head_sha,omitempty"`
	JobFailed bool   `json:"job_failed,omitempty"` // its job failed, timed out or was cancelled
	Fork      bool   `json:"fork,omitempty"`       // it ran on a fork's pull request, whose author may control the log
	// ClaimedUSD is the cost in a fork's log. It is for reports, and never counts towards a limit.
	ClaimedUSD *float64 `json:"claimed_usd,omitempty"`

	// Under only_new, Patches is the fingerprint of the pull request as the run saw it,
	// and Partial says that the agent was told to review only some of its files.
	Patches string `json:"patches,omitempty"`
	Partial bool   `json:"partial,omitempty"`

	Mode      agent.Mode `json:"mode"`
	Model     string     `json:"model,omitempty"`
	Arm       agent.Arm  `json:"arm,omitempty"` // of a trial of models
	Predicted Prediction `json:"predicted,omitzero"`
	MaxTurns  int        `json:"max_turns,omitempty"` // with any extension; 0 if unknown
	Extended  bool       `json:"extended,omitempty"`
	BudgetUSD float64    `json:"budget_usd,omitempty"`

	Outcome       agent.Outcome     `json:"outcome"`
	Turns         int               `json:"turns"`                   // model round trips
	TurnsAtMost   bool              `json:"turns_at_most,omitempty"` // they come from a job's log, which counts each parallel tool call
	DurationMS    int64             `json:"duration_ms,omitempty"`
	Tokens        map[string]Tokens `json:"tokens,omitempty"` // by model
	CostUSD       *float64          `json:"cost_usd"`         // nil if unknown
	CostEstimated bool              `json:"cost_estimated,omitempty"`
	Cancelled     bool              `json:"cancelled,omitempty"` // its job was, before the agent left a result
	Denials       map[string]int    `json:"denials,omitempty"`   // denied calls, by tool

	Loop     bool      `json:"loop"`
	Findings []Finding `json:"findings,omitempty"`
	Next     Next      `json:"next,omitempty"`
	Reason   string    `json:"reason,omitempty"` // for Next

	// The rest is not stored in a ledger. It comes from GitHub, a job's log or the server's database.

	// Live is set while the run is under way or about to be extended, so that its cost may still grow.
	Live       bool       `json:"-"`
	Reserved   bool       `json:"-"` // it was allowed to start, by a source that the agent cannot write to
	HeadBranch string     `json:"-"`
	URL        string     `json:"-"` // of the job, or the path of the file that the run was read from
	Log        LogDetails `json:"-"`
}

// LogDetails are what only a job's log shows about a run.
type LogDetails struct {
	JobName  string  // as GitHub shows it, with the values of a matrix
	Recorded bool    // the figures are those that scopefit's record step printed
	Mention  bool    // somebody asked in words, so the action ran in tag mode
	Uncapped bool    // the log shows the step's inputs, and no limit is among them
	ReadOnly bool    // those inputs show that the agent cannot change the code
	Silent   Silence // why the agent had no way to post its answer, if it had none

	// FailedOverCount says that the agent finished, and the action failed it because num_turns was over `--max-turns N`.
	FailedOverCount bool
	// Shared is the workflow or action of another repository that holds the agent's step, as OWNER/NAME/PATH.
	Shared string

	JobStarted, JobEnded time.Time // by GitHub's clock; zero for a log that was given as a file
}

// SenderKey stands for a login in a ledger, so that one person's runs can be counted without naming them.
func SenderKey(login string) string {
	if login == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.ToLower(login)))
	return hex.EncodeToString(sum[:6])
}

// A Silence is a reason why a step cannot post its answer. A log does not show
// what was posted, but its inputs show when nothing could be.
type Silence string

// The reasons.
const (
	NoCommentFlag Silence = "no_comment_flag" // the review plugin, without --comment
	NoPostingTool Silence = "no_posting_tool"
)

// Cost is the run's dollars, or 0 if they are unknown.
func (r Run) Cost() float64 {
	if r.CostUSD == nil {
		return 0
	}
	return *r.CostUSD
}

// A Prediction is what sizing said before the run.
type Prediction struct {
	Profile    string `json:"profile,omitempty"`
	MaxTurns   int    `json:"max_turns,omitempty"`
	Complexity int    `json:"complexity,omitempty"`
	Oversize   bool   `json:"oversize,omitempty"`
	Overruled  bool   `json:"overruled,omitempty"` // a person set Oversize, against our own verdict
	Files      int    `json:"files,omitempty"`     // that a review had to read
}

// Next is what should follow an attempt.
type Next string

// The answers.
const (
	Done   Next = "done"
	Extend Next = "extend"
	Retry  Next = "retry"
	Stop   Next = "stop"
)

// Tokens counts tokens by kind.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
}

// Plus adds two counts.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.Output + u.Output, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite}
}

// Total is the count of all kinds.
func (t Tokens) Total() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// SumTokens adds up the counts of all models.
func SumTokens(byModel map[string]Tokens) Tokens {
	var sum Tokens
	for _, tokens := range byModel {
		sum = sum.Plus(tokens)
	}
	return sum
}

// Line encodes the run for a ledger, with its line end. It refuses a run that the
// ledger's parser would skip.
func (r Run) Line() ([]byte, error) {
	r.Version = Version
	r.At = r.At.UTC().Truncate(time.Second)
	if err := r.Validate(); err != nil {
		return nil, fmt.Errorf("not a valid ledger entry: %w", err)
	}
	line, err := json.Marshal(r)
	return append(line, '\n'), err
}

// Latest keeps one entry a run: that of its last attempt, in the place of its
// first. An entry without an ID, such as an imported one, is a run of its own.
// Of two lines for one attempt it keeps the collector's, which adds what the job could not know.
func Latest(entries []Run) []Run {
	return slices.AppendSeq(make([]Run, 0, len(entries)), EachLatest(entries))
}

// EachLatest yields the runs of [Latest] without making a copy of the ledger, which can take many megabytes.
func EachLatest(entries []Run) iter.Seq[Run] {
	var latest []*Run
	place := make(map[string]int, len(entries))
	for n := range entries {
		entry := &entries[n]
		i, known := place[entry.ID]
		switch {
		case !known || entry.ID == "":
			place[entry.ID] = len(latest)
			latest = append(latest, entry)
		case entry.Attempt > latest[i].Attempt, entry.Attempt == latest[i].Attempt && entry.Collected && !latest[i].Collected:
			latest[i] = entry
		}
	}
	return func(yield func(Run) bool) {
		for _, run := range latest {
			if !yield(*run) {
				return
			}
		}
	}
}
