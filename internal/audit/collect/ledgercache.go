package collect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/runs/ledger"
)

// notesFile is on the ledger's branch, and is no part of the ledger.
const notesFile = "audited.json"

// A LedgerCache is the memory of a job that has no disk of its own: the runs in
// a ledger, and notes of those that were read and left no line there.
type LedgerCache struct {
	runs     map[int64][]runs.Run
	replaces string // the blob that the notes were loaded from

	mu      sync.Mutex
	notes   map[string]note // by run and attempt
	changed bool
}

// A note is what a ledger lacks of one reading.
type note struct {
	At      time.Time  `json:"time"`
	Expired int        `json:"expired,omitempty"`
	Forks   []runs.Run `json:"forks,omitempty"` // for the report alone
}

func noteKey(run github.PastRun) string { return fmt.Sprintf("%d-%d", run.ID, run.Attempt) }

// NewLedgerCache indexes a ledger.
func NewLedgerCache(entries []runs.Run) *LedgerCache {
	c := &LedgerCache{runs: map[int64][]runs.Run{}, notes: map[string]note{}}
	for _, e := range runs.Latest(entries) {
		c.runs[e.RunID] = append(c.runs[e.RunID], e)
	}
	return c
}

// Load reads the notes on the runs from since on. It takes a damaged file for none.
func (c *LedgerCache) Load(ctx context.Context, repo ledger.Writer, since time.Time) error {
	content, err := repo.File(ctx, notesFile, ledger.Branch, ledger.MaxBytes)
	if errors.Is(err, github.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	c.replaces = github.BlobSHA(content)
	var notes map[string]note
	if json.Unmarshal(content, &notes) == nil {
		maps.DeleteFunc(notes, func(_ string, n note) bool { return n.At.Before(since) })
		maps.Copy(c.notes, notes)
	}
	return nil
}

// Save writes any new notes. They hold only once the ledger has the survey's other runs.
func (c *LedgerCache) Save(ctx context.Context, repo ledger.Writer) error {
	content, err := json.Marshal(c.notes)
	if err != nil || !c.changed {
		return err
	}
	change := github.Change{Branch: ledger.Branch, Path: notesFile, Content: content, Replaces: c.replaces, Message: "Note the runs that were read [skip ci]"}
	if err = repo.PutFile(ctx, change); errors.Is(err, github.ErrNotFound) {
		return repo.CreateOrphanBranch(ctx, change)
	}
	return err
}

// settled is the age from which a run that only record has written is taken to
// be whole. A younger one is read, since another of its jobs may have been unable to write.
const settled = 3 * 24 * time.Hour

// Get knows a run if the ledger or a note has its latest attempt.
func (c *LedgerCache) Get(repo event.Repo, run github.PastRun) (joblog.Reading, bool) {
	c.mu.Lock()
	noted, known := c.notes[noteKey(run)]
	c.mu.Unlock()

	reading := joblog.Reading{Expired: noted.Expired}
	for i, e := range slices.Concat(noted.Forks, c.runs[run.ID]) {
		known = known || isLatest(e, run) && (e.Collected || time.Since(e.At) > settled)
		e = inWorkflowRun(e, repo, run)
		if i < len(noted.Forks) {
			e.Fork = true
			e.Requester = run.Actor.Login
		}
		e.Log = runs.LogDetails{
			Recorded: !e.TurnsAtMost,
			Mention:  isMention(run.Event, e.Mode),
			Uncapped: e.TurnsAtMost && e.MaxTurns == 0 && e.BudgetUSD == 0,
		}
		reading.Runs = append(reading.Runs, e)
	}
	if !known {
		return joblog.Reading{}, false
	}
	return reading, true
}

func isLatest(e runs.Run, run github.PastRun) bool {
	return max(e.RunAttempt, 1) == max(run.Attempt, 1)
}

// isMention guesses what a ledger does not keep: whether somebody asked in words.
func isMention(name string, mode agent.Mode) bool {
	return name == event.IssueCommented || name == event.ReviewCommented || name == event.ReviewSubmitted || name == event.Issues && mode != agent.Ask
}

// Put makes a note, unless the lines that the reading adds to the ledger will say it all.
func (c *LedgerCache) Put(_ event.Repo, run github.PastRun, reading joblog.Reading) {
	n, recorded, adds := note{At: run.CreatedAt, Expired: reading.Expired}, c.runs[run.ID], false
	for _, e := range reading.Runs {
		switch {
		case slices.ContainsFunc(recorded, func(old runs.Run) bool { return old.ID == e.ID }):
		case e.Fork:
			e.Requester, e.Findings, e.Reason = "", nil, "" // figures only
			n.Forks = append(n.Forks, e)
		default:
			adds = adds || isLatest(e, run) && recorded == nil
		}
	}
	if isFinal(reading, run) && (!adds || n.Expired+len(n.Forks) > 0) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.notes[noteKey(run)], c.changed = n, true
	}
}
