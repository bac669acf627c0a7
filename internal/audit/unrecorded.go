package audit

import (
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
)

// Unrecorded returns the entries to add to a ledger: one for each run that it
// lacks, oldest first. A fork's run is never among them.
func (r Report) Unrecorded(existing []runs.Run) []runs.Run {
	all, ids := Trusted(r.Runs), map[string]bool{}
	for _, run := range all {
		ids[run.ID] = true
	}
	// Another audit, or a record step that printed no line, may know a run under another id.
	present, others := map[string]bool{}, map[string][]runs.Run{}
	for _, e := range existing {
		present[e.ID] = true
		if !ids[e.ID] {
			for _, key := range aliases(e) {
				others[key] = append(others[key], e)
			}
		}
	}
	var entries []runs.Run
	claimed := map[claim]bool{}
	for _, e := range all {
		if present[e.ID] || claimTwin(e, others, claimed) {
			continue
		}
		if !r.config(e.Repository).Record.Requester {
			e.Requester = ""
		}
		e.Collected, present[e.ID] = true, true
		entries = append(entries, e)
	}
	slices.SortStableFunc(entries, func(a, b runs.Run) int { return a.At.Compare(b.At) })
	return entries
}

// A claim is an attempt in the ledger that a run has been matched with. Each agent step is one attempt.
type claim struct {
	id      string
	attempt int
	at      time.Time
}

// MayBeTwin reports whether a ledger's entry, which has another id, may stand for a run of the same
// workflow run. An audit can know a job by its display name, so for its entries the turns decide.
func MayBeTwin(entry, run runs.Run) bool {
	return entry.Job == run.Job || entry.Job == "" || entry.Collected && entry.Turns == run.Turns
}

func claimTwin(e runs.Run, others map[string][]runs.Run, claimed map[claim]bool) bool {
	for _, key := range aliases(e) {
		for _, other := range others[key] {
			c := claim{other.ID, other.Attempt, other.At}
			if !claimed[c] && MayBeTwin(other, e) {
				claimed[c] = true
				return true
			}
		}
	}
	return false
}

// aliases are what else tells a run from others: its execution file, the workflow run, and its figures.
func aliases(e runs.Run) (keys []string) {
	if e.File != "" {
		keys = append(keys, e.File)
	}
	if e.RunID != 0 {
		keys = append(keys, fmt.Sprint("run ", e.RunID, max(e.RunAttempt, 1)))
	}
	if e.CostUSD != nil && !e.At.IsZero() {
		keys = append(keys, fmt.Sprint("at ", e.At.Unix(), e.Turns, *e.CostUSD))
	}
	return keys
}
