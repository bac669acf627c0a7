package bot_test

import (
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestAPersonsWordDecidesTheFlagTheHoldAndTheComment(t *testing.T) {
	const triager, label = "triager", "oversized"
	for name, c := range map[string]struct {
		open                          func(w *world) int
		labelled, oversize, overruled bool
		comment                       string
	}{
		"a maintainer removes it": {func(w *world) int {
			n := w.openEpic()
			w.Unlabel(n, maintainer, label)
			return n
		}, false, false, true, "maintainer removed the label"},
		"a maintainer adds it": {func(w *world) int {
			return w.deliver(w.Label(w.openBug(), maintainer, label)).Number
		}, true, true, true, "because maintainer added the label"},
		"a maintainer opens the issue with it": {func(w *world) int {
			return w.deliver(w.OpenIssue(maintainer, bugTitle, bugBody, label)).Number
		}, true, true, true, "because maintainer added the label"},
		"a maintainer agrees": {func(w *world) int {
			return w.deliver(w.OpenIssue(maintainer, epicTitle, epicBody, label)).Number
		}, true, true, false, "Oversized"},
		"an outsider's template adds it": {func(w *world) int {
			n := w.deliver(w.OpenIssue(stranger, bugTitle, bugBody, label)).Number
			return w.deliver(w.EditIssue(n, stranger, bugTitle, bugBody+" Always.")).Number
		}, false, false, false, "Fits one run"},
		"someone without write access removes it": {func(w *world) int {
			n := w.openEpic()
			w.Unlabel(n, triager, label)
			return w.deliver(w.EditIssue(n, stranger, epicTitle, epicBody+"\n")).Number
		}, false, true, false, "Oversized"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, githubtest.Options{})
			w.configure("oversize: {action: hold}")
			n := c.open(w)
			w.wantLabelled(n, c.labelled)
			w.deliver(w.Comment(n, maintainer, "@claude implement this"))
			if comment := w.Issue(n).CommentsBy(githubtest.AppLogin)[0].Body; !strings.Contains(comment, c.comment) {
				t.Errorf("the comment lacks %q:\n%s", c.comment, comment)
			}
			if held := len(w.Runs()) == 0; held != c.oversize {
				t.Fatalf("held: %v, want %v", held, c.oversize)
			}
			if c.oversize {
				w.deliver(w.Comment(n, maintainer, "/scopefit run"))
			}
			inputs := w.Runs()[0].Inputs
			if (inputs["oversize"] == "true") != c.oversize || request.Overruled(inputs["request_id"]) != c.overruled {
				t.Errorf("oversize is %s and the id %s", inputs["oversize"], inputs["request_id"])
			}
		})
	}
}

func TestTheStatusCommentFollowsTheLabelAtOnce(t *testing.T) {
	const label = "oversized"
	for _, asked := range []string{"@claude implement this", "/scopefit size"} {
		t.Run(asked, func(t *testing.T) {
			w := newWorld(t, githubtest.Options{})
			w.configure("oversize: {action: hold}")
			n := w.openEpic()
			w.say(n, asked)
			change := func(move func(int, string, string) githubtest.Hook, by string, want ...string) githubtest.Hook {
				t.Helper()
				w.gh.Advance(time.Minute)
				hook := w.deliver(move(n, by, label))
				w.wantComments(n, 1, want...)
				return hook
			}
			change(w.Unlabel, "triager", "Oversized**")
			change(w.Label, "triager", "Oversized**")
			removal := change(w.Unlabel, maintainer, "**Fits one run**", "maintainer removed the label")
			change(w.Label, maintainer, "Oversized**")
			w.deliver(removal)
			w.wantComments(n, 1, "Oversized**")
			w.wantRuns(0)
		})
	}
}

func TestAChangeOfTheLabelWritesNoFirstComment(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.deliver(w.Unlabel(w.openEpic(), maintainer, "oversized")).Number
	w.wantComments(n, 0)
	w.wantLabelled(n, false)
}

func TestAQuestionAboutALabelledIssueIsNotHeld(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.configure("oversize: {action: hold}")
	n := w.deliver(w.Label(w.openBug(), maintainer, "oversized")).Number
	w.deliver(w.Comment(n, maintainer, "@claude why does the cart panic?"))
	if len(w.Runs()) != 1 {
		t.Error("the question was held")
	}
}
