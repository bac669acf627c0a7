package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

const (
	// Each lost race is another writer's success, so this many writers at once all
	// get through, however unlucky.
	maxTries = 50
	// maxStaleReads is how often a read may lag behind the write that won a race.
	maxStaleReads = 3
	maxOutages    = 3
)

// Append adds entries of one month to its file, creating the branch if need
// be. When a fresh read shows that another job wrote first, it retries, so no line
// is lost. It does nothing if the ledger is off, in a dry run, or if the attempt is
// already there.
func Append(ctx context.Context, repo Writer, cfg config.Config, entries ...runs.Run) error {
	if len(entries) == 0 {
		return nil
	}
	return write(ctx, repo, cfg, addition{file: fileOf(entries[0].At), entries: entries})
}

// An addition is what one commit adds to one file.
type addition struct {
	file     string
	entries  []runs.Run
	receipts []Receipt
}

func write(ctx context.Context, repo Writer, cfg config.Config, add addition) error {
	if !cfg.Ledger.Enabled() || cfg.DryRun {
		return nil
	}
	var (
		conflict       error  // the last write's
		refused        string // what that write was to replace
		outages, stale int
	)
	for try := 1; ; try++ {
		change, err := read(ctx, repo, add)
		switch {
		case err != nil:
		case conflict != nil && change.Replaces == refused:
			err = conflict
			if stale++; stale == maxStaleReads {
				return fmt.Errorf("writing to %s: %w; no other job has written, so a ruleset or a branch named scopefit is in the way. "+
					"Exempt the branch from the ruleset, or set \"ledger: off\"", Branch, err)
			}
		default:
			conflict = nil
			err = commit(ctx, repo, change, add)
			if errors.Is(err, github.ErrConflict) || errors.Is(err, github.ErrInvalid) {
				conflict = err
				refused = change.Replaces
				stale = 0
			}
		}
		if wait, retryable := github.Retryable(err); retryable && wait == 0 {
			outages++ // if the write went through after all, the next read will show it
		} else if !errors.Is(err, conflict) || err == nil {
			return explain(err)
		}
		if try == maxTries || outages == maxOutages {
			return explain(err)
		}
		pause := rand.N(min(50*time.Millisecond<<min(try, 6), 2*time.Second))
		if err := github.Wait(ctx, pause); err != nil {
			return explain(err)
		}
	}
}

func fileOf(at time.Time) string { return at.UTC().Format(monthFile) }

// ByMonth cuts entries that are in order of time into the parts that [Append] takes.
func ByMonth(entries []runs.Run) (months [][]runs.Run) {
	for i, e := range entries {
		if i == 0 || fileOf(e.At) != fileOf(entries[i-1].At) {
			months = append(months, nil)
		}
		months[len(months)-1] = append(months[len(months)-1], e)
	}
	return months
}

// read gives a change that leaves the file as it is now.
func read(ctx context.Context, repo Writer, add addition) (change github.Change, err error) {
	change = github.Change{Branch: Branch, Path: add.file, Message: "Record " + text.Count(len(add.entries), "run") + " [skip ci]"}
	if change.Content, err = repo.File(ctx, change.Path, Branch, MaxBytes); errors.Is(err, github.ErrNotFound) {
		return change, nil
	}
	change.Replaces = github.BlobSHA(change.Content)
	return change, err
}

func commit(ctx context.Context, repo Writer, change github.Change, add addition) error {
	content, _, err := AppendLines(change.Content, add.entries...)
	if err == nil {
		content, err = appendReceipts(content, add.receipts)
	}
	if err != nil || bytes.Equal(content, change.Content) {
		return err
	}
	change.Content = content
	if err = repo.PutFile(ctx, change); errors.Is(err, github.ErrNotFound) && change.Replaces == "" {
		return repo.CreateOrphanBranch(ctx, change)
	}
	return err
}

func explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, github.ErrForbidden):
		return fmt.Errorf("writing to %s: %w; give the job \"contents: write\", or set \"ledger: off\"", Branch, err)
	}
	return fmt.Errorf("writing to %s: %w", Branch, err)
}
