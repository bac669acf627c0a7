package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
)

// A Receipt says which runs of a workflow the collector has read. The ledger has an entry for
// every time that the agent ran in them, so one that has no entry started no agent.
type Receipt struct {
	Workflow string `json:"workflow"` // file name
	// Jobs are the workflow's jobs that have a cap step, as the default branch had them.
	Jobs []runs.AgentJob `json:"jobs,omitempty"`
	// Attempts gives, by the id of a workflow run, the last attempt that was read.
	Attempts map[int64]int `json:"attempts,omitempty"`
	// Before, if set, is the time up to which no run is left to read. See [Settled.Before].
	Before time.Time `json:"before,omitzero"`
}

// A storedLine is an entry or a receipt.
type storedLine struct {
	runs.Run
	Receipt *Receipt `json:"receipt,omitempty"`
}

// line encodes a receipt. A release that knows no receipts reads all such lines as
// one run that cost nothing, long before any period that it counts.
func (r Receipt) line() ([]byte, error) {
	placeholder := runs.Run{
		Version: runs.Version, ID: "receipt", At: time.Date(1971, 1, 1, 0, 0, 0, 0, time.UTC),
		Mode: agent.Ask, Outcome: agent.Incomplete, CostUSD: new(0.0),
	}
	r.Before = r.Before.UTC().Truncate(time.Second)
	line, err := json.Marshal(storedLine{placeholder, &r})
	return append(line, '\n'), err
}

func appendReceipts(content []byte, receipts []Receipt) ([]byte, error) {
	for _, receipt := range receipts {
		line, err := receipt.line()
		if err != nil {
			return nil, err
		}
		if !bytes.Contains(content, line) {
			content = withLines(content, line)
		}
	}
	return content, nil
}

// Settle adds entries of any months, and the receipts for their workflow runs. The receipts go in
// the last commit, so a failure never leaves a run settled without its entries.
func Settle(
	ctx context.Context, repo Writer, cfg config.Config, now time.Time, entries []runs.Run, receipts []Receipt,
) error {
	last := addition{file: fileOf(now), receipts: receipts}
	byTime := func(a, b runs.Run) int { return a.At.Compare(b.At) }
	for _, month := range ByMonth(slices.SortedStableFunc(slices.Values(entries), byTime)) {
		if fileOf(month[0].At) == last.file {
			last.entries = month
		} else if err := Append(ctx, repo, cfg, month...); err != nil {
			return err
		}
	}
	return write(ctx, repo, cfg, last)
}

// Settled is what a ledger's receipts say together. The zero value has none.
type Settled struct {
	attempts map[int64]int
	before   map[string]time.Time
	jobs     map[string][]runs.AgentJob
}

func (s *Settled) add(receipts []Receipt) {
	for _, receipt := range receipts {
		if s.attempts == nil {
			s.attempts = map[int64]int{}
			s.before = map[string]time.Time{}
			s.jobs = map[string][]runs.AgentJob{}
		}
		s.jobs[receipt.Workflow] = receipt.Jobs
		for id, attempt := range receipt.Attempts {
			s.attempts[id] = max(s.attempts[id], attempt)
		}
		if !receipt.Before.Before(s.before[receipt.Workflow]) {
			s.before[receipt.Workflow] = receipt.Before
		}
	}
}

// Attempt is the last attempt at a workflow run that has been read, or 0.
func (s Settled) Attempt(runID int64) int { return s.attempts[runID] }

// Has reports whether the ledger holds every run of the agent in that attempt at a workflow run.
func (s Settled) Has(runID int64, attempt int) bool { return s.Attempt(runID) >= max(attempt, 1) }

// Before is where a search of a workflow's runs may stop: those created earlier are settled, as
// far back as the collector looks. The exceptions are a run that was re-run since, and one that
// had been waiting or running for over six hours. It is zero if nothing is known.
func (s Settled) Before(workflow string) time.Time { return s.before[workflow] }

// Jobs are a workflow's jobs that have a cap step, as the collector last saw them.
func (s Settled) Jobs(workflow string) []runs.AgentJob { return s.jobs[workflow] }

// Workflows lists the files of the workflows that the collector has read, in order.
func (s Settled) Workflows() []string { return slices.Sorted(maps.Keys(s.before)) }
