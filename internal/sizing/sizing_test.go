package sizing

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/property"
)

func classic() config.Config {
	cfg := config.Default()
	cfg.Profile = config.Classic
	return cfg
}

func TestPatterns(t *testing.T) {
	for body, want := range map[string]string{
		"OPENING a draft Pull Request":               "githubComplex",
		"merge PR #12, create two issues":            "githubComplex",
		"reopen the issue, recreate a PR":            "",
		"It implements a **new** export feature":     "majorWork",
		"migrating from `mysql` to Postgres":         "majorWork",
		"Refactored `auth.js`":                       "refactoring",
		"refactor the\nparser":                       "refactoring",
		"Please refactor, since the refactor failed": "",
		"fixes the login bugs":                       "debugging",
		"DEBUG THE ERROR":                            "debugging",
		"DEBUG 12:01 fixing error":                   "",
		"Debugging an issue":                         "debugging",
		"fix the typo in the error message":          "",
		"prefix the bug":                             "",
		"First, read it.\n\nThen, write.":            "multiStep",
		"then first":                                 "",
		"analysing the whole code base":              "deepAnalysis",
		"> fix the bug\n\n`fix the bug` <!-- fix the bug -->\n```\nfix the bug\n```": "",
	} {
		if got := strings.Join(Size(Request{Title: "Note", Body: body}, classic()).Patterns, " "); got != want {
			t.Errorf("%q matches %q, want %q", body, got, want)
		}
	}
}

func TestFilePaths(t *testing.T) {
	for body, want := range map[string]int{
		`src\a.go, ./src/A.GO and (src/a.go:12).`:                                     1,
		"a.json a.js a.jsonl a.d.ts a.go.bak":                                         3,
		"**a.go** _a.go_ `a.go` __init__.py":                                          2,
		"app/[id]/page.tsx app/[...slug]/page.tsx app/(shop)/page.tsx pages/[id].tsx": 4,
		"a/+page.svelte b/+page.svelte [a.go](b/[c]) (d/e.go)":                        4,
		"见a.go和docs/设计.md，还有 说明.md。":                                                  3,
		"e.g. v1.2 .go wait...c":                                                      0,
		"修改main.go和café.py":                                                           2,
	} {
		if got := Size(Request{Title: "Note", Body: body}, classic()).FileCount; got != want {
			t.Errorf("%q names %d files, want %d", body, got, want)
		}
	}
}

func TestCoverage(t *testing.T) {
	files := []string{"tools/gen.py", "src/util/a.ts", "src/util/b.ts"}
	for i := range 40 {
		files = append(files, fmt.Sprintf("src/api/route%d.ts", i))
	}
	for _, c := range []struct {
		title    string
		files    int
		oversize bool
	}{
		{"Rename `usr` to `user` across the codebase", 43, true},
		{"Refactor everything in src/api", 40, true},
		{"Refactor everything in `src\\API\\`", 40, true},
		{"Refactor the api package", 40, true},
		{"Add types to all files in src/util and src/api", 42, true},
		{"Refactor everything in src/util, starting with a.ts", 2, false},
		{"Rewrite the entire codebase from Python to Go", 1, false},
		{"Fix the crash in src/api", 40, false},
		{"Review everything in src/api", 40, false},
		{"Refactor everything in src/ap", 0, false},
		{"Fonts are wrong across the app", 0, false},
	} {
		req := Request{Title: c.title, Files: files}
		if got := Size(req, config.Default()); got.FileCount != c.files || got.Oversize != c.oversize {
			t.Errorf("%q: %d files, oversize %t; want %d, %t", c.title, got.FileCount, got.Oversize, c.files, c.oversize)
		}
		if c.files > 0 && !WantsFiles(req) {
			t.Errorf("%q does not want the files", c.title)
		}
	}
	if WantsFiles(Request{Title: "Fix the crash in src/api/user.go", Body: "See https://example.com/a/b"}) {
		t.Error("a request about one file wants the files")
	}
}

