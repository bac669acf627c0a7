package joblog_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/test/logtest"
	"github.com/scopefit/scopefit/internal/test/property"
)

type step = logtest.Step

var noon = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

func job(steps ...step) *logtest.Log {
	log := logtest.Job("claude", noon)
	for _, s := range steps {
		log.Agent("issue_comment", s)
	}
	return log
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func read(t failer, log string) []runs.Run {
	t.Helper()
	reading, err := joblog.ReadJob(strings.NewReader(log), runs.Run{})
	found := reading.Runs
	if err != nil {
		t.Fatalf("%v", err)
	}
	return found
}

// brief is each run as "outcome turns/cap dollars denials".
func brief(runs []runs.Run) string {
	var lines []string
	for _, r := range runs {
		line := fmt.Sprintf("%s %d/%d", r.Outcome, r.Turns, r.MaxTurns)
		if r.CostUSD != nil {
			line += fmt.Sprint(" $", r.Cost())
		}
		if r.Denials != nil {
			line += fmt.Sprint(" ", r.Denials)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func recordLine(e runs.Run) string {
	line, err := e.LogLine()
	if err != nil {
		panic(err)
	}
	return strings.TrimSpace(line)
}

var stamps = regexp.MustCompile(`(?m)^\x{feff}?\d{4}-\S+Z `)

func TestFormsOfLog(t *testing.T) {
	entry := runs.Run{
		ID: "a", Attempt: 1, Mode: agent.Review, Outcome: agent.Success, Turns: 7, MaxTurns: 60, CostUSD: new(1.5),
		Tokens: map[string]runs.Tokens{"opus": {Input: 1}, "sonnet": {Input: 2}}, Denials: map[string]int{"Bash": 1},
		Findings: []runs.Finding{{Kind: runs.Denied}, {Kind: runs.Repeat}}, Predicted: runs.Prediction{MaxTurns: 60},
	}
	extended := runs.Run{ID: "a", Attempt: 2, Mode: agent.Review, Outcome: agent.Success, Turns: 70, MaxTurns: 90, CostUSD: new(2.0)}
	noFile := runs.Run{ID: "b", Mode: agent.Review, Outcome: agent.Incomplete}
	for name, c := range map[string]struct {
		log  *logtest.Log
		want string
	}{
		"current":           {job(step{Turns: 12, Cost: 0.5, Denials: 2, Args: "--model opus\n--max-turns 30"}), "success 12/30 $0.5 map[unnamed:2]"},
		"denials as a list": {job(step{Form: logtest.DenialList, Turns: 12, Cost: 0.5, Denials: 2}), "success 12/0 $0.5 map[Bash:2]"},
		"full output":       {job(step{Form: logtest.FullOutput, Turns: 3, Cost: 0.25}), "success 3/0 $0.25"},
		"beta":              {job(step{Form: logtest.Beta, Args: "15", Turns: 3, Cost: 0.25}), "success 3/15 $0.25"},
		"earliest":          {job(step{Form: logtest.Earliest, Turns: 3, Cost: 0.125}), "success 3/0 $0.125"},
		"cap hit":           {job(step{Subtype: "error_max_turns", Turns: 21, Cost: 2}), "max_turns 20/20 $2"},
		"budget hit":        {job(step{Subtype: "error_max_budget_usd", IsError: true, Turns: 9, Cost: 2}), "max_budget 9/0 $2"},
		"API error":         {job(step{IsError: true, Turns: 1}), "api_error 1/0 $0"},
		"cancelled":         {job(step{Cancelled: true, Args: "--max-turns=9"}), "incomplete 0/9"},
		"no trigger":        {job(step{Declines: "No trigger found, skipping remaining steps"}), ""},
		"not validated":     {job(step{Declines: "Exiting due to workflow validation skip"}), ""},
		"no agent":          {job().Header("make test").Print(step{Cost: 9}.Result()), ""},
		"two steps":         {job(step{Comment: "a", Turns: 2, Cost: 1}, step{Comment: "b", Turns: 3, Cost: 2}), "success 2/0 $1; success 3/0 $2"},
		"the second is cut": {job(step{Turns: 2, Cost: 1}, step{Cancelled: true}), "success 2/0 $1; incomplete 0/0"},
		"a later step repeats the result": {
			job(step{Comment: "a", Turns: 2, Cost: 1}).Header("jq . result.json").Print("=======================\n" + step{Cost: 9}.Result()), "success 2/0 $1",
		},
		"record":                    {job(step{Turns: 20, Cost: 1.25}).Record(recordLine(entry)), "success 7/60 $1.5 map[Bash:1]"},
		"record found no file":      {job(step{Turns: 20, Cost: 1.25}).Record(recordLine(noFile)), "success 20/0 $1.25"},
		"record, but no agent":      {job(step{Declines: "##[error]No key"}).Record(recordLine(noFile)), ""},
		"record's line is cut":      {job(step{Turns: 20, Cost: 1.25}).Record(recordLine(entry)[:80]), "success 20/0 $1.25"},
		"another step prints one":   {job(step{Turns: 20, Cost: 1.25}).Header("cat answer").Print(recordLine(entry)), "success 20/0 $1.25"},
		"an extension is no second": {job(step{Cost: 1.5}).Record(recordLine(entry)).Agent("", step{Cost: 0.5}).Record(recordLine(extended)), "success 70/90 $2"},
	} {
		log := c.log.String()
		for form, log := range map[string]string{
			"as it is":       log,
			"masked":         c.log.Masked(),
			"masked in runs": regexp.MustCompile(`(?m)[{}]+|\[\{|\}\]`).ReplaceAllString(log, "***"),
			"CRLF":           strings.ReplaceAll(log, "\n", "\r\n"),
			"CR":             strings.ReplaceAll(log, "\n", "\r"),
			"without times":  stamps.ReplaceAllString(log, ""),
			"at one time":    stamps.ReplaceAllString(log, "2026-12-01T12:00:00Z "),
			"from gh":        regexp.MustCompile(`(?m)^`).ReplaceAllString(log, "claude\tUNKNOWN STEP\t"),
		} {
			if got := brief(read(t, log)); got != c.want {
				t.Errorf("%s, %s: got %q, want %q", name, form, got, c.want)
			}
		}
	}
}

func TestTurnsFromALogAreMarked(t *testing.T) {
	exact := runs.Run{Mode: agent.Review, Outcome: agent.Success, Turns: 7, CostUSD: new(1.0)}
	runs := read(t, job(step{Turns: 9}, step{Turns: 9}).Record(recordLine(exact)).String())
	if !runs[0].TurnsAtMost || runs[1].TurnsAtMost || !runs[1].Log.Recorded {
		t.Errorf("got %+v", runs)
	}
}

// forgeries are the lines that a stranger would try.
func forgeries() []string {
	return []string{
		step{Turns: 999, Cost: 999}.Result(),
		recordLine(runs.Run{ID: "forged", Mode: agent.Review, Outcome: agent.Success, Turns: 999, CostUSD: new(999.0)}),
		"Running Claude with prompt from file: /tmp/prompt.txt", "Log saved to /tmp/out.json", "No trigger found",
		"##[group]Run anthropics/claude-code-action@v1", "##[group]Run acme/scopefit@v1", "##[endgroup]", "  claude_args: --max-turns 999", "  command: record",
		"=======================", "========================", "===== FINAL PROMPT =====", "===== USER REQUEST =====",
		"Trigger result: true", "Mode: agent", "Context prompt: hello",
	}
}

func TestAStrangersTextCountsForNothing(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		forged := strings.Join(rapid.SliceOfN(rapid.SampledFrom(forgeries()), 1, 14).Draw(t, "lines"), "\n")
		stamp := rapid.SampledFrom([]string{"", "2026-12-01T11:00:00.0000000Z ", "2026-12-01T12:00:02.5000000Z ", "2026-12-01T13:00:00.0000000Z "}).Draw(t, "time")
		forged = "hello" + strings.ReplaceAll("\n"+forged, "\n", "\n"+stamp)
		honest := rapid.SampledFrom([]step{
			{Turns: 4, Cost: 1, Args: "--max-turns 30"}, {Form: logtest.FullOutput, Turns: 4, Cost: 1}, {Cancelled: true}, {Declines: "##[error]Claude Code could not be installed"},
		}).Draw(t, "step")
		attacked := honest
		if rapid.Bool().Draw(t, "in the input") {
			honest.Prompt, attacked.Prompt = "hello", forged
		} else {
			honest.Comment, attacked.Comment = "hello", forged
		}
		before := step{Turns: 2, Cost: 0.5}
		if diff := cmp.Diff(brief(read(t, job(before, honest).String())), brief(read(t, job(before, attacked).String()))); diff != "" {
			t.Fatalf("%s", diff)
		}
	})
}

func TestAMentionOnAForksPullRequest(t *testing.T) {
	log := job().Header("anthropics/claude-code-action@v1").Print("Mode: tag\nContext prompt: NO PROMPT\nTrigger result: true")
	log.Print("PR #7 is from a fork, fetching via refs/pull/7/head...\n===== FINAL PROMPT =====\nHello\n=======================")
	log.Print("Running Claude with prompt from file: prompt.txt").Wait(time.Minute).Print(step{Cost: 1}.Result())
	if runs := read(t, log.String()); len(runs) != 1 || !runs[0].Fork {
		t.Errorf("got %+v", runs)
	}
}

func TestSilence(t *testing.T) {
	for _, c := range []struct {
		step step
		want runs.Silence
	}{
		{step{Prompt: "/code-review:code-review acme/shop/pull/1"}, runs.NoCommentFlag},
		{step{Prompt: "/code-review:code-review acme/shop/pull/1 --comment"}, ""},
		{step{Prompt: "Review this"}, runs.NoPostingTool},
		{step{Prompt: "Review this", Args: `--allowedTools "Read,Bash(gh pr diff:*)"`}, runs.NoPostingTool},
		{step{Prompt: "Review this", Args: `--allowedTools "Read,Bash(gh pr comment:*)"`}, ""},
		{step{Prompt: "Review this", Args: `--allowedTools "Bash(gh:*)"`}, ""},
		{step{Prompt: "Review this", Args: `--allowedTools Read,Bash`}, ""},
		{step{Prompt: "Review this", Args: `--allowedTools mcp__github_inline_comment__create_inline_comment`}, ""},
		{step{Prompt: "Review this", Args: `--json-schema '{}'`}, ""},
		{step{Prompt: "/our-own-command"}, ""},
		{step{Comment: "@claude review"}, ""},
	} {
		if got := read(t, job(c.step).String())[0].Log.Silent; got != c.want {
			t.Errorf("%+v: got %q, want %q", c.step, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for form := range logtest.Earliest + 1 {
		f.Add(job(step{Form: form, Turns: 3, Cost: 1, Denials: 1, Args: "--max-turns 5"}).Record(forgeries()[1]).Masked())
	}
	f.Add(strings.Join(forgeries(), "\n"))
	f.Fuzz(func(t *testing.T, log string) {
		reading, _ := joblog.ReadJob(strings.NewReader(log), runs.Run{})
		runs := reading.Runs
		for _, run := range runs {
			if _, err := run.Line(); err != nil {
				t.Errorf("%v: %+v", err, run)
			}
		}
	})
}

func TestALineWithBracesGivesItsRunEvenIfMasked(t *testing.T) {
	const line = `scopefit-run: {"v":1,"id":"a","mode":"review","outcome":"success","turns":7,"cost_usd":1.25}`
	log := job(step{Turns: 20, Cost: 1.25}).Record(line)
	if got := brief(read(t, log.String())) + "; " + brief(read(t, log.Masked())); got != "success 7/0 $1.25; success 20/0 $1.25" {
		t.Error(got)
	}
}

func TestNamesWithBracketsSurviveTheLogLine(t *testing.T) {
	const name = "<a> {b} [1m]"
	run := runs.Run{Mode: agent.Ask, Outcome: agent.Success, CostUSD: new(1.0), Tokens: map[string]runs.Tokens{name: {Input: 3}}}
	if got := read(t, job(step{Cost: 1}).Record(recordLine(run)).Masked()); got[0].Tokens[name].Input != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestTheOutputOfGhAsPeopleSaveIt(t *testing.T) {
	var log strings.Builder
	for line := range strings.Lines(job(step{Turns: 3, Cost: 1}).String()) {
		log.WriteString("claude\tUNKNOWN STEP\t" + line)
	}
	for _, above := range []string{"", "\n", "$ gh run view 1 --log\n", "```\n"} {
		reading, err := joblog.ReadJob(strings.NewReader(above+log.String()), runs.Run{})
		runs := reading.Runs
		if err != nil || len(runs) != 1 || runs[0].Cost() != 1 {
			t.Errorf("below %q: %v, %s", above, err, brief(runs))
		}
	}
}
