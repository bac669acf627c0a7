package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
)

// Snapshot stores the working tree, less what is ignored, and returns the id of
// that tree. It leaves the index as it is.
func (c Checkout) Snapshot(ctx context.Context) (string, error) {
	index, err := c.gitPath(ctx, "index")
	if err != nil {
		return "", err
	}
	entries, err := os.ReadFile(index)
	if err != nil {
		return "", err
	}
	c.index = index + ".scopefit"
	defer os.Remove(c.index)
	// An entry as new as its index is read again, so the copy must be no newer.
	info, err := os.Stat(index)
	if err != nil {
		return "", err
	}
	if err := errors.Join(os.WriteFile(c.index, entries, 0o600), os.Chtimes(c.index, info.ModTime(), info.ModTime())); err != nil {
		return "", err
	}
	_ = c.Stage(ctx) // a file that cannot be read is reported when the work is saved
	return c.git(ctx, "write-tree")
}

// Differing lists the files that differ between two commits or trees.
func (c Checkout) Differing(ctx context.Context, from, to string) ([]string, error) {
	return c.gitNames(ctx, "diff-tree", "-r", "-z", "--name-only", from, to, "--")
}

// A Version is a file as some commit or tree has it.
type Version struct {
	Exists  bool
	Content string
}

// Version reads a file of a commit or tree.
func (c Checkout) Version(ctx context.Context, revision, path string) Version {
	content, err := c.gitWithInput(ctx, "", "cat-file", "blob", revision+":"+path)
	return Version{err == nil, content}
}

// Resolve is the commit that a name stands for, or "".
func (c Checkout) Resolve(ctx context.Context, name string) string {
	commit, _ := c.git(ctx, "rev-parse", "--quiet", "--verify", name+"^{commit}")
	return commit
}

// BaseCommit is the commit from which HEAD differs by plain commits made since
// start: start itself, or the last merge, or HEAD if it does not descend from start.
func (c Checkout) BaseCommit(ctx context.Context, start string) (string, error) {
	if _, err := c.git(ctx, "merge-base", "--is-ancestor", start, "HEAD"); err != nil {
		return c.git(ctx, "rev-parse", "HEAD")
	}
	merge, err := c.git(ctx, "rev-list", "--max-count=1", "--first-parent", "--merges", start+"..HEAD")
	return cmp.Or(merge, start), err
}

// StageChange stages the change of one file between two revisions, on top of what is
// staged. After a conflict the file must be staged anew.
func (c Checkout) StageChange(ctx context.Context, path, from, to string) error {
	patch, err := c.gitWithInput(ctx, "", "diff-tree", "--patch", "--binary", "--full-index", from, to, "--", path)
	if err != nil {
		return err
	}
	_, err = c.gitWithInput(ctx, patch, "apply", "--cached", "--3way", "--whitespace=nowarn")
	return err
}
