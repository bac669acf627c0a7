package bot_test

import (
	"net/http"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/modeltest"
)

func TestAModelsOutageTakesNoLabelOff(t *testing.T) {
	w, api := advisedWorld(t, ratedBig)
	n := w.deliver(w.OpenIssue(stranger, trayTitle, "Show a badge.")).Number
	api.Answer(modeltest.Reply{Status: http.StatusUnauthorized})
	w.deliver(w.EditIssue(n, stranger, trayTitle, "Show a red badge."))
	w.wantLabelled(n, true)
	w.wantLabelled(w.deliver(w.OpenIssue(stranger, bugTitle, bugBody, "oversized")).Number, false)

	api.Answer(modeltest.Reply{Text: "5\nIt is one change."})
	w.deliver(w.EditIssue(n, stranger, trayTitle, "Show a small red badge."))
	w.wantLabelled(n, false)
}

func TestWithTheLabelOffOnlyRequestsAreAskedAbout(t *testing.T) {
	w, api := advisedWorld(t, ratedBig)
	w.configure("oversize: {label: off}")
	n := w.deliver(w.OpenIssue(stranger, trayTitle, "")).Number
	wantQuestions(t, api, 0)
	w.say(n, "/scopefit size")
	w.wantStatus(n, "rates it 90 of 100")
}

func TestARequestIsToldThatOnlyNewDoesNotNarrowIt(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.configure("rules: [{only_new: true}]")
	n := w.OpenPull(githubtest.NewPull{Author: maintainer, Files: githubtest.Files{"a.go": "a"}}).Number
	for i := range 2 {
		w.say(n, "@claude review this")
		w.deliver(w.CompleteRun(w.wantRuns(i+1).ID, "success"))
	}
	w.wantStatus(n, "this run is given all of it")
}
