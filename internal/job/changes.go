package job

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/workspace"
)

// On a pull request, claude-code-action swaps files in the working tree for the
// base's, wholly or in part, and each release swaps more. So a swap is known by
// its traces: the action has kept a copy of the file in this folder, or the file
// has only gone back towards the base and the agent did not change it.
const swapCopies = ".claude-pr"

// A changeSet separates the agent's work from whatever else has changed in the checkout.
type changeSet struct {
	from string // the commit that the changes are measured from
	tree string // the working tree

	own       []string
	foreign   []string   // to be put back as they were
	edits     []swapEdit // the agent's, to files among foreign
	reversals []reversal // among own or foreign
}

// A swapEdit is a change that the agent made to the base's version of a file.
type swapEdit struct{ path, base, edited string }

// A reversal is a file that has gone back towards the base with no copy kept.
type reversal struct {
	path  string
	whole bool // it is just as the base has it
	added bool // the pull request does not have it
}

// byAgent goes by what earlier attempts showed, and by the record of the last, which may be missing.
func (r reversal) byAgent(earlier map[string]bool, d transcript.Digest) bool {
	own, reviewed := earlier[r.path]
	switch {
	case own:
		return true
	case d.Outcome() == agent.Incomplete:
		return !reviewed && !r.whole
	case r.added: // of which no copy could be kept, so that a formatter's run proves nothing
		return d.Names(r.path)
	}
	return d.MayHaveChanged(r.path)
}

// review notes in w which reversals are the work of the attempt that has just
// ended, and reports whether the run has left anything to save.
func (c workingCopy) review(ctx context.Context, w *Work, d transcript.Digest) (changed bool, err error) {
	if !c.mayChange(*w) {
		return false, nil
	}
	s, err := c.changes(ctx, *w, d)
	if err != nil {
		return false, err
	}
	if w.Reversed == nil {
		w.Reversed = map[string]bool{}
	}
	for _, r := range s.reversals {
		if own := slices.Contains(s.own, r.path); own || d.Outcome() != agent.Incomplete {
			w.Reversed[r.path] = own
		}
	}
	if len(s.own)+len(s.edits) > 0 {
		return true, nil
	}
	if s.from == w.Start {
		return false, nil
	}
	return c.hasCommits(ctx, *w)
}

// changes lists what has changed. It takes the digest of the attempt that has just ended, or none once all are reviewed.
func (c workingCopy) changes(ctx context.Context, w Work, d transcript.Digest) (s changeSet, err error) {
	if s.from, err = c.Checkout.BaseCommit(ctx, w.Start); err != nil {
		return s, err
	}
	if s.tree, err = c.Checkout.Snapshot(ctx); err != nil {
		return s, err
	}
	left, leftErr := c.Checkout.Differing(ctx, s.from, s.tree)
	committed, committedErr := c.Checkout.Differing(ctx, s.from, "HEAD")
	bases, basesErr := c.swapSources(ctx, w, s.from)
	if err := errors.Join(leftErr, committedErr, basesErr); err != nil {
		return s, err
	}
	setAside := c.Checkout.Untouched(w.SetAside)
	merging := c.Checkout.Resolve(ctx, "MERGE_HEAD") != "" // which brings the base's files in too
	for _, path := range slices.Compact(slices.Sorted(slices.Values(append(left, committed...)))) {
		if slices.Contains(setAside, path) || len(bases) > 0 && strings.HasPrefix(path, swapCopies+"/") {
			s.foreign = append(s.foreign, path)
			continue
		}
		base, r, reversed := c.reversal(ctx, bases, s.from, s.tree, path)
		swapped := len(bases) > 0 && c.copyKept(path)
		if reversed && !swapped && !merging {
			swapped = !r.byAgent(w.Reversed, d)
			s.reversals = append(s.reversals, r)
		}
		if !swapped {
			s.own = append(s.own, path)
			continue
		}
		s.foreign = append(s.foreign, path)
		// A resumed step swaps anew, over an edit that the agent may have committed.
		for _, revision := range []string{s.tree, "HEAD"} {
			if c.edited(ctx, s.from, base, revision, path) {
				s.edits = append(s.edits, swapEdit{path, base, revision})
				break
			}
		}
	}
	return s, nil
}

// A swapSource is a commit whose files may have been swapped in.
type swapSource struct {
	commit  string
	differs []string // the paths in which it differs from the commit that changes are measured from
}

// swapSources are the pull request's base and the default branch, as claude-code-action has fetched them.
func (c workingCopy) swapSources(ctx context.Context, w Work, from string) (sources []swapSource, err error) {
	if !c.OnPullEvent || !w.onOpenPull() {
		return nil, nil
	}
	for _, branch := range slices.Compact([]string{w.Pull.BaseRef, c.Request.Ref.Repo.DefaultBranch}) {
		source := swapSource{commit: c.Checkout.Resolve(ctx, "refs/remotes/origin/"+branch)}
		if source.commit == "" {
			continue
		}
		if source.differs, err = c.Checkout.Differing(ctx, from, source.commit); err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func (c workingCopy) copyKept(path string) bool {
	_, err := os.Lstat(filepath.Join(c.Checkout.Dir, swapCopies, path))
	return err == nil
}

// reversal finds the source that a file of the tree has gone back towards. With none, it gives the first.
func (c workingCopy) reversal(ctx context.Context, sources []swapSource, from, tree, path string,
) (base string, r reversal, found bool) {
	for _, source := range slices.Backward(sources) {
		if !found {
			base = source.commit
		}
		if !slices.Contains(source.differs, path) {
			continue
		}
		authors := c.Checkout.Version(ctx, from, path)
		now := c.Checkout.Version(ctx, tree, path)
		bases := c.Checkout.Version(ctx, source.commit, path)
		if now != authors && between(authors, now, bases) {
			base, r, found = source.commit, reversal{path, now == bases, !authors.Exists}, true
		}
	}
	return base, r, found
}

// edited reports whether a revision's file has anything that is neither the author's nor the base's.
func (c workingCopy) edited(ctx context.Context, from, base, revision, path string) bool {
	at := func(commit string) workspace.Version { return c.Checkout.Version(ctx, commit, path) }
	return !between(at(from), at(revision), at(base))
}

// between reports whether a file is a mix of two others: it has no line that
// both lack, and lacks none that both have. A program that rewrites part of a
// JSON file may indent it anew and move commas, so those do not count.
func between(one, mix, other workspace.Version) bool {
	if !one.Exists || !mix.Exists || !other.Exists {
		return mix == one || mix == other
	}
	counts := map[string][3]int{}
	for i, version := range []workspace.Version{one, mix, other} {
		for line := range strings.Lines(version.Content) {
			line = strings.Trim(line, " \t\r\n,")
			n := counts[line]
			n[i]++
			counts[line] = n
		}
	}
	for _, n := range counts {
		if n[1] < min(n[0], n[2]) || n[1] > max(n[0], n[2]) {
			return false
		}
	}
	return true
}
