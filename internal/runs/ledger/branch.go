// Package ledger stores a repository's runs, so that caps can be learned and spending
// counted without a server.
//
// A ledger is a text file with one JSON object a line, each a [runs.Run]. Lines are
// appended and never rewritten: a run that is extended gets a second line with the same
// id and the new totals, and [runs.Latest] picks the last. On GitHub the ledger is one file
// a month on the branch [Branch]. Jobs that finish together race to append, and the loser retries.
//
// The collector also writes a [Receipt] for the workflow runs that it has read, so that
// nobody needs to read their logs again.
//
// People import history into a ledger, and the agent can write to it. So [Parse] accepts
// the usual ways to write a value, checks every line, and skips a damaged one with a warning.
package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"reflect"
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
	contents, err := Load(ctx, repo, cfg, from, now)
	return contents.Entries, contents.Warnings, err
}

// Contents are what some months of a ledger hold.
type Contents struct {
	Entries  []runs.Run
	Settled  Settled
	Warnings []string
}

// Load is [ReadFrom] for a caller that must also know which workflow runs the entries cover.
func Load(ctx context.Context, repo Files, cfg config.Config, from, now time.Time) (Contents, error) {
	if !cfg.Ledger.Enabled() {
		return Contents{}, nil
	}
	all, err := readMonths(ctx, repo, from)
	entries := all.entries
	// A line dated next year would otherwise stay the most recent until then.
	if future := func(e runs.Run) bool { return e.At.After(now.Add(24 * time.Hour)) }; slices.ContainsFunc(entries, future) {
		entries = slices.DeleteFunc(slices.Clone(entries), future)
	}
	return Contents{Entries: entries, Settled: all.settled, Warnings: all.warnings}, err
}

// Since reads the files of the months from since on, and any other .jsonl file
// at the top of the branch, which is where people put imported history.
// Each version of a file is parsed once, so callers share the entries and must not change them.
func Since(ctx context.Context, repo Files, since time.Time) (entries []runs.Run, warnings []string, err error) {
	all, err := readMonths(ctx, repo, since)
	return all.entries, all.warnings, err
}

func readMonths(ctx context.Context, repo Files, since time.Time) (parsed, error) {
	tree, err := repo.Tree(ctx, Branch)
	if errors.Is(err, github.ErrNotFound) {
		return parsed{}, nil
	}
	if err != nil {
		return parsed{}, fmt.Errorf("listing the ledger: %w", err)
	}
	files := slices.DeleteFunc(tree.Entries, func(file github.Entry) bool {
		month, err := time.Parse(monthFile, file.Path)
		return !file.IsFile() || path.Ext(file.Path) != ".jsonl" || strings.Contains(file.Path, "/") ||
			err == nil && !month.AddDate(0, 1, 0).After(since)
	})
	if len(files) > maxFiles {
		return parsed{}, fmt.Errorf("the branch %s has over %d ledger files; delete old ones", Branch, maxFiles)
	}
	slices.SortFunc(files, func(a, b github.Entry) int { return strings.Compare(a.Path, b.Path) })
	all, err := cache.Load(ctx, repo.Cache(), Branch, fmt.Sprint(files), func() (parsed, int, error) { return join(ctx, repo, files) })
	all.entries = slices.Clip(all.entries)
	all.warnings = slices.Clip(all.warnings)
	return all, err
}

// parsed is a file of the ledger, or several.
type parsed struct {
	entries  []runs.Run
	receipts []Receipt // of one file
	settled  Settled   // of several
	warnings []string
	bytes    int  // that were read
	moved    bool // a run was recorded after the branch was listed
}

// EntryBytes is about the memory that an entry takes, besides its text.
var EntryBytes = int(reflect.TypeFor[runs.Run]().Size())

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
		all.settled.add(part.receipts)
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
	part, err := parse(bytes.NewReader(content))
	if err != nil {
		return parsed{}, fmt.Errorf("%s on %s: %w", name, Branch, err)
	}
	for i, warning := range part.warnings {
		part.warnings[i] = name + ": " + warning
	}
	part.bytes = len(content)
	part.moved = github.BlobSHA(content) != file.SHA
	return part, nil
}
