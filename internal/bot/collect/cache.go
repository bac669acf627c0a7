package collect

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/ledger"
)

// Files keeps small files by name, as well as it can.
type Files interface {
	Load(name string) []byte
	Store(name string, content []byte)
}

// FileCache keeps a file for each workflow run.
type FileCache struct{ Files }

// cacheVersion goes up when the reader would make something else of a log.
const cacheVersion = 1

func cacheName(repo event.Repo, run github.PastRun) string {
	return fmt.Sprintf("v%d/%s/%d-%d.json", cacheVersion, strings.ToLower(repo.FullName()), run.ID, run.Attempt)
}

// Get takes a damaged file for none.
func (c FileCache) Get(repo event.Repo, run github.PastRun) (Reading, bool) {
	var reading Reading
	if json.Unmarshal(c.Load(cacheName(repo, run)), &reading) != nil {
		return Reading{}, false
	}
	for i := range reading.Runs {
		reading.Runs[i].Entry.Repository = repo.FullName() // in the letter case of this audit
	}
	return reading, true
}

// Put keeps a reading, unless a log was missing so soon that it may yet come.
func (c FileCache) Put(repo event.Repo, run github.PastRun, reading Reading) {
	fresh := time.Since(run.StartedAt) < time.Hour
	if content, err := json.Marshal(reading); err == nil && (reading.Expired == 0 || !fresh) {
		c.Store(cacheName(repo, run), content)
	}
}

// A LedgerCache is the memory of a job that has no disk of its own: it knows the runs in a ledger.
type LedgerCache map[int64][]ledger.Entry

// NewLedgerCache indexes a ledger.
func NewLedgerCache(entries []ledger.Entry) LedgerCache {
	c := LedgerCache{}
	for _, e := range ledger.Runs(entries) {
		c[e.RunID] = append(c[e.RunID], e)
	}
	return c
}

// settled is the age from which a run that only record has written is taken to
// be whole. A younger one is read, since another of its jobs may have been unable to write.
const settled = 3 * 24 * time.Hour

// Get knows a run if the ledger has its latest attempt.
func (c LedgerCache) Get(repo event.Repo, run github.PastRun) (reading Reading, known bool) {
	for _, e := range c[run.ID] {
		known = known || max(e.RunAttempt, 1) == max(run.Attempt, 1) && (e.Collected || time.Since(e.At) > settled)
		e.Repository, e.Workflow = repo.FullName(), run.Path
		reading.Runs = append(reading.Runs, audit.Run{
			Entry: e, Recorded: !e.TurnsAtMost, Event: run.Event, Pull: run.Pull, HeadSHA: run.HeadSHA, HeadBranch: run.HeadBranch, URL: run.URL,
			Fork: run.Fork, Mention: worded(run.Event, e.Mode), Uncapped: e.TurnsAtMost && e.MaxTurns == 0 && e.BudgetUSD == 0,
		})
	}
	if !known {
		return Reading{}, false
	}
	return reading, true
}

// worded guesses what a ledger does not keep: whether somebody asked in words.
func worded(name string, mode agent.Mode) bool {
	return name == event.IssueCommented || name == event.ReviewCommented || name == event.ReviewSubmitted || name == event.Issues && mode != agent.Ask
}

// Put does nothing: the ledger is written once, at the end.
func (LedgerCache) Put(event.Repo, github.PastRun, Reading) {}
