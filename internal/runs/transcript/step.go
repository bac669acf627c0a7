package transcript

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// A Call is a tool call with its result.
type Call struct {
	Round  int // the round trip that made it, from 1
	Tool   string
	Input  json.RawMessage
	Output string
	Failed bool   // the tool said so; a hook is not told, and leaves it false
	Denied bool   // likewise; only newer versions say so
	Root   string // the project's folder, to which paths are made relative
}

// A Step is what the loop detector remembers of a call. It holds no text but
// the tool's name and the path, so it can be saved between calls of the hook.
type Step struct {
	Number int    `json:"n"`
	Round  int    `json:"round"`
	Tool   string `json:"tool"`
	Path   string `json:"path,omitempty"`
	Action uint64 `json:"action"`
	Result uint64 `json:"result"`
	From   uint64 `json:"from,omitempty"` // the text that an edit replaced, if known
	To     uint64 `json:"to,omitempty"`   // the text that an edit left

	Failed  bool `json:"failed,omitempty"`
	Passing bool `json:"passing,omitempty"` // a retry may cure the failure
	Looks   bool `json:"looks,omitempty"`   // it only reads
	Changes bool `json:"changes,omitempty"` // it may have changed a file
	Tests   bool `json:"tests,omitempty"`
	Waits   bool `json:"waits,omitempty"`
}

// An action is a call, understood.
type action struct {
	Step
	input    toolInput
	commands []command
	test     command // the one of them that runs tests
	effect   effect
	denied   bool
	// testsFailed is not Failed: in `npm test && git push`, the push may fail.
	testsFailed bool
	// failureSummary says that the output reads like that of failing tests, whatever ran.
	failureSummary bool
}

// Step reduces a call to what the loop detector needs.
func (r Rules) Step(call Call) Step { return r.understand(call).Step }

func (r Rules) understand(call Call) action {
	var a action
	_ = json.Unmarshal(call.Input, &a.input) // other tools use these names for other types
	a.Step = Step{
		Round:  call.Round,
		Tool:   text.Truncate(call.Tool, maxName),
		Path:   relative(call.Root, cmp.Or(a.input.FilePath, a.input.NotebookPath)),
		Action: actionPrint(call.Tool, call.Input),
		Waits:  r.polling.Match(call.Tool),
	}
	a.effect, a.commands = toolEffect(call.Tool), splitShell(a.input.Command)
	for _, c := range a.commands {
		isTest := slices.ContainsFunc(c.candidates(), r.tests.Match)
		waits := r.polling.Match(c.String())
		a.Tests, a.Waits = a.Tests || isTest, a.Waits || waits
		if isTest {
			a.test = c
		}
		if isTest && !c.has("-u -update --update --updateSnapshot") || waits {
			a.effect = max(a.effect, executes)
		} else {
			a.effect = max(a.effect, c.effect())
		}
		for _, file := range c.outputs {
			a.effect = max(a.effect, writesNamed)
			if strings.Contains(file, "$") {
				a.effect = writesAny
			}
		}
	}
	r.judgeResult(&a, call)
	if isEdit(call.Tool) && !a.Failed {
		before, after := a.input.texts()
		a.To = fingerprint([]byte("=" + after))
		if call.Tool != "Write" {
			a.From = fingerprint([]byte("=" + before))
		}
	}
	return a
}

