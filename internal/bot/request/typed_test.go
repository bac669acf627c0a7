package request

import (
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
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
