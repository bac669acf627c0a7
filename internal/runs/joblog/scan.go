package joblog

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A kind is what a line of a log means.
type kind int

const (
	group     kind = iota // a folded part begins
	header                // one that shows a step's name and inputs
	groupEnd              // either ends
	input                 // a line of "with:" or "env:"
	echo                  // the action begins to print a prompt
	echoEnd               // and ends; the name says which of its three
	mode                  // tag or agent
	declined              // the step ends without running the agent
	stopped               // scopefit's cap step skips or refuses the run
	started               // the agent does; nothing of the prompt is printed after this
	message               // one of the agent's JSON objects
	overCount             // the action fails a run that finished, because of its num_turns
	script                // a step's script starts Claude by itself
	recorded              // record's line
	fact                  // something about the job
)

// A mark is a line that matters, or that imitates one.
type mark struct {
	kind        kind
	name, value string
	object      *object // of a message
	at          time.Time
	burst       int // the number of pauses before it
}

const (
	// pause separates what took time from what was printed in one go. Starting
	// Claude Code takes longer, and so does an answer from the model.
	pause = 500 * time.Millisecond

	maxMarks      = 100_000
	maxMarkBytes  = 16 << 20
	maxInputBytes = 128 << 10
)

var errCrowded = errors.New("it has too many steps and results to be one job's log; give each job's log as a file of its own")

// NotRun begins the annotation of a cap step that skips or refuses the run.
const NotRun = "The agent did not run. "

// Lines known by how they begin. The rest of the line is the mark's value.
var prefixes = []struct {
	text string
	kind kind
	name string
}{
	{"##[group]Run ", header, ""},
	{"##[group]", group, ""},
	{"##[endgroup]", groupEnd, ""},
	{"Mode: ", mode, ""},
	{"Context prompt:", echo, "context"},
	{"Trigger result: ", echoEnd, "context"},
	{"===== FINAL PROMPT =====", echo, "prompt"},
	{"===== USER REQUEST =====", echo, "request"},
	{"No trigger found", declined, ""},
	{"Exiting due to workflow validation skip", declined, ""},
	{"Skipped, because allow_fork_prs", declined, ""},
	{"##[notice]" + NotRun, stopped, ""},
	{"##[error]" + NotRun, stopped, ""},
	{"Running Claude with prompt from file:", started, ""},
	{runs.LogPrefix, recorded, ""},
	{"Uses: ", fact, "called"},
	{"Complete job name: ", fact, "job"},
	{"Syncing repository: ", fact, "repository"},
	{"Auto-detected mode: ", fact, "event"},
	{"Successfully fetched PR #", fact, "pull"},
	{"[command]/usr/bin/git checkout --progress --force refs/remotes/pull/", fact, "checkout"},
	{"PR #", fact, "fork"},
}

// The rules under a prompt and under a request differ in length.
var rules = map[string]string{strings.Repeat("=", 23): "prompt", strings.Repeat("=", 24): "request"}

// keptInputs are those of claude-code-action, of any release, and of scopefit's record step.
var keptInputs = map[string]bool{
	"claude_args": true, "max_turns": true, "prompt": true, "allowed_tools": true, "settings": true, "display_report": true,
	"CLAUDE_CODE_MAX_TURNS": true, "GITHUB_RUN_ID": true, "PR_NUMBER": true, "command": true, "INPUT_COMMAND": true,
}

type scanner struct {
	marks []mark
	bytes int // held by the marks

	now      time.Time // of the last line that had a time
	burst    int
	inHeader bool
	value    *strings.Builder // of the last mark, if that is an input that may go on
	object   object
}

// scan returns a log's marks. It believes every line that the runner may have written.
func scan(r io.Reader) ([]mark, error) {
	var s scanner
	err := eachLine(r, func(at time.Time, line []byte) error {
		if at.IsZero() && !s.now.IsZero() {
			s.continueInput(line) // only the later lines of a value lack a time
		} else {
			s.tick(at)
			s.read(line)
		}
		if len(s.marks) > maxMarks || s.bytes > maxMarkBytes {
			return errCrowded
		}
		return nil
	})
	return s.marks, err
}