func TestWhoseWordsCount(t *testing.T) {
	const epic = "Port the entire codebase to Rust"
	for name, c := range map[string]struct {
		req      Request
		mode     agent.Mode
		oversize bool
	}{
		"a stranger's question, labelled": {Request{Title: "Why is it slow?", Borrowed: true}, agent.Implement, false},
		"a stranger's epic, labelled":     {Request{Title: epic, Borrowed: true}, agent.Implement, true},
		"a fix on a large pull request":   {Request{Title: epic, OnPull: true, Comment: "@claude fix the lint"}, agent.Implement, false},
		"a given mode":                    {Request{Title: epic, Mode: agent.Plan}, agent.Plan, false},
	} {
		if got := Size(c.req, config.Default()); got.Mode != c.mode || got.Oversize != c.oversize {
			t.Errorf("%s: %s, oversize %t", name, got.Mode, got.Oversize)
		}
	}
	if got := Size(Request{Title: epic, Body: strings.Repeat("Long. ", 3000), Comment: "@claude why?"}, classic()); got.Oversize {
		t.Errorf("under classic, a question on a long issue is oversized: %v", got.Reasons)
	}
}

func TestStartingCaps(t *testing.T) {
	for title, want := range map[string][2]int{
		"Why?": {45, 45}, "Review this": {40, 40}, "Plan this": {45, 45}, "Fix the typo": {30, 30},
		"Add a flag": {85, 95}, "Rewrite the backend in Go": {100, 120},
	} {
		if got := Size(Request{Title: title}, config.Default()).MaxTurns; got < want[0] || got > want[1] {
			t.Errorf("%q gets %d turns, want %v", title, got, want)
		}
	}
}

func TestDetailRaisesTheStartingCap(t *testing.T) {
	turns := func(body string) int {
		return Size(Request{Title: "Crash on save", Body: body}, config.Default()).MaxTurns
	}
	prose := strings.Repeat("The page goes blank and stays so. ", 1000)
	if short, long := turns("It is blank."), turns(prose); long <= short || long > 105 {
		t.Errorf("a short report gets %d turns, and a long one %d", short, long)
	}
	if short, pasted := turns("It is blank."), turns("It is blank.\n```\n"+prose); pasted > short {
		t.Errorf("a paste raised the cap from %d to %d", short, pasted)
	}
}

func TestExemptLabel(t *testing.T) {
	for _, cfg := range []config.Config{config.Default(), classic()} {
		cfg.Oversize.ExemptLabels = []string{"Big is fine"}
		req := Request{Title: "Port the entire codebase to Rust", Body: "a.c b.c c.c d.c"}
		if !Size(req, cfg).Oversize {
			t.Fatalf("%s: it fits without the label", cfg.Profile)
		}
		req.Labels = []string{"bug", "big is fine"}
		if got := Size(req, cfg); got.Oversize {
			t.Errorf("%s: %v", cfg.Profile, got.Reasons)
		}
	}
}

func TestLogLine(t *testing.T) {
	var line bytes.Buffer
	Size(Request{Title: "Fix the bug", GitHubTools: true, Thread: 6}, classic()).Log(slog.New(slog.NewJSONHandler(&line, nil)))
	var got map[string]any
	if err := json.Unmarshal(line.Bytes(), &got); err != nil {
		t.Fatal(err)
	}
	for field, want := range map[string]any{
		"msg": "Turn allocation calculated", "base": 15.0, "calculated": 35.0,
		"hasGitHub": true, "threadLength": 6.0, "patternsMatched": []any{"debugging"},
	} {
		if diff := cmp.Diff(want, got[field]); diff != "" {
			t.Errorf("%s: %s", field, diff)
		}
	}
}

func TestEverySignalHasAWeight(t *testing.T) {
	weights := shippedModel().Weights
	for _, signal := range Signals() {
		if weight, ok := weights[signal.Name]; !ok || weight != 0 && weight < 0 != signal.Against {
			t.Errorf("%s weighs %v; fit the weights again", signal.Name, weight)
		}
	}
	if len(weights) != len(Signals()) {
		t.Error("there are weights for signals that are gone; fit them again")
	}
}