func (r Rules) judgeResult(a *action, call Call) {
	output := call.Output
	if oneOf(call.Tool, "Read Grep Glob") && !call.Failed {
		// Every number in a file is content. A log is read again to follow a task in the background.
		a.Result, a.Looks = fingerprint([]byte(output)), true
		a.Waits = call.Tool == "Read" && oneOf(path.Ext(a.Path), ".output .out .log")
		return
	}
	a.Result = resultPrint(output)
	firstLine, _, _ := strings.Cut(output[:min(len(output), 400)], "\n")
	a.denied = call.Denied || text.HasAnyPrefix(firstLine, denialStarts...)
	// Claude Code takes away a tool that is disallowed, so a call to it is not among its denials.
	a.denied = a.denied || isEdit(call.Tool) && strings.HasPrefix(firstLine, "<tool_use_error>Error: No such tool available")
	a.Failed = call.Failed || a.denied || text.HasAnyPrefix(firstLine, "Exit code ", "<tool_use_error>")
	if a.Tests {
		laterFailure := len(a.commands) > 1 && a.Failed && passSummary().MatchString(excerpt(output))
		a.testsFailed = a.Failed && !laterFailure || r.testFailures.Match(noneFailed().ReplaceAllString(excerpt(output), ""))
		a.Failed = a.Failed || a.testsFailed
	}
	a.failureSummary = len(a.commands) > 0 && a.Failed && r.testFailures.Match(excerpt(output))
	a.Passing = a.Failed && !a.denied && r.retryable(output)
	a.Looks = a.effect == looks && !a.only("cd")
	a.Changes = a.effect >= writesNamed && !a.denied && (!a.Failed || len(a.commands) > 0)
	a.Waits = r.waits(a, output)
}

// noneFailed is a line of a summary that counts no failures, such as "# FAIL:  0".
var noneFailed = text.Pattern(`(?im)^\W*(?:fail\w*|errors?)[ \t:=]+0[ \t\r]*$`)

// waits reports whether an action waits for something, going by what it ran
// and by what it was told.
func (r Rules) waits(a *action, output string) bool {
	const shortResult = 400
	switch {
	case a.denied, a.Tests && !r.polling.Match(a.test.String()):
		return false
	case !a.Waits && (len(output) > shortResult || isEdit(a.Tool) || a.only("git") || !r.pending.Match(output)):
		return false
	case !a.Failed, len(a.commands) > 1 && a.commands[0].program() == "sleep" && strings.Contains(output, "No such file"):
		return true
	}
	return !r.permanent.Match(excerpt(output)) // waiting cures neither a wrong token nor a missing program
}

// only reports whether the action is one shell command, of the given program.
func (a action) only(program string) bool {
	return len(a.commands) == 1 && a.commands[0].program() == program
}

// denialStarts is how Claude Code begins the result of a call it did not allow.
var denialStarts = []string{
	"Claude requested permissions to ", "Permission to use ", "PreToolUse:",
	"This command requires approval", "This Bash command contains multiple operations",
}

func isEdit(tool string) bool { return oneOf(tool, "Edit MultiEdit Write NotebookEdit") }

// RuleWrites reports whether one of a verdict's AllowTools is for changing files or committing.
func RuleWrites(rule string) bool {
	command := strings.TrimSuffix(strings.TrimPrefix(rule, "Bash("), ":*)")
	sub, isGit := strings.CutPrefix(command, "git ")
	return toolEffect(rule) == writesNamed || oneOf(command, "rm mv cp touch tee mkdir sed patch") ||
		isGit && oneOf(sub, "add commit push mv rm apply merge rebase revert")
}

func toolEffect(tool string) effect {
	switch {
	case oneOf(tool, "Read Grep Glob LS Bash"):
		return looks // for Bash, its commands decide
	case isEdit(tool), strings.HasPrefix(tool, "mcp__") && fileTool().MatchString(tool):
		return writesNamed
	}
	return executes
}

var fileTool = text.Pattern(`(write|edit|update|create|delete|move|commit|push)\w*_files?$`)

// Bounds on what reaches a finding.
const (
	maxName  = 100
	maxPath  = 200
	maxQuote = 200
)

// relative writes a path from the project's top, with forward slashes.
func relative(root, path string) string {
	root, path = strings.ReplaceAll(root, `\`, "/"), strings.ReplaceAll(path, `\`, "/")
	if root != "" {
		path = strings.TrimPrefix(path, strings.TrimSuffix(root, "/")+"/")
	}
	return text.Truncate(strings.TrimPrefix(path, "./"), maxPath)
}
