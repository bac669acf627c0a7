package workspace

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/text"
)

// fetchDepth is how much history a shallow clone gets of a further branch:
// enough for an agent to see what earlier runs did.
const fetchDepth = "--depth=50"

// callTimeout ends a git that hangs, so that the step can try another way or say what went wrong.
// It is long enough to fetch all of a large repository's history.
const callTimeout = 10 * time.Minute

// A Checkout is a clone in which an agent works.
//
// It reaches the remote by its own address and token and not through "origin",
// whose credentials claude-code-action replaces and may revoke.
type Checkout struct {
	Dir    string
	Remote string // the repository's address
	Token  string

	index   string        // a file to use in place of the index
	timeout time.Duration // of each call; 0 for callTimeout
}

// Head is the commit that is checked out, and its branch, if it is on one.
func (c Checkout) Head(ctx context.Context) (commit, branch string, err error) {
	if commit, err = c.git(ctx, "rev-parse", "HEAD"); err != nil {
		return "", "", err
	}
	branch, err = c.git(ctx, "branch", "--show-current")
	return commit, branch, err
}

// Tip is the commit of a branch on the remote, or "" if it has no such branch.
func (c Checkout) Tip(ctx context.Context, branch string) (string, error) {
	listing, err := c.git(ctx, "ls-remote", c.Remote, "refs/heads/"+branch)
	for line := range strings.Lines(listing) {
		// The pattern also matches any ref that ends in it.
		if commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); ref == "refs/heads/"+branch {
			return commit, nil
		}
	}
	return "", err
}

// Fetch brings a branch of the remote into the clone and returns its commit.
func (c Checkout) Fetch(ctx context.Context, branch string) (string, error) {
	return c.fetch(ctx, branch, fetchDepth)
}

// FetchHistory is [Checkout.Fetch] with all the history, that of the clone's
// other branches too, so that any two have their merge base.
func (c Checkout) FetchHistory(ctx context.Context, branch string) (string, error) {
	return c.fetch(ctx, branch, "--unshallow")
}

func (c Checkout) fetch(ctx context.Context, branch, ifShallow string) (string, error) {
	tracking := "refs/remotes/origin/" + branch
	args := []string{"fetch", "--no-tags", "--no-recurse-submodules"}
	if shallow, _ := c.git(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		args = append(args, ifShallow)
	}
	if _, err := c.git(ctx, append(args, c.Remote, "+refs/heads/"+branch+":"+tracking)...); err != nil {
		return "", err
	}
	return c.git(ctx, "rev-parse", tracking)
}

// Switch checks a commit out as the named branch. It keeps what earlier steps
// changed, but for the files that differ there.
func (c Checkout) Switch(ctx context.Context, branch, commit string) error {
	differing, err := c.Differing(ctx, "HEAD", commit)
	if err != nil {
		return err
	}
	modified, err := c.modified(ctx)
	if err != nil {
		return err
	}
	inTheWay := slices.DeleteFunc(modified, func(path string) bool { return !slices.Contains(differing, path) })
	if err := c.gitOnPaths(ctx, inTheWay, "restore", "--source=HEAD", "--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
		return err
	}
	if _, err = c.git(ctx, "checkout", "-B", branch, commit); err != nil {
		_, err = c.git(ctx, "checkout", "--force", "-B", branch, commit) // something that git does not list is in the way
	}
	return err
}

// Ahead reports whether HEAD has a commit that none of the revisions has.
// Those that do not exist are ignored.
func (c Checkout) Ahead(ctx context.Context, of ...string) (bool, error) {
	commit, err := c.git(ctx, append([]string{"rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--not"}, append(of, "--")...)...)
	return commit != "", err
}

// Push moves a branch of the remote forward to HEAD. If the branch is at the
// commit replaces, it is overwritten instead.
func (c Checkout) Push(ctx context.Context, branch, replaces string) error {
	if err := c.pushLFS(ctx); err != nil {
		return err
	}
	args := []string{"push", "--no-verify"}
	if replaces != "" {
		args = append(args, "--force-with-lease=refs/heads/"+branch+":"+replaces)
	}
	_, err := c.git(ctx, append(args, c.Remote, "HEAD:refs/heads/"+branch)...)
	return err
}

// pushLFS does the work of the hook of Git LFS, since no hook runs.
func (c Checkout) pushLFS(ctx context.Context) error {
	store, err := c.gitPath(ctx, "lfs/objects")
	if objects, _ := os.ReadDir(store); err != nil || len(objects) == 0 {
		return err
	}
	_, err = c.git(ctx, "lfs", "push", c.Remote, "HEAD")
	return err
}

// DropIfContained deletes a branch of the remote, provided that HEAD has all its commits.
func (c Checkout) DropIfContained(ctx context.Context, branch string) error {
	tip, err := c.Tip(ctx, branch)
	if err != nil || tip == "" {
		return err
	}
	if _, err := c.git(ctx, "merge-base", "--is-ancestor", tip, "HEAD"); err != nil {
		return fmt.Errorf("%s has commits of its own: %w", branch, err)
	}
	ref := "refs/heads/" + branch
	_, err = c.git(ctx, "push", "--no-verify", "--force-with-lease="+ref+":"+tip, c.Remote, ":"+ref)
	return err
}

func (c Checkout) git(ctx context.Context, args ...string) (string, error) {
	out, err := c.gitWithInput(ctx, "", args...)
	return strings.TrimSpace(out), err
}

// gitOnPaths gives a command any number of paths, which it reads as NUL-ended names.
func (c Checkout) gitOnPaths(ctx context.Context, paths []string, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := c.gitWithInput(ctx, strings.Join(paths, "\x00")+"\x00", args...)
	return err
}

// gitNames runs a command that prints NUL-ended names.
func (c Checkout) gitNames(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.gitWithInput(ctx, "", args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

func (c Checkout) gitWithInput(ctx context.Context, input string, args ...string) (string, error) {
	timeout := cmp.Or(c.timeout, callTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it did not finish in %v", timeout))
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it removes its lock files
	// After that it is killed, and a helper of its own that still holds the output open is not waited for.
	cmd.WaitDelay = 5 * time.Second
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = c.Dir, c.environment(), strings.NewReader(input), &stderr
	out, err := cmd.Output()
	switch _, refused := errors.AsType[*exec.ExitError](err); {
	case errors.Is(err, exec.ErrWaitDelay): // git itself succeeded
		err = nil
	case err != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	case refused && stderr.Len() > 0:
		err = errors.New(text.Truncate(strings.Join(strings.Fields(stderr.String()), " "), 600))
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(out), nil
}

// environment carries the settings, so that the token is in no command line and no file.
func (c Checkout) environment() []string {
	header := "http." + c.Remote + ".extraheader"
	settings := [][2]string{
		{"core.hooksPath", os.DevNull}, // a failing hook must not lose the work
		{"core.fsmonitor", "false"},
		{"commit.gpgSign", "false"},
		{"safe.directory", c.Dir}, // in a container, the clone has another owner
		{"credential.helper", ""},
		{header, ""}, // drops the header that actions/checkout left: GitHub refuses two
		{header, "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+c.Token))},
	}
	env := append(os.Environ(),
		"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1",
		"GIT_AUTHOR_NAME="+committer, "GIT_AUTHOR_EMAIL="+committerEmail,
		"GIT_COMMITTER_NAME="+committer, "GIT_COMMITTER_EMAIL="+committerEmail,
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings)))
	if c.index != "" {
		env = append(env, "GIT_INDEX_FILE="+c.index)
	}
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s[1]))
	}
	return env
}