var piece = rapid.SampledFrom([]string{
	"fix", "the", "bug", "why", "review", "plan", "rewrite", "entire", "codebase", "and", "add", "SSO", "src/a", "a.go", "`x`",
	"#12", "?", ".", ",", "\n", "\n\n", "\n- [ ]", "\n## Phase 1\n", "@claude", "please", "typo", "語。", "everything", "in",
})

func words(t *rapid.T, label string) string {
	return strings.Join(rapid.SliceOfN(piece, 0, 25).Draw(t, label), " ")
}

func TestPastingNeverRaisesTheScore(t *testing.T) {
	const log = "\n\n```\n- [ ] rewrite the entire codebase, phase 1, #1 #2\n```\n\n> Epic: migrate everything"
	property.Check(t, func(t *rapid.T) {
		req := Request{Title: "Note " + words(t, "title"), Body: words(t, "body"), Mode: agent.Implement}
		before := Size(req, config.Default())
		req.Body += log
		if after := Size(req, config.Default()); after.OversizeScore > before.OversizeScore {
			t.Fatalf("the score rose from %v to %v", before.OversizeScore, after.OversizeScore)
		}
	})
}

func TestLineEndsChangeNothing(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		req := Request{Title: words(t, "title"), Body: words(t, "body"), Comment: words(t, "comment")}
		want := Size(req, config.Default())
		req.Body = strings.ReplaceAll(req.Body, "\n", "\r\n")
		if got := Size(req, config.Default()); got.ScopeTokens != want.ScopeTokens || !cmp.Equal(got.Reasons, want.Reasons) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func FuzzSize(f *testing.F) {
	f.Add("Refactor everything in src/", "## Phase 1\n- [ ] add `a.go` #1\n\n<b>x</b>", "@claude why? /scopefit run")
	f.Fuzz(func(t *testing.T, title, body, comment string) {
		for _, cfg := range []config.Config{config.Default(), classic()} {
			got := Size(Request{Title: title, Body: body, Comment: comment, Files: []string{"src/a.go"}}, cfg)
			if got.MaxTurns < cfg.Turns.Min || got.MaxTurns > cfg.Turns.Max || got.OversizeScore < 0 || got.OversizeScore > 1 {
				t.Fatalf("out of range: %+v", got)
			}
		}
	})
}

func TestAnOrderWithAnyVerbIsWork(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		order := rapid.StringMatching(`z[aeiou][bkmp]{2}`).Draw(t, "verb") + " " +
			rapid.SampledFrom([]string{"it", "the parser", "a new mascot", "20 of them"}).Draw(t, "object")
		frame := rapid.SampledFrom([]string{
			"%s", "can you %s?", "why is it slow? %s", "review this and %s", "%s, then summarize", "explain the bug, then %s",
			"%s. Any questions?", "check whether it is stale and %s", "make a plan. Please %s too",
		}).Draw(t, "frame")
		comment := "@claude " + fmt.Sprintf(frame, order)
		if got := Size(Request{Title: "Note", Comment: comment}, config.Default()).Mode; got != agent.Implement {
			t.Fatalf("%q is %s", comment, got)
		}
	})
}

func TestReasonsQuoteWhatWasFound(t *testing.T) {
	for want, req := range map[string]Request{
		`tracking issue ("this issue tracks")`: {Title: "Windows", Body: "This issue tracks the rest."},
		`("rewrite the whole backend in …")`:   {Title: "Rewrite the whole backend in `secret`"},
		"a list of 4 linked issues":            {Title: "Launch", Body: "- [ ] #1\n- [ ] #2\n- [ ] #3\n- [ ] #4"},
		"it has 3 open sub-issues":             {Title: "Keep a queue", SubIssues: 3},
	} {
		if got := Size(req, config.Default()); !got.Oversize || !strings.Contains(got.Reasons[2], want) {
			t.Errorf("%q lacks %s", got.Reasons[2], want)
		}
	}
}
