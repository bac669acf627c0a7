package onlynew_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/job/onlynew"
	"github.com/scopefit/scopefit/internal/test/gitdiff"
)

var histories = flag.Int("histories", 6, "how many git histories to build")

// The base adds lines at the top of a file, and the author works below the marker, too far away for a conflict.
const marker = "marker\n"

// A history is a git repository with the branches main and pull. No two lines in it are the same.
type history struct {
	t      *testing.T
	dir    string
	random *rand.Rand
	count  int
}

func (h *history) try(args ...string) error {
	cmd := exec.CommandContext(h.t.Context(), "git", args...)
	cmd.Dir = h.dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w\n%s", args, err, out)
	}
	return nil
}

func (h *history) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *history) git(args ...string) { h.must(h.try(args...)) }

func (h *history) commit(flags ...string) {
	h.git("add", "-A")
	h.git(append([]string{"commit", "--allow-empty", "-m", h.unique("commit")}, flags...)...)
}

func (h *history) unique(word string) string {
	h.count++
	return fmt.Sprint(word, h.count)
}

func (h *history) lines(n int) (lines string) {
	for range n {
		lines += h.unique("line ") + "\n"
	}
	return lines
}

func (h *history) addFile() {
	h.must(os.WriteFile(filepath.Join(h.dir, h.unique("file")), []byte(h.lines(6)+marker+h.lines(20)), 0o666))
}

func (h *history) anyFile() string {
	paths, err := filepath.Glob(filepath.Join(h.dir, "file*"))
	h.must(err)
	return paths[h.random.IntN(len(paths))]
}

func (h *history) rewrite(change func(string) string) {
	path := h.anyFile()
	content, err := os.ReadFile(path)
	h.must(err)
	h.must(os.WriteFile(path, []byte(change(string(content))), 0o666))
}

// edit adds, removes or replaces a line.
func (h *history) edit() {
	h.rewrite(func(content string) string {
		top, bottom, _ := strings.Cut(content, marker)
		lines := slices.Collect(strings.Lines(bottom))
		at := h.random.IntN(len(lines))
		lines = slices.Replace(lines, at, at+h.random.IntN(2), h.lines(h.random.IntN(3)))
		return top + marker + strings.Join(lines, "")
	})
}

// catchUp moves the base, and then rebases or merges. It gives up at a conflict.
func (h *history) catchUp(command string) {
	h.git("switch", "main")
	for range 3 {
		h.rewrite(func(content string) string { return h.lines(2) + content })
	}
	h.commit()
	h.git("switch", "pull")
	if h.try(command, "main") != nil {
		h.git(command, "--abort")
	}
}

func (h *history) push() (what string) {
	moves := []string{"edit", "edit", "add", "rename", "revert", "force-push", "rebase", "merge"}
	switch what = moves[h.random.IntN(len(moves))]; what {
	case "edit":
		h.edit()
		h.commit()
	case "add":
		h.addFile()
		h.commit()
	case "rename":
		h.must(os.Rename(h.anyFile(), filepath.Join(h.dir, h.unique("file"))))
		h.commit()
	case "revert":
		if h.try("revert", "--no-edit", "HEAD") != nil { // it was a merge, or empty
			h.git("reset", "--hard")
		}
	case "force-push":
		h.edit()
		h.commit("--amend")
	default:
		h.catchUp(what)
	}
	return what
}

// editsOf gives a file's added and removed lines, and its renaming, each with its path.
func editsOf(file github.ChangedFile) []string {
	edits := []string{fmt.Sprintln(file.Path, file.Status, file.PreviousPath)}
	for line := range strings.Lines(file.Patch + "\n") {
		if line[0] == '+' || line[0] == '-' {
			edits = append(edits, file.Path+line)
		}
	}
	return edits
}

func TestEveryLineIsReviewedAndNoPatchTwice(t *testing.T) {
	extents := map[onlynew.Extent]int{}
	for seed := range *histories {
		h := &history{t: t, dir: t.TempDir(), random: rand.New(rand.NewPCG(uint64(seed), 1))}
		h.git("init", "--initial-branch=main")
		for range 5 {
			h.addFile()
		}
		h.commit()
		h.git("switch", "-c", "pull")
		for range 2 {
			h.edit()
			h.commit()
		}
		reviewEachPush(h, fmt.Sprint("seed ", seed), extents)
	}
	if t.Log("decisions, by extent:", extents); len(extents) != 3 {
		t.Error("the histories do not reach every extent")
	}
}

func reviewEachPush(h *history, story string, extents map[onlynew.Extent]int) {
	var earlier []onlynew.Review
	var lastSeen map[string][]string // each file's edits at the last finished review
	given := map[string]bool{}       // the edits that any finished review was given
	lastBlobs := map[string]string{}
	red := false

	const pushes = 14
	for n := range pushes {
		story += ", " + h.push()
		files, err := gitdiff.Files(h.t.Context(), h.dir, "main", "pull")
		h.must(err)
		change := onlynew.Change{Files: files, Base: "main", Rerun: h.random.IntN(12) == 0}
		decision := onlynew.Decide(change, earlier)
		extents[decision.Extent]++

		now := map[string][]string{}
		for _, file := range files {
			now[file.Path] = editsOf(file)
		}
		for _, file := range decision.Files {
			// GitHub gives a bare rename no patch, just like a changed binary, so new content from the base is a doubt.
			doubt := file.Patch == "" && lastBlobs[file.Path] != file.SHA
			if slices.Equal(lastSeen[file.Path], now[file.Path]) && !change.Rerun && !red && !doubt {
				h.t.Fatalf("%s: %s is given twice. %s", story, file.Path, decision.Reason)
			}
		}
		switch {
		case red && decision.Extent != onlynew.Whole:
			h.t.Fatalf("%s: a red check may turn green. %s", story, decision.Reason)
		case decision.Extent == onlynew.Nothing:
			if fmt.Sprint(now) != fmt.Sprint(lastSeen) {
				h.t.Fatalf("%s: a change is skipped", story)
			}
		case n < pushes-1 && h.random.IntN(4) == 0:
			story += " (died)"
			continue
		default:
			for _, file := range decision.Files {
				for _, edit := range now[file.Path] {
					given[edit] = true
				}
			}
			red = h.random.IntN(8) == 0
			lastSeen = now
			for _, file := range files {
				lastBlobs[file.Path] = file.SHA
			}
			earlier = append(earlier, onlynew.Review{Fingerprint: change.Fingerprint(), Passed: !red})
		}
		for _, file := range files {
			if i := slices.IndexFunc(now[file.Path], func(edit string) bool { return !given[edit] }); i >= 0 {
				h.t.Fatalf("%s: no finished review was given %q", story, now[file.Path][i])
			}
		}
	}
}
