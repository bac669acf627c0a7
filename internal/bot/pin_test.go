package bot_test

import (
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestTheAgentReadsWhatTheAskerSaw(t *testing.T) {
	const later = "SLIPPED IN"
	for name, change := range map[string]func(w *world, pull int, theirs, own int64){
		"another's review is edited": func(w *world, _ int, theirs, _ int64) { w.EditComment(theirs, stranger, later) },
		"its own review is edited":   func(w *world, _ int, _, own int64) { w.EditComment(own, "colleague", later) },
		"a commit is pushed":         func(w *world, pull int, _, _ int64) { w.Push(pull, stranger, githubtest.Files{"b.go": later}) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, githubtest.Options{PageSize: 1})
			pull := w.OpenPull(githubtest.NewPull{Author: stranger, Fork: true, Files: githubtest.Files{"a.go": "as it was\n"}}).Number
			w.Review(pull, stranger, "Left alone.")
			theirs := w.Review(pull, stranger, "Looks fine.")[0]
			w.gh.Advance(time.Minute)
			own := w.Review(pull, maintainer, "See below.", githubtest.Inline{Path: "a.go", Line: 1, Body: "@claude review this"})
			w.gh.Advance(time.Minute)
			change(w, pull, theirs.ID, own[0].ID)

			w.deliver(own[1])
			task := w.wantRuns(1).Inputs["task"]
			if wantText(t, task, "as it was", "Left alone."); strings.Contains(task, later) {
				t.Errorf("the agent reads what came later:\n%s", task)
			}
		})
	}
}

func TestACommentThatIsHandledLateGetsTheHeadOfItsTime(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	pull := w.OpenPull(githubtest.NewPull{Author: stranger, Fork: true, Files: githubtest.Files{"a.go": "first\n"}}).Number
	w.Push(pull, stranger, githubtest.Files{"a.go": "as it was\n"})
	seen, asked := w.Issue(pull).Pull.HeadSHA, w.Comment(pull, maintainer, "@claude review this")
	w.gh.Advance(time.Minute)
	w.Push(pull, stranger, githubtest.Files{"a.go": "third\n"})
	w.Push(pull, stranger, githubtest.Files{"a.go": "fourth\n"})

	w.deliver(asked)
	wantInputs(t, w.wantRuns(1), map[string]string{"head_sha": seen})
	wantText(t, w.wantRuns(1).Inputs["task"], "as it was")
}
