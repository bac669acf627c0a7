package transcript_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/transcript"
)

func work(steps int) []call { return each(steps, func(i int) []call { return []call{step(i)} }) }

func TestWhatNext(t *testing.T) {
	type run = transcript.Attempt
	loop := times(4, fails("make", "no"))
	denials := []call{step(0), sh("git commit -m x && npm test", "").denied(), write("b", "").denied()}
	crash := func(message string) object {
		return object{"subtype": "error_during_execution", "is_error": true, "errors": []string{message}}
	}
	for name, tc := range map[string]struct {
		calls  []call
		end    object
		run    run
		want   string // outcome, next and extra turns
		reason string
	}{
		"success, come what may":  {slices.Concat(denials, loop), answer("Done."), run{}, "success done 0", "finished"},
		"progress":                {work(20), capped(), run{}, "max_turns extend 10", "10 more"},
		"an odd cap":              {work(15), capped(), run{}, "max_turns extend 8", ""},
		"an older Claude Code":    {work(4), object{"subtype": "error_max_turns", "is_error": false}, run{}, "max_turns extend 2", ""},
		"near the ceiling":        {work(40), capped(), run{Ceiling: 50}, "max_turns extend 10", ""},
		"at the ceiling":          {work(50), capped(), run{Ceiling: 50}, "max_turns stop 0", "ceiling is 50"},
		"a person's cap":          {work(20), capped(), run{CapGiven: true}, "max_turns stop 0", "a person set"},
		"a second attempt":        {work(20), capped(), run{Run: runs.Run{Attempt: 2}}, "max_turns stop 0", "only once"},
		"little budget left":      {work(20), capped(), run{BudgetUSD: 0.23}, "max_turns extend 3", ""},
		"no budget left":          {work(20), capped(), run{BudgetUSD: 0.2}, "max_turns stop 0", "budget"},
		"a loop":                  {append(work(20), loop...), capped(), run{}, "max_turns stop 0", "loop: the same Bash call"},
		"a loop long left behind": {append(loop, work(20)...), capped(), run{}, "max_turns extend 12", ""},
		"denials":                 {denials, capped(), run{}, "max_turns stop 0", "allow Bash(git commit:*), Bash(npm test:*) and Write"},
		"a stray denial":          {append(work(19), denials[1]), capped(), run{}, "max_turns extend 10", ""},
		"429":                     {work(5), apiError(429, "slow down"), run{Run: runs.Run{MaxTurns: 40}}, "api_error retry 35", "after 30s"},
		"503":                     {nil, apiError(503, ""), run{}, "api_error retry 0", "503"},
		"the network":             {nil, apiError(0, "API Error: Connection error."), run{}, "api_error retry 0", ""},
		"529, again":              {nil, apiError(529, ""), run{Run: runs.Run{Attempt: 2}}, "api_error stop 0", "last attempt"},
		"400 about a time-out":    {nil, apiError(400, "request timeout is invalid"), run{}, "api_error stop 0", "400"},
		"403":                     {nil, apiError(403, ""), run{}, "api_error stop 0", "API key"},
		"no credit":               {nil, apiError(0, "Credit balance is too low"), run{}, "api_error stop 0", ""},
		"a crash":                 {work(2), crash("No conversation found"), run{}, "error stop 0", ""},
		"a reset connection":      {work(2), crash("read ECONNRESET"), run{}, "error retry 0", ""},
		"stopped by a hook":       {work(2), object{"subtype": "success", "is_error": false, "terminal_reason": "hook_stopped"}, run{}, "error stop 0", "hook"},
		"cut off":                 {work(2), nil, run{}, "incomplete stop 0", "no result"},
	} {
		t.Run(name, func(t *testing.T) {
			v := judge(t, stream(tc.calls, tc.end), tc.run)
			if got := fmt.Sprint(v.Run.Outcome, " ", v.Run.Next, " ", v.ExtraTurns); got != tc.want || !strings.Contains(v.Run.Reason, tc.reason) {
				t.Errorf("got %s (%s), want %s (%s)", got, v.Run.Reason, tc.want, tc.reason)
			}
		})
	}
}

