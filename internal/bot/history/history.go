// Package history keeps a repository's ledger on a branch of that repository,
// one file a month, so that learning needs no server.
package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/ledger"
	"github.com/scopefit/scopefit/internal/text"
)

// Branch holds the ledger and nothing else. It shares no history with the code.
const Branch = "scopefit/ledger"

const (
	monthFile = "2006-01.jsonl"
	// recentMonths is how far back [Read] goes, besides the current month.
	recentMonths = 5
	// maxFiles bounds the requests of one read, whoever filled the branch.
	maxFiles = 120
)

// Files reads a repository.
type Files interface {
	Tree(ctx context.Context, ref string) (github.Tree, error)
	File(ctx context.Context, path, ref string, limit int) ([]byte, error)
}

// Writer commits to a repository, and refuses with [github.ErrConflict] to
// overwrite what it has not read.
type Writer interface {
	File(ctx context.Context, path, ref string, limit int) ([]byte, error)
	PutFile(ctx context.Context, change github.Change) error
	CreateOrphanBranch(ctx context.Context, change github.Change) error
}

// Read gives the entries that sizing and spending limits need: those of the
// last six months. There are none if the ledger is off or has no branch yet.
// The warnings name damaged lines, and may quote them.
func Read(ctx context.Context, repo Files, cfg config.Config, now time.Time) (entries []ledger.Entry, warnings []string, err error) {
	if !cfg.Ledger.Enabled() {
		return nil, nil, nil
	}
	now = now.UTC()
	entries, warnings, err = Since(ctx, repo, time.Date(now.Year(), now.Month()-recentMonths, 1, 0, 0, 0, 0, time.UTC))
	// A line dated next year would otherwise stay the most recent until then.
	return slices.DeleteFunc(entries, func(e ledger.Entry) bool { return e.At.After(now.Add(24 * time.Hour)) }), warnings, err
}

// Since reads the files of the months from since on, and any other .jsonl file
// at the top of the branch, which is where people put imported history.
func Since(ctx context.Context, repo Files, since time.Time) (entries []ledger.Entry, warnings []string, err error) {
	tree, err := repo.Tree(ctx, Branch)
	if errors.Is(err, github.ErrNotFound) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, fmt.Errorf("listing the ledger: %w", err)
	}
	files := slices.DeleteFunc(tree.Files(), func(file string) bool {
		month, err := time.Parse(monthFile, file)
		return path.Ext(file) != ".jsonl" || strings.Contains(file, "/") || err == nil && !month.AddDate(0, 1, 0).After(since)
	})
	if len(files) > maxFiles {
		return nil, nil, fmt.Errorf("the branch %s has over %d ledger files; delete old ones", Branch, maxFiles)
	}
	slices.Sort(files)
	room := ledger.MaxBytes
	for _, file := range files {
		name := text.Printable(text.Truncate(file, 100))
		content, err := repo.File(ctx, file, Branch, max(room, 1))
		if err != nil {
			return nil, nil, fmt.Errorf("reading %s on %s: %w", name, Branch, err)
		}
		room -= len(content)
		more, skipped, err := ledger.Parse(bytes.NewReader(content))
		if err != nil {
			return nil, nil, fmt.Errorf("%s on %s: %w", name, Branch, err)
		}
		if entries = append(entries, more...); len(entries) > ledger.MaxEntries {
			return nil, nil, fmt.Errorf("the ledger on %s: %w", Branch, ledger.ErrTooLong)
		}
		for _, warning := range skipped {
			warnings = append(warnings, name+": "+warning)
		}
	}
	return entries, warnings, nil
}

// Each lost race is another writer's success, so this many writers at once all
// get through, however unlucky.
const maxTries = 50

// Append adds an entry to the file of its month, creating the branch if need
// be. When another job writes first it reads again and retries, so no line is
// lost. It does nothing if the ledger is off, in a dry run, or if the attempt is
// already there.
func Append(ctx context.Context, repo Writer, cfg config.Config, e ledger.Entry) error {
	if !cfg.Ledger.Enabled() || cfg.DryRun {
		return nil
	}
	const maxOutages = 3
	for try, outages := 1, 0; ; try++ {
		err := commit(ctx, repo, e)
		if err == nil {
			return nil
		}
		if wait, retryable := github.Retryable(err); retryable && wait == 0 {
			outages++ // if the write went through after all, the next read will show it
		} else if !errors.Is(err, github.ErrConflict) {
			return explain(err)
		}
		if try == maxTries || outages == maxOutages {
			return explain(err)
		}
		select {
		case <-time.After(rand.N(min(50*time.Millisecond<<min(try, 6), 2*time.Second))):
		case <-ctx.Done():
			return explain(ctx.Err())
		}
	}
}

func commit(ctx context.Context, repo Writer, e ledger.Entry) error {
	change := github.Change{Branch: Branch, Path: e.At.UTC().Format(monthFile), Message: "Record a run [skip ci]"}
	content, err := repo.File(ctx, change.Path, Branch, ledger.MaxBytes)
	if err == nil {
		change.Replaces = github.BlobSHA(content)
	} else if !errors.Is(err, github.ErrNotFound) {
		return err
	}
	var changed bool
	if change.Content, changed, err = ledger.Append(content, e); !changed {
		return err
	}
	if err = repo.PutFile(ctx, change); errors.Is(err, github.ErrNotFound) && change.Replaces == "" {
		return repo.CreateOrphanBranch(ctx, change)
	}
	return err
}

func explain(err error) error {
	if errors.Is(err, github.ErrForbidden) {
		return fmt.Errorf("writing to %s: %w; give the job \"contents: write\", or set \"ledger: off\"", Branch, err)
	}
	return fmt.Errorf("writing to %s: %w", Branch, err)
}
