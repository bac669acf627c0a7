// Package hook answers Claude Code's hook events. It stops an oversized spec
// before it is written, tells a planning conversation how large a spec may be,
// and keeps a run aware of its turns and its loops.
//
// It runs as a new process on every tool call, so each path does the least it
// can: the transcript is never read, and the tokenizer loads only for a spec.
package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

// MaxEventBytes is the limit on one event.
const MaxEventBytes = 64 << 20

// A Hook is what answering an event needs from the process.
type Hook struct {
	Getenv func(string) string
	// Config loads the config of the repository that holds a folder.
	Config func(dir string) (config.Config, error)
	// StateDir keeps what must last from one event of a session to the next.
	StateDir string
}

// An event holds the fields in use of every kind of hook input.
type event struct {
	Name           string `json:"hook_event_name"`
	SessionID      string `json:"session_id"`
	AgentID        string `json:"agent_id"` // set within a subagent
	Cwd            string `json:"cwd"`
	PermissionMode string `json:"permission_mode"`

	Prompt string     `json:"prompt"`     // of UserPromptSubmit
	Calls  []toolCall `json:"tool_calls"` // of PostToolBatch
	toolCall
}

type toolCall struct {
	ID       string             `json:"tool_use_id"`
	Tool     string             `json:"tool_name"`
	Input    json.RawMessage    `json:"tool_input"`
	Response transcript.Content `json:"tool_response"`
}

// An answer is a hook's output. The zero answer is silence.
type answer struct {
	Continue   *bool    `json:"continue,omitempty"`
	StopReason string   `json:"stopReason,omitempty"`
	Specific   specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event    string   `json:"hookEventName"`
	Decision decision `json:"permissionDecision,omitempty"`
	Reason   string   `json:"permissionDecisionReason,omitempty"`
	Context  string   `json:"additionalContext,omitempty"`
}

// A decision is never "allow", which would skip the user's permission prompt.
type decision string

const (
	deny decision = "deny"
	ask  decision = "ask"
)

// note tells the model something, and decides nothing.
func note(message string) answer { return answer{Specific: specific{Context: message}} }

// Run reads one event and writes its answer, if it has one. After an error or
// a panic it has written nothing, so Claude Code goes on as if there were no hook.
func (h Hook) Run(ctx context.Context, in io.Reader, out io.Writer) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the hook crashed, which is a bug: %v", cause)
		}
	}()
	e, err := readEvent(in)
	if err != nil {
		return err
	}
	a, err := h.answer(ctx, e)
	if err != nil || a == (answer{}) {
		return err
	}
	if s := &a.Specific; *s != (specific{}) {
		const most = 9500 // Claude Code moves a string over 10,000 characters to a file
		s.Event, s.Reason, s.Context = e.Name, text.Truncate(s.Reason, most), text.Truncate(s.Context, most)
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(a)
}

func readEvent(in io.Reader) (event, error) {
	var e event
	data, err := io.ReadAll(io.LimitReader(text.NewReader(in), MaxEventBytes+1))
	if err == nil && len(data) > MaxEventBytes {
		err = text.TooLargeError{Limit: MaxEventBytes}
	}
	if err != nil {
		return e, fmt.Errorf("reading the hook event: %w", err)
	}
	if e, err = text.DecodeJSON[event](data); err != nil {
		return e, fmt.Errorf("standard input is not a Claude Code hook event: %w", err)
	}
	if e.Name == "" {
		return e, errors.New(`standard input is not a Claude Code hook event: it has no "hook_event_name"`)
	}
	if e.Cwd == "" {
		e.Cwd, err = os.Getwd()
	}
	return e, err
}

func (h Hook) answer(ctx context.Context, e event) (answer, error) {
	switch e.Name {
	case "PreToolUse":
		switch e.Tool {
		case "Write", "Edit", "MultiEdit":
			return h.gate(ctx, e)
		case "Skill", "EnterPlanMode":
			return h.planning(ctx, e)
		}
	case "UserPromptSubmit":
		return h.planning(ctx, e)
	case "PostToolBatch":
		return h.watch(e)
	case "PostToolUse", "PostToolUseFailure":
		return answer{}, fmt.Errorf("%s does not say where a turn ends; register the hook for PostToolBatch", e.Name)
	}
	return answer{}, nil
}

// project finds the stack and the TDD level, which only the classic estimate
// needs. Listing a checkout can take longer than all the rest.
func project(ctx context.Context, dir string, cfg config.Config) survey.Project {
	var tree survey.Tree
	if cfg.Profile == config.Classic {
		if root, ok := workspace.Root(dir); ok {
			dir = root
		}
		tree, _ = workspace.List(ctx, dir) // an empty tree gives the defaults
	}
	return spec.Detect(tree, cfg)
}
