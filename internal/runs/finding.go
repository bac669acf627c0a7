package runs

import (
	"fmt"

	"github.com/scopefit/scopefit/internal/text"
)

// A Finding is something amiss in a run. Its evidence is a step number, a
// tool's name and a path.
type Finding struct {
	Kind  Kind   `json:"kind"`
	Step  int    `json:"step,omitempty"` // the tool call's place in its attempt, from 1
	Tool  string `json:"tool,omitempty"`
	Path  string `json:"path,omitempty"`
	Count int    `json:"count,omitempty"`
}

// A Kind says what was found.
type Kind string

// Loops.
const (
	Repeat       Kind = "repeat"
	Cycle        Kind = "cycle"
	Undo         Kind = "undo"
	TooManySteps Kind = "too_many_steps"
)

// Claims in the agent's last message that do not hold.
const (
	TestsFailed   Kind = "tests_failed"
	TestsNotRun   Kind = "tests_not_run"
	NotChanged    Kind = "not_changed"
	UnknownPath   Kind = "unknown_path"
	UnknownSymbol Kind = "unknown_symbol"
	Contradiction Kind = "contradiction"
	NotPushed     Kind = "not_pushed"
	NotOpened     Kind = "not_opened"
)

// Ways in which a run that reports success is not done.
const (
	EndedOnCall   Kind = "ended_on_call"
	CutOff        Kind = "cut_off"
	Refused       Kind = "refused"
	Aborted       Kind = "aborted"
	AgentsRunning Kind = "agents_running"
	TasksOpen     Kind = "tasks_open"
	GaveUp        Kind = "gave_up"
	UnknownSkill  Kind = "unknown_skill"
	PostsDenied   Kind = "posts_denied" // it tried to post, and every such call was denied
)

// ServerFailed is the kind for a tool server that did not start.
const ServerFailed Kind = "server_failed"

// Denied is the kind for tool calls that were not allowed.
const Denied Kind = "denied"

// IsLoop reports whether the kind is a loop.
func (k Kind) IsLoop() bool { return k == Repeat || k == Cycle || k == Undo || k == TooManySteps }

// IsClaim reports whether the kind is about the agent's last message.
func (k Kind) IsClaim() bool {
	switch k {
	case TestsFailed, TestsNotRun, NotChanged, UnknownPath, UnknownSymbol, Contradiction, NotPushed, NotOpened:
		return true
	}
	return false
}

// IsShortfall reports whether the kind says why a run that reports success is not done.
func (k Kind) IsShortfall() bool {
	switch k {
	case EndedOnCall, CutOff, Refused, Aborted, AgentsRunning, TasksOpen, GaveUp, UnknownSkill, PostsDenied:
		return true
	}
	return false
}

// String is the finding as a clause of plain text. Names and paths in it come
// from the run, so escape it for wherever it is shown.
func (f Finding) String() string {
	action := f.Tool
	if f.Path != "" {
		action += " of " + f.Path
	}
	switch f.Kind {
	case Repeat:
		return fmt.Sprintf("the same %s call gave the same result %d times, from step %d", f.Tool, f.Count, f.Step) + in(f.Path)
	case Cycle:
		return fmt.Sprintf("a cycle of calls, starting with %s at step %d, came round %d times with the same results",
			action, f.Step, f.Count)
	case Undo:
		return fmt.Sprintf("an edit of %s at step %d was reversed %s", f.Path, f.Step, times(f.Count))
	case TooManySteps:
		return fmt.Sprintf("the run made %s, which is over the limit", text.Count(f.Count, "tool call"))
	case TestsFailed:
		return fmt.Sprintf("the agent says that tests pass, but they failed at step %d", f.Step)
	case TestsNotRun:
		return "the agent says that tests pass, but it ran none"
	case NotChanged:
		return fmt.Sprintf("the agent says that it changed %s, but no step did", f.Path)
	case UnknownPath:
		return fmt.Sprintf("the agent names %s, which was not found", f.Path)
	case UnknownSymbol:
		return "the agent names a symbol that was not found"
	case Contradiction:
		return "a statement of the agent's contradicts " + f.Path
	case NotPushed:
		return fmt.Sprintf("the agent says that it pushed, but that failed at step %d", f.Step)
	case NotOpened:
		return fmt.Sprintf("the agent says that it opened a pull request, but that failed at step %d", f.Step)
	case EndedOnCall:
		return "the run ended on a tool call, with no answer"
	case CutOff:
		return "its last reply was cut off by the limit on output"
	case Refused:
		return "the model refused the request"
	case Aborted:
		return "the run was broken off before it had finished"
	case AgentsRunning:
		return "the work is not finished: it left " + text.Count(f.Count, "agent") + " working in the background"
	case TasksOpen:
		return "the work is not finished: it left " + text.Count(f.Count, "task") + " open on its own list"
	case GaveUp:
		return "the work is not finished: its last message only says what it would do next"
	case UnknownSkill:
		return "the prompt names a skill or command that is not installed; check its name and its plugin"
	case PostsDenied:
		return "every call to post was denied"
	case ServerFailed:
		return fmt.Sprintf("the tool server %s failed to start, so its tools were missing", f.Tool)
	case Denied:
		return fmt.Sprintf("%s was denied %s", f.Tool, times(f.Count))
	}
	return string(f.Kind)
}

func times(count int) string {
	if count == 1 {
		return "once"
	}
	return text.Count(count, "time")
}

func in(path string) string {
	if path == "" {
		return ""
	}
	return " (" + path + ")"
}
