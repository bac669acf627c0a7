// Package ledger stores a repository's runs, so that caps can be learned and spending
// counted without a server.
//
// A ledger is a text file with one JSON object a line, each a [runs.Run]. Lines are
// appended and never rewritten: a run that is extended gets a second line with the same
// id and the new totals, and [runs.Latest] picks the last. On GitHub the ledger is one file
// a month on the branch [Branch]. Jobs that finish together race to append, and the loser retries.
//
// People import history into a ledger, and the agent can write to it. So [Parse] accepts
// the usual ways to write a value, checks every line, and skips a damaged one with a warning.
package ledger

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
	"github.com/scopefit/scopefit/internal/github/cache"
	"github.com/scopefit/scopefit/internal/runs"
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
	Cache() cache.Cache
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
func Read(ctx context.Context, repo Files, cfg config.Config, now time.Time) (entries []runs.Run, warnings []string, err error) {
	now = now.UTC()
	return ReadFrom(ctx, repo, cfg, time.Date(now.Year(), now.Month()-recentMonths, 1, 0, 0, 0, 0, time.UTC), now)
}

// ReadFrom is [Read] for the months from a given time on. It makes one call, and one more for each file.
func ReadFrom(ctx context.Context, repo Files, cfg config.Config, from, now time.Time) (entries []runs.Run, warnings []string, err error) {
	if !cfg.Ledger.Enabled() {
		return nil, nil, nil
	}
	entries, warnings, err = Since(ctx, repo, from)
	// A line dated next year would otherwise stay the most recent until then.
	if future := func(e runs.Run) bool { return e.At.After(now.Add(24 * time.Hour)) }; slices.ContainsFunc(entries, future) {
		entries = slices.DeleteFunc(slices.Clone(entries), future)
	}
	return entries, warnings, err
}

// Since reads the files of the months from since on, and any other .jsonl file
// at the top of the branch, which is where people put imported history.
// Each version of a file is parsed once, so callers share the entries and must not change them.
func Since(ctx context.Context, repo Files, since time.Time) (entries []runs.Run, warnings []string, err error) {
	tree, err := repo.Tree(ctx, Branch)
	if errors.Is(err, github.ErrNotFound) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, fmt.Errorf("listing the ledger: %w", err)
	}
	files := slices.DeleteFunc(tree.Entries, func(file github.Entry) bool {
		month, err := time.Parse(monthFile, file.Path)
		return !file.IsFile() || path.Ext(file.Path) != ".jsonl" || strings.Contains(file.Path, "/") || err == nil && !month.AddDate(0, 1, 0).After(since)
	})
	if len(files) > maxFiles {
		return nil, nil, fmt.Errorf("the branch %s has over %d ledger files; delete old ones", Branch, maxFiles)
	}
	slices.SortFunc(files, func(a, b github.Entry) int { return strings.Compare(a.Path, b.Path) })
	all, err := cache.Load(ctx, repo.Cache(), Branch, fmt.Sprint(files), func() (parsed, int, error) { return join(ctx, repo, files) })
	return slices.Clip(all.entries), slices.Clip(all.warnings), err
}

// parsed is a file of the ledger, or several.
type parsed struct {
	entries  []runs.Run
	warnings []string
	bytes    int  // that were read
	moved    bool // a run was recorded after the branch was listed
}

// EntryBytes is about the memory that an entry takes, besides its text.
const EntryBytes = 400

// size is the memory that p takes, as the cache wants it.
func (p parsed) size() int {
	if p.moved {
		return cache.Unkept
	}
	return p.bytes + len(p.entries)*EntryBytes
}

// join reads the files that have changed, which is most often just this month's.
func join(ctx context.Context, repo Files, files []github.Entry) (all parsed, size int, err error) {
	var parts [][]runs.Run
	count := 0
	for _, file := range files {
		part, err := cache.Load(ctx, repo.Cache(), Branch+":"+file.Path, file.SHA, func() (parsed, int, error) {
			part, err := readFile(ctx, repo, file, max(MaxBytes-all.bytes, 1))
			return part, part.size(), err
		})
		if err != nil {
			return parsed{}, 0, err
		}
		if count += len(part.entries); count > MaxEntries {
			return parsed{}, 0, fmt.Errorf("the ledger on %s: %w", Branch, ErrTooLong)
		}
		parts, all.warnings = append(parts, part.entries), append(all.warnings, part.warnings...)
		all.bytes, all.moved = all.bytes+part.bytes, all.moved || part.moved
	}
	all.entries = slices.Concat(parts...)
	return all, all.size(), nil
}

func readFile(ctx context.Context, repo Files, file github.Entry, limit int) (parsed, error) {
	name := text.Printable(text.Truncate(file.Path, 100))
	content, err := repo.File(ctx, file.Path, Branch, limit)
	if err != nil {
		return parsed{}, fmt.Errorf("reading %s on %s: %w", name, Branch, err)
	}
	defer cache.LimitParsing(len(content))()
	entries, warnings, err := Parse(bytes.NewReader(content))
	if err != nil {
		return parsed{}, fmt.Errorf("%s on %s: %w", name, Branch, err)
	}
	for i, warning := range warnings {
		warnings[i] = name + ": " + warning
	}
	return parsed{entries, warnings, len(content), github.BlobSHA(content) != file.SHA}, nil
}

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
	if !cfg.Ledger.Enabled() || cfg.DryRun || len(entries) == 0 {
		return nil
	}
	var (
		conflict       error  // the last write's
		refused        string // what that write was to replace
		outages, stale int
	)
	for try := 1; ; try++ {
		change, err := read(ctx, repo, entries)
		switch {
		case err != nil:
		case conflict != nil && change.Replaces == refused:
			if err, stale = conflict, stale+1; stale == maxStaleReads {
				return fmt.Errorf("writing to %s: %w; no other job has written, so a ruleset or a branch named scopefit is in the way. "+
					"Exempt the branch from the ruleset, or set \"ledger: off\"", Branch, err)
			}
		default:
			if err, conflict = commit(ctx, repo, change, entries), nil; errors.Is(err, github.ErrConflict) || errors.Is(err, github.ErrInvalid) {
				conflict, refused, stale = err, change.Replaces, 0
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
		select {
		case <-time.After(rand.N(min(50*time.Millisecond<<min(try, 6), 2*time.Second))):
		case <-ctx.Done():
			return explain(ctx.Err())
		}
	}
}

func fileOf(e runs.Run) string { return e.At.UTC().Format(monthFile) }

// ByMonth cuts entries that are in order of time into the parts that [Append] takes.
func ByMonth(entries []runs.Run) (months [][]runs.Run) {
	for i, e := range entries {
		if i == 0 || fileOf(e) != fileOf(entries[i-1]) {
			months = append(months, nil)
		}
		months[len(months)-1] = append(months[len(months)-1], e)
	}
	return months
}

// read gives a change that leaves the entries' file as it is now.
func read(ctx context.Context, repo Writer, entries []runs.Run) (change github.Change, err error) {
	change = github.Change{Branch: Branch, Path: fileOf(entries[0]), Message: "Record " + text.Count(len(entries), "run") + " [skip ci]"}
	if change.Content, err = repo.File(ctx, change.Path, Branch, MaxBytes); errors.Is(err, github.ErrNotFound) {
		return change, nil
	}
	change.Replaces = github.BlobSHA(change.Content)
	return change, err
}

func commit(ctx context.Context, repo Writer, change github.Change, entries []runs.Run) (err error) {
	var changed bool
	if change.Content, changed, err = AppendLines(change.Content, entries...); !changed {
		return err
	}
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