func (s *scanner) tick(at time.Time) {
	if !s.now.IsZero() && at.Sub(s.now) >= pause {
		s.burst++
	}
	s.now = at
}

func (s *scanner) add(m mark) {
	m.at = s.now
	m.burst = s.burst
	s.value = nil
	s.marks = append(s.marks, m)
	s.bytes = s.bytes + len(m.value)
}

func (s *scanner) read(line []byte) {
	s.readInput(line)
	if s.inHeader && startsClaude(line) {
		s.add(mark{kind: script})
	}
	if bytes.HasPrefix(line, []byte(" ")) {
		s.object.read(line)
		return
	}
	switch string(line) {
	case "{", "}", masked, "SDK options: {", "SDK options: " + masked:
		s.endObject()
		return
	}
	if bytes.HasPrefix(line, []byte(`{"`)) {
		s.readCompact(line)
	} else if name, isRule := rules[string(line)]; isRule {
		s.add(mark{kind: echoEnd, name: name})
	}
	if bytes.HasPrefix(line, []byte("##[error]")) && bytes.Contains(line, []byte("exceeding the configured maximum")) {
		s.add(mark{kind: overCount})
	}
	for _, p := range prefixes {
		if value, found := bytes.CutPrefix(line, []byte(p.text)); found {
			s.add(mark{kind: p.kind, name: p.name, value: string(value)})
			s.inHeader = p.kind == header || s.inHeader && p.kind > groupEnd
			s.object = object{}
			return
		}
	}
}

// startsClaude reports whether a line of a step's header is a command that spends on Claude. The runner prints commands in cyan.
func startsClaude(line []byte) bool {
	command, isCommand := bytes.CutPrefix(line, []byte("\x1b[36;1m"))
	if !isCommand || !bytes.Contains(command, []byte("claude")) {
		return false
	}
	step := workflow.Step{Run: workflow.Value{Text: strings.TrimSuffix(string(command), "\x1b[0m")}}
	return step.ClaudeCommands() > 0 || step.NamesAgentSDK()
}

// readInput looks for inputs outside headers too, since a header's end can be imitated.
func (s *scanner) readInput(line []byte) {
	rest, indented := bytes.CutPrefix(line, []byte("  "))
	key, value, isPair := bytes.Cut(rest, []byte(":"))
	switch {
	case indented && isPair && keptInputs[string(key)]:
		value = bytes.TrimSpace(value)
		s.add(mark{kind: input, name: string(key), value: string(value)})
		s.value = &strings.Builder{}
		s.value.Write(value)
	case !s.inHeader, indented && isPair && name.Match(key), string(line) == "env:", bytes.HasPrefix(line, []byte("##[")):
		s.value = nil
	default:
		s.continueInput(line)
	}
}

func (s *scanner) continueInput(line []byte) {
	if s.value == nil || s.value.Len()+len(line) >= maxInputBytes {
		return
	}
	s.value.WriteByte('\n')
	s.value.Write(line)
	s.marks[len(s.marks)-1].value, s.bytes = s.value.String(), s.bytes+len(line)+1
}

// readCompact reads an object on one line, which early releases print when they cannot indent it.
func (s *scanner) readCompact(line []byte) {
	var indented bytes.Buffer
	if json.Indent(&indented, line, "", "  ") != nil {
		return
	}
	s.object = object{}
	for line := range bytes.Lines(indented.Bytes()) {
		s.object.read(bytes.TrimRight(line, "\n"))
	}
	s.endObject()
}

func (s *scanner) endObject() {
	if s.object.matters() {
		s.add(mark{kind: message, object: new(s.object)})
	}
	s.object = object{}
}
