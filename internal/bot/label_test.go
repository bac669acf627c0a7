package bot_test

import (
	"slices"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestLabelFollowsTheText(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.openEpic()
	w.wantLabelled(n, true)
	w.wantComments(n, 0)
	if label := w.LabelNamed("oversized"); label.Colour == "" || label.Description == "" {
		t.Errorf("the label was created as %+v, without colour or description", label)
	}
	w.deliver(w.EditIssue(n, stranger, bugTitle, bugBody))
	w.wantLabelled(n, false)
	w.deliver(w.EditIssue(n, stranger, epicTitle, epicBody))
	w.wantLabelled(n, true)
}

func TestAnOlderEditIsIgnored(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.openBug()
	older := w.EditIssue(n, stranger, epicTitle, epicBody)
	w.gh.Advance(time.Minute)
	w.deliver(w.EditIssue(n, stranger, bugTitle, bugBody))
	w.deliver(older)
	w.wantNoWrites()
}

func TestAnEditMadeBeforeOurLabelStillRemovesIt(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	opened := w.OpenIssue(stranger, epicTitle, epicBody)
	edited := w.EditIssue(opened.Number, stranger, bugTitle, bugBody)
	w.deliver(opened)
	w.deliver(edited)
	w.wantLabelled(opened.Number, false)
}

func TestALabelStaysAsAPersonLeftIt(t *testing.T) {
	for _, credentials := range []string{"App", "the same person's token"} {
		t.Run(credentials, func(t *testing.T) {
			w := newWorld(t, githubtest.Options{})
			if credentials != "App" {
				w.bot.GitHub = w.ClientWith(w.gh.UserToken(maintainer))
			}
			removed := w.openEpic()
			w.wantLabelled(removed, true)
			w.Unlabel(removed, maintainer, "oversized")
			w.deliver(w.EditIssue(removed, stranger, epicTitle, epicBody+"- [ ] Write the guide\n"))
			w.wantLabelled(removed, false)

			added := w.openBug()
			w.deliver(w.Label(added, maintainer, "oversized"))
			w.deliver(w.EditIssue(added, stranger, bugTitle, bugBody+" Every time."))
			w.wantLabelled(added, true)
		})
	}
}

func TestLabelSettings(t *testing.T) {
	for yaml, want := range map[string][]string{
		"oversize: {label: off}":             {"Epic"},
		"oversize: {label: size/XL}":         {"Epic", "size/XL"},
		"oversize: {exempt_labels: [epic]}":  {"Epic"},
		"oversize: {exempt_labels: [other]}": {"Epic", "oversized"},
		"oversize: {lable: big}":             {"Epic"},
	} {
		t.Run(yaml, func(t *testing.T) {
			w := newWorld(t, githubtest.Options{})
			w.configure(yaml)
			n := w.deliver(w.OpenIssue(stranger, epicTitle, epicBody, "Epic")).Number
			if got := w.Issue(n).Labels; !slices.Equal(got, want) {
				t.Errorf("labels %q, want %q", got, want)
			}
			w.wantComments(n, 0)
		})
	}
}

func TestAnExemptLabelTakesOursOff(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.gh.Repo("acme/.github").SetFile(".github/scopefit.yml", "oversize: {exempt_labels: epic}")
	n := w.openEpic()
	w.wantLabelled(n, true)
	w.deliver(w.Label(n, maintainer, "epic"))
	w.wantLabelled(n, false)
}
