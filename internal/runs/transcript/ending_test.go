package transcript_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/transcript"
)

func with(end, fields object) object {
	maps.Copy(end, fields)
	return end
}

func todos(statuses ...string) call {
	var list []object
	for _, status := range statuses {
		list = append(list, object{"content": "a task", "status": status})
	}
	return call{tool: "TodoWrite", input: object{"todos": list}}
}

func TestARunThatReportsSuccessMayBeUnfinished(t *testing.T) {
	const (
		agentRuns = `{"type":"system","subtype":"background_tasks_changed","tasks":[{"task_type":"local_agent"}]}`
		shellRuns = `{"type":"system","subtype":"background_tasks_changed","tasks":[{"task_type":"local_bash"}]}`
	)
	create := call{tool: "TaskCreate", input: object{"subject": "a task"}}
	complete := func(id string) call {
		return call{tool: "TaskUpdate", input: object{"taskId": id, "status": "completed"}}
	}
	stats := object{"subagent_stats": object{"spawned": 2, "started_in_background": 2, "completed": 1}}
	for i, c := range []struct {
		before string
		calls  []call
		end    object
		want   string
	}{
		{end: with(answer(""), object{"stop_reason": "tool_use"}), want: "incomplete stop ended_on_call"},
		{calls: []call{{tool: "StructuredOutput"}}, end: with(answer(""), object{"stop_reason": "tool_use"}), want: "success done "},
		{end: with(answer("The first of"), object{"stop_reason": "max_tokens"}), want: "incomplete stop cut_off"},
		{end: with(answer(""), object{"stop_reason": "refusal"}), want: "error stop refused"},
		{end: with(answer(""), object{"terminal_reason": "aborted_tools"}), want: "incomplete stop aborted"},
		{before: agentRuns, end: answer("It is running."), want: "incomplete stop agents_running"},
		{end: with(answer("It is running."), stats), want: "incomplete stop agents_running"},
		{before: agentRuns + "\n" + shellRuns, end: with(answer("Done."), stats), want: "success done "},
		{calls: []call{todos("completed", "in_progress", "pending")}, end: answer("That is the first part."), want: "incomplete stop tasks_open"},
		{calls: []call{todos("pending", "pending"), todos("completed", "in_progress")}, end: answer("Done."), want: "success done "},
		{calls: []call{todos("pending").bySubagent()}, end: answer("Done."), want: "success done "},
		{calls: []call{create, create, complete("1")}, end: answer("Done."), want: "incomplete stop tasks_open"},
		{calls: []call{create, create, complete("1"), complete("2")}, end: answer("Done."), want: "success done "},
		{end: answer("I see the fault. Let me look at `a.go` first."), want: "incomplete stop gave_up"},
		{end: answer("The schema is in place.\n\nNow I’ll write the handler:"), want: "incomplete stop gave_up"},
		{end: answer("Fixed. Let me know what you think."), want: "success done "},
		{end: answer("Let me sum up: the limit is 4."), want: "success done "},
		{end: answer("Which database do you use? I'll start once you say."), want: "success done "},
		{before: `{"type":"system","subtype":"init","mcp_servers":[{"name":"a","status":"needs-auth"},{"name":"b","status":"failed"}]}`, end: answer("Done."), want: "success done server_failed"},
	} {
		start, rest, _ := strings.Cut(string(stream(c.calls, c.end)), "\n")
		v := judge(t, []byte(start+"\n"+c.before+"\n"+rest), transcript.Attempt{})
		if got := fmt.Sprint(v.Run.Outcome, " ", v.Run.Next, " ", kinds(v)); got != c.want || !v.Consistent() {
			t.Errorf("%d, %v: got %q, want %q", i, c.end, got, c.want)
		}
	}
	v := judge(t, []byte(`{"type":"result","subtype":"success","session_id":"s","result":"Unknown skill: code-review"}`), transcript.Attempt{})
	if v.Run.Outcome != "error" || !strings.Contains(v.Run.Reason, "not installed") {
		t.Errorf("at an unknown skill: %+v", v.Run)
	}
}

func TestLimitsThatNoRetryCures(t *testing.T) {
	const rejected = `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1772384400}}` + "\n"
	for _, c := range []struct {
		before string
		end    object
		want   string
	}{
		{"", apiError(429, "You've hit your weekly limit · resets Mar 3, 4:30pm (Asia/Tokyo)"), "usage limit, which resets Mar 3, 4:30pm (Asia/Tokyo)"},
		{"", apiError(429, "Limit reached · resets Mon 14:00"), "usage limit, which resets Mon 14:00"},
		{"", apiError(0, "Claude AI usage limit reached|1772384400"), "resets on 1 March at 17:00 UTC"},
		{"", apiError(429, "5-hour limit reached"), "usage limit; try again"},
		{rejected, apiError(429, "API Error: rate limit"), "resets on 1 March at 17:00 UTC"},
		{"", apiError(400, "Prompt is too long"), "split"},
		{"", with(apiError(0, "No."), object{"terminal_reason": "blocking_limit"}), "context was full"},
	} {
		v := judge(t, append([]byte(c.before), stream(nil, c.end)...), transcript.Attempt{})
		if v.Run.Next != runs.Stop || !strings.Contains(v.Run.Reason, c.want) {
			t.Errorf("%v: %s, because %s", c.end, v.Run.Next, v.Run.Reason)
		}
	}
	if v := judge(t, stream(nil, apiError(429, "This request would exceed your organization's rate limit")), transcript.Attempt{}); v.Run.Next != runs.Retry {
		t.Errorf("the API's own rate limit passes within a minute, but: %s", v.Run.Reason)
	}
}

func TestAdviceNeverAllowsTheWholeShell(t *testing.T) {
	for command, want := range map[string][]string{
		"CI=1 npm run build && git add -A":                     {"Bash(npm run build:*)", "Bash(git add:*)"},
		"gh pr comment 7 --body \"$(cat <<E\nit's (a)\nE\n)\"": {"Bash(gh pr comment:*)"},
		"uv run pytest -q | tail":                              {"Bash(uv run pytest:*)"},
		"./gradlew test":                                       {"Bash(./gradlew:*)"},
		"python3 tools/gen.py x":                               {"Bash(python3 tools/gen.py:*)"},
		"python3 -c 'print(1)'":                                nil,
		"sudo apt-get install x":                               nil,
		"grep -r x /elsewhere":                                 nil,
		"python3.12 -m pytest":                                 {"Bash(python3.12 -m pytest:*)"},
		"nohup make":                                           {"Bash(nohup make:*)"},
		"docker run alpine sh":                                 nil,
		"$TOOL run":                                            nil,
		"if then (":                                            nil,
	} {
		v := judge(t, stream([]call{sh(command, "").denied()}, capped()), transcript.Attempt{})
		if !slices.Equal(v.AllowTools, want) || strings.Contains(v.Run.Reason, "no narrow rule") != (want == nil) {
			t.Errorf("%s: %q, because %s", command, v.AllowTools, v.Run.Reason)
		}
	}
}

func TestCacheWritesThatAreKeptForAnHour(t *testing.T) {
	const reply = `{"type":"assistant","session_id":"s","message":{"id":"m","model":"claude-sonnet-4-5-20250929",` +
		`"usage":{"cache_creation_input_tokens":3000000,"cache_creation":{"ephemeral_1h_input_tokens":1000000}}}}` + "\n"
	if cost := judge(t, []byte(reply+reply), transcript.Attempt{}).Run.CostUSD; cost == nil || *cost != 6+2*3.75 {
		t.Errorf("the cost is %v", cost)
	}
}
