package transcript_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/transcript"
)

type object = map[string]any

// A call is a tool call and what came of it.
type call struct {
	tool     string
	input    object
	output   string
	failed   bool
	parallel bool // in the same reply as the call before
	subagent bool
}

func sh(command, output string) call {
	return call{tool: "Bash", input: object{"command": command}, output: output}
}

func fails(command, output string) call {
	return call{tool: "Bash", input: object{"command": command}, output: "Exit code 1\n" + output, failed: true}
}

func read(path, content string) call {
	return call{tool: "Read", input: object{"file_path": "/repo/" + path}, output: content}
}

func edit(path, old, added string) call {
	return call{tool: "Edit", input: object{"file_path": "/repo/" + path, "old_string": old, "new_string": added}, output: "The file has been updated successfully."}
}

func write(path, content string) call {
	return call{tool: "Write", input: object{"file_path": "/repo/" + path, "content": content}, output: "File created successfully"}
}

func (c call) denied() call {
	c.output, c.failed = "Claude requested permissions to use "+c.tool+", but you haven't granted it yet.", true
	return c
}

func (c call) refused(why string) call {
	c.output, c.failed = "<tool_use_error>"+why+"</tool_use_error>", true
	return c
}

func (c call) inParallel() call { c.parallel = true; return c }
func (c call) bySubagent() call { c.subagent = true; return c }

func times(n int, calls ...call) []call { return each(n, func(int) []call { return calls }) }

func each(n int, calls func(i int) []call) (all []call) {
	for i := range n {
		all = append(all, calls(i)...)
	}
	return all
}

// Ways for a run to end. Each reply costs a cent.
func answer(message string) object { return object{"subtype": "success", "result": message} }
func capped() object               { return object{"subtype": "error_max_turns", "is_error": true} }
func apiError(status int, message string) object {
	return object{"subtype": "success", "is_error": true, "api_error_status": status, "result": message}
}

// stream writes a run as Claude Code does. A nil end cuts it off.
func stream(calls []call, end object) []byte {
	var out bytes.Buffer
	emit := func(kind string, fields object) {
		fields["type"], fields["session_id"] = kind, "session"
		_ = json.NewEncoder(&out).Encode(fields)
	}
	replies := 0
	reply := func(content object, parent any) {
		emit("assistant", object{"parent_tool_use_id": parent, "message": object{
			"id": fmt.Sprint("msg", replies), "model": "claude-sonnet-5-6", "content": []object{content}, "usage": object{"input_tokens": 5000},
		}})
	}
	emit("system", object{"subtype": "init", "cwd": "/repo"})
	for i, c := range calls {
		var parent any
		if c.subagent {
			parent = "task"
		}
		if !c.parallel {
			replies++
		}
		id := fmt.Sprint("tool", i)
		reply(object{"type": "tool_use", "id": id, "name": c.tool, "input": c.input}, parent)
		emit("user", object{"parent_tool_use_id": parent, "message": object{"content": []object{
			{"type": "tool_result", "tool_use_id": id, "content": c.output, "is_error": c.failed},
		}}})
	}
	if end != nil {
		if end["is_error"] == nil {
			replies++
			reply(object{"type": "text", "text": end["result"]}, nil)
		}
		result := object{"total_cost_usd": float64(replies) / 100}
		maps.Copy(result, end)
		emit("result", result)
	}
	return out.Bytes()
}

func digest(tb testing.TB, r io.Reader, cfg config.Config) transcript.Digest {
	tb.Helper()
	d, err := transcript.Read(r, cfg)
	if err != nil {
		tb.Fatal(err)
	}
	return d
}

func judge(tb testing.TB, file []byte, run transcript.Attempt) transcript.Verdict {
	tb.Helper()
	if run.Ceiling == 0 {
		run.Ceiling = 200
	}
	v := transcript.Judge(digest(tb, bytes.NewReader(file), config.Default()), run, config.Default())
	if _, err := v.Run.Line(); err != nil {
		tb.Fatal(err)
	}
	return v
}

func kinds(v transcript.Verdict) string {
	var found []runs.Kind
	for _, f := range v.Findings {
		if f.Kind != runs.Denied {
			found = append(found, f.Kind)
		}
	}
	return string(bytes.Trim(fmt.Append(nil, found), "[]"))
}
