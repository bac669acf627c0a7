package request

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

func askIn(body string) (Ask, bool) {
	return Find(event.Event{
		Name: event.IssueCommented, Action: "created", Sender: event.User{Login: "maintainer"},
		Comment: &event.Comment{Kind: event.IssueComment, ID: 7, Body: body},
	}, config.Default().Trigger)
}

func starts(body string) bool {
	ask, asked := askIn(body)
	return asked && ask.Verb == VerbRun && ask.Mistake == text.Problem{}
}

func TestTriggers(t *testing.T) {
	cases := map[string]bool{
		"- @claude fix it":                            true,
		"## @claude\nfix it":                          true,
		"Look at `x`, @claude: why?":                  true,
		"修正して\u3000@claude":                           true,
		"```\nlog\n```\n@claude see above":            true,
		"/Scopefit RUN":                               true,
		"Fine by me.\n/scopefit run":                  true,
		"> quoted\n@claude is still inside the quote": false,
		"    @claude indented code":                   false,
		"~~~\n@claude fix it":                         false,
		"Say ` @claude ` to start":                    false,
		"<!--\n\n@claude fix it\n\n-->":               false,
		"<pre>\n@claude fix it\n</pre>":               false,
		"Say <code> @claude </code> to start":         false,
		"@claude/team see this":                       false,
		"@claudette hello":                            false,
		"@\u200bclaude fix it":                        false,
		"&#64;claude fix it":                          false,
		"Just type /scopefit run":                     false,
		"> /scopefit run":                             false,
		"`/scopefit run`":                             false,
		"/scopefitness run":                           false,
		"/scopefit stop\n@claude that is enough":      false,
		strings.Repeat(">", 100_000) + " @claude go":  false,
	}
	lines, err := os.ReadFile("../../../testdata/cases/triggers.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(lines)) {
		var c struct {
			Body   string
			Starts bool
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		cases[c.Body] = c.Starts
	}
	for body, want := range cases {
		if got := starts(body); got != want {
			t.Errorf("%.60q starts a run = %v, want %v", body, got, want)
		}
	}
}

func TestCommands(t *testing.T) {
	for body, want := range map[string]Ask{
		"/scopefit run": {Command: Command{Verb: VerbRun}},
		"/scopefit  run  Turns=120, budget=$2.50.": {Command: Command{Verb: VerbRun, Given: agent.Limits{MaxTurns: 120, BudgetUSD: 2.5}}},
		"/scopefit run mode=plan only phase one":   {Command: Command{Verb: VerbRun, Given: agent.Limits{Mode: agent.Plan}}, Text: "only phase one"},
		"/scopefit run turns=9\nSet debug=true.":   {Command: Command{Verb: VerbRun, Given: agent.Limits{MaxTurns: 9}}, Text: "Set debug=true."},
		"/scopefit run please, with turns=9":       {Command: Command{Verb: VerbRun, Given: agent.Limits{MaxTurns: 9}}, Text: "please, with turns=9"},
		"/scopefit run as in http://x.test/?a=b":   {Command: Command{Verb: VerbRun}, Text: "as in http://x.test/?a=b"},
		"@claude /scopefit size":                   {Command: Command{Verb: VerbSize}},
		"**@claude**, /scopefit stop":              {Command: Command{Verb: VerbStop}},
		"/scopefit run\n\n`--max-turns 9`":         {Command: Command{Verb: VerbRun, Given: agent.Limits{MaxTurns: 9}}},
		"/scopefit stop!":                          {Command: Command{Verb: VerbStop}},
	} {
		got, _ := askIn(body)
		if diff := cmp.Diff(want, Ask{Command: got.Command, Text: got.Text}); diff != "" {
			t.Errorf("%q (-want +got):\n%s", body, diff)
		}
	}
}

func TestAMisspeltLimitStartsNothing(t *testing.T) {
	for _, options := range []string{"turns=0", "turns=-5", "turns=", "turns=1e3", "turn=5", "--max-turns", "--max-turns lots", "\nturn=5",
		"`budget=five`", "turns=5 turns=6", "budget=NaN", "budget=inf", "budget=0", "budget=2,50", "mode=yolo"} {
		if ask, _ := askIn("/scopefit run " + options); ask.Mistake.Remedy == "" {
			t.Errorf("%q was accepted as %+v", options, ask.Command)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{"@claude fix it", "/scopefit run turns=3 budget=$1 go", "- /scopefit size", "> a\n\n`b` @claude"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if ask, asked := askIn(body); asked && (ask.Key == "" || ask.Given.MaxTurns < 0 && ask.Mistake == text.Problem{}) {
			t.Errorf("%q gives %+v", body, ask)
		}
		if inert := markdown.Inert(body, "@claude"); starts(inert) {
			t.Errorf("%q starts a run although it was made inert", inert)
		}
	})
}
