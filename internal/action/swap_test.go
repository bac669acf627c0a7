//go:build integration

package action_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func (j *job) git(args ...string) {
	j.w.t.Helper()
	header := "http.extraheader=Authorization: Basic " + basic(j.env["INPUT_GITHUB_TOKEN"])
	cmd := exec.Command("git", append([]string{"-c", "user.name=claude", "-c", "user.email=claude@example.com", "-c", header}, args...)...)
	cmd.Dir = j.env["GITHUB_WORKSPACE"]
	if out, err := cmd.CombinedOutput(); err != nil {
		j.w.t.Fatalf("git %s: %v\n%s", args[0], err, out)
	}
}

func (j *job) commitsAll() *job {
	j.git("add", "--all")
	j.git("commit", "--message", "Work of the agent")
	return j
}

// asked is the job of a request in tag mode, after prepare.
func (w workshop) asked(hook githubtest.Hook) *job {
	dir, run := w.runner.Checkout(), w.runOn(hook)
	request := w.job(hook, run).step("size", nil).gives(starts).outputs["request"]
	j := w.job(hook, run)
	j.env["GITHUB_WORKSPACE"], j.env["GITHUB_SERVER_URL"] = dir, w.runner.URL
	j.step("prepare", vars{"request": request}).gives(vars{"prompt": ""})
	return j
}

func TestIntegrationTheAuthorsChangesSurviveTheSwap(t *testing.T) {
	const middle = "\n2\n3\n4\n5\n6\n"
	base := files{"AGENTS.md": "Base." + middle + "End.\n", "UNHEARD.md": "Base.\n", ".npmrc": "base\n", "package.json": "{\n\"test\": \"base\",\n\"left\": 1\n}\n"}
	authors := files{
		"AGENTS.md": "Author." + middle + "End.\n", "UNHEARD.md": "Author.\n", ".npmrc": "author\n", ".claude/new.md": "Added.\n",
		"package.json": "{\n\"test\": \"author\",\n\"left\": 2\n}\n", "save.go": "author\n",
	}
	for name, c := range map[string]struct {
		writes       files
		commit, push bool
		again        bool  // the session is resumed, and swapped anew
		want         files // by default, what it writes
		says         string
	}{
		"it changes nothing":                    {},
		"it leaves its work":                    {writes: files{"fix.go": "1\n"}},
		"it commits all":                        {writes: files{"fix.go": "1\n"}, commit: true},
		"it commits the swap alone":             {commit: true},
		"it pushes all":                         {writes: files{"fix.go": "1\n"}, commit: true, push: true},
		"it reverts a file on purpose":          {writes: files{"save.go": "broken\n"}, again: true},
		"it edits settings that are the base's": {writes: files{"CLAUDE.md": "Better.\n"}},
		"it edits a swapped file": {
			writes: files{"AGENTS.md": "Base." + middle + "Agent.\n"}, commit: true, again: true, want: files{"AGENTS.md": "Author." + middle + "Agent.\n"},
		},
		"it edits the author's line": {writes: files{"AGENTS.md": "Agent." + middle + "End.\n"}, want: files{}, says: "`AGENTS.md`"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkshop(t)
			w.Commit(githubtest.DefaultBranch, base)
			pull := w.OpenPull(githubtest.NewPull{Author: "bob", Head: "feature", Files: authors}).Number
			want := w.Files("feature")
			w.runner.Checkout()
			w.SetFile(".husky/added-since", "1\n")
			w.runner.Checkout()
			before := w.runner.Git("rev-parse", "feature")

			j := w.asked(w.Comment(pull, "alice", "@claude fix the crash"))
			dir := j.env["GITHUB_WORKSPACE"]
			j.git("fetch", "origin", "feature")
			j.git("checkout", "feature", "--")
			swap := func() {
				acttest.Swap(t, dir, ".claude", ".husky", "CLAUDE.md", "AGENTS.md", "UNHEARD.md", ".npmrc")
				// No copy is promised of a build tool's files, and only parts of one are swapped.
				w.must(os.Remove(filepath.Join(dir, ".claude-pr/.npmrc")))
				j.leaves(files{"package.json": strings.Replace(authors["package.json"], "author", "base", 1)})
			}
			swap()
			if j.leaves(c.writes); c.commit {
				j.commitsAll()
			}
			if c.push {
				j.git("push", "origin", "HEAD")
			}
			if c.again {
				j.ends(attempt{End: acttest.HitsCap, Turns: 20, Leave: c.writes}).gives(vars{"next": "extend"})
				swap()
				j.ends(attempt{Turns: 2}).gives(vars{"next": "done"})
			} else {
				j.ends(attempt{Turns: 2, Leave: c.writes}).gives(vars{"next": "done"})
			}
			j.step("deliver", nil).gives(nil)

			if c.want == nil {
				c.want = c.writes
			}
			maps.Copy(want, c.want)
			if diff := cmp.Diff(want, w.Files("feature")); diff != "" {
				t.Errorf("the pull request (-want +got):\n%s", diff)
			}
			if after := w.runner.Git("rev-parse", "feature"); len(c.want) == 0 && after != before {
				t.Error("commits were pushed that change nothing")
			}
			holds(t, w.said(pull), c.says)
		})
	}
}

func TestIntegrationAMergeOfTheBaseIsNoSwap(t *testing.T) {
	w := newWorkshop(t)
	pull := w.OpenPull(githubtest.NewPull{Author: "bob", Head: "feature", Files: files{"feature.go": "1\n"}}).Number
	w.runner.Checkout()
	w.SetFile("save.go", "mended since\n")
	j := w.asked(w.Comment(pull, "alice", "@claude merge main into this"))
	j.git("fetch", "origin", "feature")
	j.git("checkout", "feature", "--")
	j.git("merge", "--no-edit", "origin/main")
	j.succeeds().gives(vars{"branch": "feature"})
	holds(t, w.Files("feature")["save.go"], "mended since")
}

// With no record of the agent's calls, only a file that equals the base's is in doubt.
func TestIntegrationASwapIsUndoneAfterATimeOut(t *testing.T) {
	w := newWorkshop(t)
	authors := files{"CLAUDE.md": "Author.\n", "go.sum": "2\n", "save.go": "broken\nmended\ndebug\n"}
	pull := w.OpenPull(githubtest.NewPull{Author: "bob", Head: "feature", Files: authors}).Number
	want := w.Files("feature")
	j := w.asked(w.Comment(pull, "alice", "@claude remove the debug line"))
	acttest.Swap(t, j.env["GITHUB_WORKSPACE"], "CLAUDE.md")
	j.leaves(files{"go.sum": "1\n", "save.go": "broken\nmended\n"}).step("record", nil)
	j.step("deliver", nil).has(vars{"branch": "feature"})
	if want["save.go"] = "broken\nmended\n"; !maps.Equal(want, w.Files("feature")) {
		t.Errorf("the pull request has %q", w.Files("feature"))
	}
	holds(t, w.said(pull), "keeps its own `go.sum`:")
}