func TestBackoffDoubles(t *testing.T) {
	cfg := config.Default()
	cfg.Record.MaxAttempts = 4
	d := digest(t, bytes.NewReader(stream(nil, apiError(529, ""))), cfg)
	var run transcript.Attempt
	var waits []string
	for range 4 {
		v := transcript.Judge(d, run, cfg)
		run.Previous, waits = &v.Run, append(waits, fmt.Sprint(v.Run.Next, " ", v.RetryAfter))
	}
	if got, want := strings.Join(waits, ", "), "retry 30s, retry 1m0s, retry 2m0s, stop 0s"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFailedCallsAreClassed(t *testing.T) {
	calls := []call{fails("npm ci", "ETIMEDOUT"), fails("curl x", "HTTP 503"), fails("foo", "command not found"), fails("make", "?"), sh("rm x", "").denied()}
	if got := judge(t, stream(calls, capped()), transcript.Attempt{}).Failures; got != (transcript.Failures{Passing: 2, Lasting: 2}) {
		t.Errorf("got %+v", got)
	}
}

func dollars(v transcript.Verdict) string {
	if v.Run.CostUSD == nil {
		return "unknown"
	}
	return fmt.Sprint(*v.Run.CostUSD)
}

func TestCost(t *testing.T) {
	crashed := stream(work(3), object{"subtype": "error_during_execution", "is_error": true, "total_cost_usd": 0})
	as := func(model string) []byte {
		return bytes.ReplaceAll(crashed, []byte("claude-sonnet-5-6"), []byte(model))
	}
	for name, tc := range map[string]struct {
		file []byte
		want string
	}{
		"reported":           {stream(work(3), object{"subtype": "success", "total_cost_usd": 1.25}), "1.25"},
		"nothing was used":   {stream(nil, apiError(401, "")), "0"},
		"0 after a crash":    {crashed, "0.03"},
		"cut off":            {stream([]call{step(0), step(1).inParallel(), step(2).bySubagent()}, nil), "0.02"},
		"a larger window":    {as("claude-opus-5[1m]"), "0.075"},
		"a cloud's name":     {as("us.anthropic.claude-haiku-4-5-20251001-v1:0"), "0.015"},
		"a model yet to be":  {as("claude-opus-5-9"), "unknown"},
		"an empty file":      {nil, "unknown"},
		"an array of naught": {[]byte("[]"), "unknown"},
	} {
		if got := dollars(judge(t, tc.file, transcript.Attempt{})); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

// A first attempt of 4 replies is resumed for 6. Each reply is 5,000 tokens and a cent.
func TestResumedRunIsCountedOnce(t *testing.T) {
	usage := func(replies int) object {
		return object{"claude-sonnet-5-6": object{"inputTokens": 5000 * replies, "costUSD": float64(replies) / 100}}
	}
	result := func(total int, since object) object {
		return object{
			"subtype": "success", "result": "Done.", "total_cost_usd": float64(total) / 100,
			"modelUsage": usage(total), "usage": object{"input_tokens": 5000 * 6}, "model_usage_since_last_result": since,
		}
	}
	first := judge(t, stream(work(4), capped()), transcript.Attempt{Run: runs.Run{MaxTurns: 4, Mode: "plan", Issue: 7}}).Run
	for name, end := range map[string]object{
		"restarts":                  result(6, nil),
		"restarts, and says so":     result(6, usage(6)),
		"accumulates":               result(10, nil),
		"accumulates, and says so":  result(10, usage(6)),
		"restarts, with no details": answer("Done."),
	} {
		e := judge(t, stream(work(5), end), transcript.Attempt{Run: runs.Run{MaxTurns: 8}, Previous: &first}).Run
		got := fmt.Sprintln(*e.CostUSD, runs.SumTokens(e.Tokens).Total(), e.Turns, e.MaxTurns, e.Attempt, e.Extended, e.ID == first.ID, e.Mode, e.Issue)
		if want := "0.1 50000 10 12 2 true true plan 7\n"; got != want {
			t.Errorf("%s: got %swant %s", name, got, want)
		}
	}
	// Subagents make a restarted cost exceed the main loop's, as an accumulated one does.
	delegating := append(work(5), times(5, read("a", "").bySubagent())...)
	if got := dollars(judge(t, stream(delegating, result(11, nil)), transcript.Attempt{Previous: &first})); got != "0.15" {
		t.Errorf("with subagents: got %s, want 0.15", got)
	}
	if got := dollars(judge(t, stream(work(5), result(10, usage(6))), transcript.Attempt{})); got != "0.06" {
		t.Errorf("a new run in an old session: got %s, want 0.06", got)
	}
}
