package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// The account of a workflow's own token.
const (
	committer      = "github-actions[bot]"
	committerEmail = "41898282+github-actions[bot]@users.noreply.github.com"
)

// Pin replaces paths with what a commit has there, and hides the difference
// from git, so that no later `git add` commits it.
func (c Checkout) Pin(ctx context.Context, commit string, paths []string) error {
	tracked, err := c.gitNames(ctx, append([]string{"ls-files", "-z", "--"}, paths...)...)
	if err != nil {
		return err
	}
	trusted, err := c.gitNames(ctx, append([]string{"ls-tree", "-rz", "--name-only", commit, "--"}, paths...)...)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := os.RemoveAll(filepath.Join(c.Dir, path)); err != nil {
			return err
		}
	}
	return errors.Join(
		c.gitOnPaths(ctx, trusted, "restore", "--worktree", "--source="+commit, "--pathspec-from-file=-", "--pathspec-file-nul"),
		c.gitOnPaths(ctx, tracked, "update-index", "--skip-worktree", "-z", "--stdin"),
		c.ignore(ctx, paths),
	)
}

// SetAside keeps what set-up steps left in the clone, cloud credentials for one,
// out of the agent's commits. New files are ignored from now on. Changed ones
// are returned with a digest of their content, for [Checkout.Untouched].
func (c Checkout) SetAside(ctx context.Context) (changed map[string]string, err error) {
	untracked, err := c.gitNames(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
	if err != nil {
		return nil, err
	}
	modified, err := c.modified(ctx)
	if err != nil {
		return nil, err
	}
	changed = map[string]string{}
	for _, path := range modified {
		changed[path] = c.digest(path)
	}
	return changed, c.ignore(ctx, untracked)
}

// Untouched lists the files of setAside that are still as they were.
func (c Checkout) Untouched(setAside map[string]string) []string {
	var paths []string
	for path, digest := range setAside {
		if c.digest(path) == digest {
			paths = append(paths, path)
		}
	}
	return paths
}

func (c Checkout) modified(ctx context.Context) ([]string, error) {
	return c.gitNames(ctx, "diff", "-z", "--name-only", "--no-renames", "HEAD", "--")
}

// Stage stages whatever is uncommitted. One unreadable file does not cost the others.
func (c Checkout) Stage(ctx context.Context) error {
	// An agent that was killed in the middle of a git command leaves its lock behind.
	if lock, err := c.gitPath(ctx, "index.lock"); err == nil {
		_ = os.Remove(lock) // there usually is none
	}
	_, err := c.git(ctx, "add", "--all", "--ignore-errors")
	return err
}

// StageFrom stages files and folders as a commit has them. The working tree stays as it is.
func (c Checkout) StageFrom(ctx context.Context, commit string, paths ...string) error {
	return c.gitOnPaths(ctx, paths, "reset", "--quiet", commit, "--pathspec-from-file=-", "--pathspec-file-nul")
}

// Commit commits what is staged, if anything.
func (c Checkout) Commit(ctx context.Context, message string) error {
	if staged, err := c.git(ctx, "diff", "--cached", "--name-only"); err != nil || staged == "" {
		return err
	}
	_, err := c.git(ctx, "commit", "--no-verify", "--message", message)
	return err
}

// SquashWithout replaces the commits after start with one that leaves a path as
// it was at start. It reports false, and does nothing, if none of them touches it.
func (c Checkout) SquashWithout(ctx context.Context, start, path, message string) (bool, error) {
	if touching, err := c.git(ctx, "rev-list", "--max-count=1", "--full-history", start+"..HEAD", "--", path); err != nil || touching == "" {
		return false, err
	}
	if _, err := c.git(ctx, "reset", "--soft", start); err != nil {
		return false, err
	}
	if err := c.StageFrom(ctx, start, path); err != nil {
		return false, err
	}
	return true, c.Commit(ctx, message)
}

// CatchUp gives HEAD a folder as a branch of the remote has it now: by a merge,
// or by a copy if that does not do. It reports false if the two were alike already.
func (c Checkout) CatchUp(ctx context.Context, branch, folder string) (bool, error) {
	tip, err := c.FetchHistory(ctx, branch)
	if err != nil {
		return false, err
	}
	if differing, err := c.git(ctx, "diff-tree", "-r", "--name-only", "HEAD", tip, "--", folder); err != nil || differing == "" {
		return false, err
	}
	why := "\n\nGitHub takes a new branch from a workflow only with the " + folder + " of " + branch + "."
	if _, err := c.git(ctx, "merge", "--no-verify", "--message", "Merge "+branch+why, tip); err != nil {
		_, _ = c.git(ctx, "merge", "--abort") // it may never have begun
	}
	if err := c.StageFrom(ctx, tip, folder); err != nil {
		return false, err
	}
	return true, c.Commit(ctx, "Take "+folder+" from "+branch+why)
}

// ignore adds exact paths to the clone's own ignore list.
func (c Checkout) ignore(ctx context.Context, paths []string) error {
	name, err := c.gitPath(ctx, "info/exclude")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	var patterns strings.Builder
	for _, path := range paths {
		patterns.WriteString("\n/" + literal.Replace(path))
	}
	_, err = file.WriteString(patterns.String() + "\n")
	return errors.Join(err, file.Close())
}

func (c Checkout) gitPath(ctx context.Context, name string) (string, error) {
	path, err := c.git(ctx, "rev-parse", "--git-path", name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Dir, path)
	}
	return path, err
}

// digest tells one content of a file from another. It is "" for what cannot be read.
func (c Checkout) digest(path string) string {
	file, err := FS(c.Dir).Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
