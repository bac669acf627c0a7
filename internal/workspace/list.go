package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
)

const (
	// MaxFiles is the most files that a listing holds. Beyond it, it is marked truncated.
	MaxFiles = 1_000_000
	// MaxFileBytes is the limit on a file that is read through a listing.
	MaxFileBytes = 1 << 20

	// gitTimeout ends a git that waits for ever, as it does on an ignore file that is a pipe.
	gitTimeout = 30 * time.Second
)

// Root returns the top of the git repository that holds dir, if there is one.
func Root(dir string) (string, bool) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", false
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		if filepath.Dir(dir) == dir {
			return "", false
		}
	}
}

// CheckDirectory says what is wrong if dir is not a directory.
func CheckDirectory(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w; check the path", dir, fs.ErrNotExist)
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s: it is a file; name a directory", dir)
	}
	return nil
}

// List lists the regular files in and below dir that are not ignored, sorted. Links are
// not followed. It asks git, which knows what is tracked in spite of .gitignore; without
// git or a repository it walks the directory and applies the .gitignore files itself.
func List(ctx context.Context, dir string) (survey.Tree, error) {
	if err := CheckDirectory(dir); err != nil {
		return survey.Tree{}, err
	}
	l := lister{dir: dir}
	l.fromGit(ctx)
	if len(l.paths) == 0 {
		l.walk(ctx, ".", l.inheritedPatterns())
	}
	slices.Sort(l.paths)
	return survey.Tree{
		Paths:     l.paths[:min(len(l.paths), MaxFiles)],
		Truncated: len(l.paths) > MaxFiles,
		Warnings:  l.warnings(),
		Read:      func(name string) (string, error) { return text.Lossy(ReadText(filepath.Join(dir, name), MaxFileBytes)) },
		Head:      func(name string) ([]byte, error) { return readHead(dir, name) },
	}, ctx.Err()
}

// Uncommitted counts the changed and untracked paths below dir. Without git it is 0.
func Uncommitted(ctx context.Context, dir string) int {
	changes, _ := askGit(ctx, dir, "status", "--porcelain", "-z", "--no-renames", "--", ".")
	return len(changes)
}

type lister struct {
	dir        string
	fromRoot   string // Where dir is in its repository, which is what patterns match.
	paths      []string
	unreadable []string // Directories.
}

func (l *lister) fromGit(ctx context.Context) {
	names, complaints := askGit(ctx, l.dir, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	// A path in a merge conflict is listed once for each side.
	for _, name := range slices.Compact(names) {
		info, err := os.Lstat(filepath.Join(l.dir, name))
		if errors.Is(err, fs.ErrPermission) || err == nil && info.Mode().IsRegular() {
			l.paths = append(l.paths, name)
		}
	}
	for line := range strings.Lines(complaints) {
		if _, rest, found := strings.Cut(line, "could not open directory '"); found && len(l.paths) > 0 {
			dir, _, _ := strings.Cut(rest, "/'")
			l.unreadable = append(l.unreadable, dir)
		}
	}
}

// askGit runs a git command that only reads and prints names ended by NUL.
// It returns none if git is missing, fails or does not answer.
func askGit(ctx context.Context, dir string, args ...string) (names []string, complaints string) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir, "--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)...)
	// Inside a git hook these are set, and would make git take dir for the top of the repository.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	}), "LC_ALL=C")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, ""
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), stderr.String()
}

// inheritedPatterns reads what the repository ignores from above the listed directory.
func (l *lister) inheritedPatterns() survey.Patterns {
	root, found := Root(l.dir)
	if !found {
		return nil
	}
	patterns := withIgnoreFile(nil, ".", filepath.Join(root, ".git", "info", "exclude"))
	absolute, _ := filepath.Abs(l.dir)
	absolute, _ = filepath.EvalSymlinks(absolute)
	relative, err := filepath.Rel(root, absolute)
	if err != nil || relative == "." {
		return patterns
	}
	l.fromRoot = "."
	for element := range strings.SplitSeq(filepath.ToSlash(relative), "/") {
		patterns = withIgnoreFile(patterns, l.fromRoot, filepath.Join(root, l.fromRoot, ".gitignore"))
		l.fromRoot = path.Join(l.fromRoot, element)
	}
	return patterns
}

func withIgnoreFile(patterns survey.Patterns, dir, file string) survey.Patterns {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return patterns
	}
	content, _ := ReadText(file, MaxFileBytes) // Like git, go on without a file that cannot be read.
	return patterns.WithIgnoreFile(dir, content)
}

func (l *lister) walk(ctx context.Context, dir string, ignored survey.Patterns) {
	entries, err := os.ReadDir(filepath.Join(l.dir, dir))
	if err != nil {
		l.unreadable = append(l.unreadable, dir)
	}
	ignored = withIgnoreFile(ignored, path.Join(l.fromRoot, dir), filepath.Join(l.dir, dir, ".gitignore"))
	for _, entry := range entries {
		if len(l.paths) > MaxFiles || ctx.Err() != nil {
			return
		}
		name := path.Join(dir, entry.Name())
		switch skip, _ := ignored.Match(path.Join(l.fromRoot, name), entry.IsDir()); {
		case skip, entry.Name() == ".git":
		case entry.IsDir():
			l.walk(ctx, name, ignored)
		case entry.Type().IsRegular():
			l.paths = append(l.paths, name)
		}
	}
}

func (l *lister) warnings() []string {
	if len(l.unreadable) == 0 {
		return nil
	}
	return []string{"Directories left out as unreadable: " + text.Truncate(strings.Join(l.unreadable, ", "), 200) + ". Check the permissions."}
}

func readHead(dir, name string) ([]byte, error) {
	file, err := FS(dir).Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head := make([]byte, survey.HeadBytes)
	n, err := file.Read(head)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head[:n], err
}
