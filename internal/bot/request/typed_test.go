package request

import (
	"fmt"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

func TestWhatAMailProgramAddsChangesNoMeaning(t *testing.T) {
	const quoted = "\n\n> Fits one run. Comment `/scopefit run turns=5` to fix the cap.\n"
	for _, ending := range []string{
		"\n\nSent from my iPhone",
		"\n\nGet Outlook for Android",
		"\n\n-- \nKim Lee\nWe build and test shops. Please consider the environment before you print this.",
		"\n\nSent from my iPhone\n\nOn Tue, 1 Dec 2026 at 09:00, bot <n@example.com> wrote:" + quoted,
		"\n\nOn Tue, Dec 1, 2026 at 9:00 AM scopefit[bot] ***@***.***>\nwrote:" + quoted,
		"\n\nAm Di., 1. Dez. 2026 um 09:00 Uhr schrieb bot <\n***@***.***>:" + quoted,
		"\n\nLe mar. 1 déc. 2026 à 09:00, bot ***@***.***> a écrit :" + quoted,
	} {
		for _, words := range []string{"@claude stop", "@claude status", "@claude thanks!", "@claude try again", "@claude add a test"} {
			want, wantAsked := askIn(words)
			got, asked := askIn(words + ending)
			if asked != wantAsked || got.Command != want.Command || got.Stance != want.Stance {
				t.Errorf("%q is read as %+v, stance %v; want %+v, stance %v", words+ending, got.Command, got.Stance, want.Command, want.Stance)
			}
		}
	}
}

func TestAStopAboveOtherWordsStartsNoRun(t *testing.T) {
	for _, below := range []string{"Kim\n\nIf you received this in error, please delete it.", "--\nKim Lee\nBuild engineer"} {
		if ask, _ := askIn("@claude stop\n\n" + below); ask.Verb == VerbRun && ask.Doubt.IsZero() {
			t.Errorf("a stop above %q starts a run", below)
		}
	}
}

func TestCommandsAreReadAsTyped(t *testing.T) {
	want := Command{Verb: VerbRunAll, Given: agent.Limits{BudgetUSD: 20}}
	for _, body := range []string{
		"/SCOPEFIT RUN ALL BUDGET=$20",
		"\ufeff/scopefit run all budget=$20",
		"/scopefit\u00a0run\u00a0all\u00a0budget=$20\u200e",
		"/scopefit run all budget=“$20”",
		"/scopefit run all budget＝＄２０",
	} {
		if ask, _ := askIn(body); ask.Command != want || !actionHears(body, ask.Trigger) {
			t.Errorf("%q is read as %+v with the trigger %q", body, ask.Command, ask.Trigger)
		}
	}
}

func TestABudgetInAnotherCurrencyStartsNoRun(t *testing.T) {
	for _, limit := range []string{"\nBudget: €5", "\nBudget: £ 5", "\nBudget: 5€", "\nBudget: 5 EUR", ", and spend at most €5", ", 5 euros max"} {
		if ask, _ := askIn("@claude fix this" + limit); ask.Mistake.IsZero() && ask.Doubt.IsZero() {
			t.Errorf("%q would run with %+v", limit, ask.Given)
		}
	}
}

func TestACommandMayBeInBoldOrItalics(t *testing.T) {
	for _, command := range []string{"stop", "status", "run", "run turns=50", "run all budget=$20"} {
		want, _ := askIn("/scopefit " + command)
		for _, form := range []string{"**/scopefit %s**", "_/scopefit %s_", "***/scopefit %s***", "**/scopefit** %s", "@claude */scopefit %s*"} {
			body := fmt.Sprintf(form, command)
			if got, _ := askIn(body); got.Command != want.Command || got.Text != "" || !actionHears(body, got.Trigger) {
				t.Errorf("%q is read as %+v", body, got)
			}
			if _, asked := askIn(markdown.Inert(body, "@claude")); asked {
				t.Errorf("%q is a command even when made inert", body)
			}
		}
	}
	for _, body := range []string{"`/scopefit run`", "**`/scopefit run`**", "> **/scopefit run**", "**/scopefit is ignored", "Try **/scopefit run**"} {
		if _, asked := askIn(body); asked {
			t.Errorf("%q is taken for a command", body)
		}
	}
}

func startsRun(body string) bool {
	ask, asked := askIn(body)
	return asked && ask.Verb == VerbRun && ask.Doubt.IsZero()
}

func TestWordsShapedLikeARequestStartNoRun(t *testing.T) {
	for _, words := range []string{
		"make it stop", "please get this to stop now", "take no further action on this one", "make no more changes", "change nothing",
		"oops, sent that too early", "sorry, hit the button too soon", "wrote that too fast",
		"did the first pass, I cleaned up the rest", "did the boring half", "wrote the first draft. I cleaned up the rest.",
	} {
		if startsRun("@claude " + words) {
			t.Errorf("%q starts a run", words)
		}
	}
	for _, words := range []string{
		"make the spinner stop", "make it stop crashing", "fix the hang", "sorry, fix the typo too", "did the tests pass?",
		"search no longer finds users", "add no-cache header", "sorry, the page crashes on load",
		"thanks!\n\nNow add a test.", "thanks\nThe login page still crashes on Safari.", "help\n\nWhy does the build fail?",
	} {
		if !startsRun("@claude " + words) {
			t.Errorf("%q starts no run", words)
		}
	}
}

func TestAnUnmarkedSignatureStartsNoRun(t *testing.T) {
	for _, words := range []string{"thanks!", "status", "help", "never mind"} {
		for _, below := range []string{
			"\n\nKim\n\nIf you received this in error, please delete it.",
			"\nMark Lee\nBook a call with me",
			"\n\nBest regards,\nKim\nCheck out our new release!",
			"\n\nPlease consider the environment before printing this email.",
			"\n\nIf you are not the intended recipient, delete all copies and notify us.",
		} {
			if startsRun("@claude " + words + below) {
				t.Errorf("%q starts a run", words+below)
			}
		}
	}
}
