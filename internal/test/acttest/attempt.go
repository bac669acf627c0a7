package acttest

import (
	"encoding/json"
	"fmt"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// An Ending is how an attempt of the agent ends.
type Ending string

// The endings.
const (
	Succeeds   Ending = ""
	HitsCap    Ending = "cap"        // having made progress in every turn
	Overloaded Ending = "overloaded" // HTTP 529
	IsDenied   Ending = "denied"     // a "success" in which `npm install` was not allowed
	Hangs      Ending = "hang"       // until the step's time-out, which leaves no execution file
)

// Session is the id of every attempt's session.
const Session = "0b5f3c1e-7a52-4c0b-9d55-3f1a2b4c5d6e"

// An Attempt scripts one step of the agent.
type Attempt struct {
	Commit githubtest.Files // written, and committed after `git add --all`; in tag mode, pushed too
	Leave  githubtest.Files // written and left uncommitted
	Say    string           // its last message
	Turns  int              // each costs a cent; by default 3, or with HitsCap the cap
	End    Ending
	Silent bool // in tag mode, it never uses the comment tool

	// Meanwhile, if set, is called once the agent has started. What it commits to the fake reaches the remote.
	Meanwhile func()

	// Play, if set, does the work in place of all the above, and returns the execution file's path.
	Play func(Call) string

	commented bool
}

func (a Attempt) fails() bool { return a.End != Succeeds && a.End != IsDenied }

// ExecutionFile is claude-code-action's record of the attempt.
func (a Attempt) ExecutionFile() string {
	type object = map[string]any
	const model = "claude-opus-5-6"
	entries := []object{{"type": "system", "subtype": "init", "session_id": Session, "model": model}}
	for turn := range a.Turns {
		id := fmt.Sprint(a.End, turn)
		content, results := []object{{"type": "text", "text": a.Say}}, []object{}
		call := func(tool string, input object) {
			use := fmt.Sprint(id, "-", len(results))
			content = append(content, object{"type": "tool_use", "id": use, "name": tool, "input": input})
			results = append(results, object{"type": "tool_result", "tool_use_id": use, "content": "done " + use})
		}
		if a.End == HitsCap || turn < a.Turns-1 {
			call("Edit", object{"file_path": id + ".txt", "old_string": "", "new_string": id})
		}
		if turn == 0 {
			for _, files := range []githubtest.Files{a.Commit, a.Leave} {
				for path, text := range files {
					call("Write", object{"file_path": path, "content": text})
				}
			}
			if a.commented {
				call("mcp__github_comment__update_claude_comment", object{"body": a.Say})
			}
		}
		entries = append(entries, object{"type": "assistant", "session_id": Session, "message": object{"id": id, "model": model, "content": content}})
		if len(results) > 0 {
			entries = append(entries, object{"type": "user", "message": object{"content": results}})
		}
	}
	result := object{"type": "result", "subtype": "success", "result": a.Say, "session_id": Session, "total_cost_usd": float64(a.Turns) / 100}
	switch a.End {
	case HitsCap:
		result["subtype"], result["is_error"], result["result"] = "error_max_turns", true, nil
	case Overloaded:
		result["is_error"], result["terminal_reason"], result["api_error_status"], result["result"] = true, "api_error", 529, "API Error: 529 Overloaded"
	case IsDenied:
		result["permission_denials"] = []object{{"tool_name": "Bash", "tool_use_id": "x", "tool_input": object{"command": "npm install"}}}
	}
	file, _ := json.MarshalIndent(append(entries, result), "", "  ") // nothing in it can fail
	return string(file)
}
