// Package workflow reads GitHub Actions workflows and finds the agent in them.
//
// A workflow can start Claude Code by claude-code-action, by its base action, or
// from a script. It can do so in a step of its own, or inside a composite action
// or reusable workflow that it calls. doctor, adopt, audit and the dispatcher must
// agree on where that happens, so they all ask this package.
//
// [Load] opens a repository, on disk or on GitHub. [Repo.Agents] lists the steps
// that start the agent, where they are written; [Step.Agents] goes the other way,
// from a caller to the agents behind it. [Workflow.Answers] tells whether a workflow
// reacts to a mention, and [Dispatch] is what scopefit sends to one that it starts.
//
// Nothing is validated: a key of the wrong shape counts as absent. Expressions
// stay text, so a question about a condition may have the answer [Maybe].
package workflow

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Dir is the folder in which GitHub looks for workflows.
const Dir = ".github/workflows"

// IsFile reports whether GitHub would read a file of this name in [Dir].
func IsFile(name string) bool {
	return strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".yaml")
}

// A Workflow is one parsed workflow file. A composite action is read as a workflow
// with one job and no triggers. Lines count from 1; 0 means absent.
type Workflow struct {
	Path     string
	Source   string // the file's bytes
	Name     string
	RunName  Value
	Triggers []Trigger

	// Dispatchable reports whether the workflow starts on workflow_dispatch.
	Dispatchable bool
	// Inputs are those of workflow_dispatch, in the file's order.
	Inputs []Input

	Env         Mapping
	Concurrency Concurrency
	Jobs        []Job

	root *yaml.Node
	size int // in bytes, with aliases written out

	NotUTF8 bool // some characters could not be read, so nothing may be copied from it
}

// A Trigger is one event under "on".
type Trigger struct {
	Event string
	Types []string // empty when the file does not narrow the event
	// Workflows are the patterns for the names of those whose runs start workflow_run.
	Workflows []string
	Line      int
}

// An Input is one declared input of workflow_dispatch.
type Input struct {
	Name       string
	Type       string // "string" when the file names none
	Required   bool
	HasDefault bool
	Options    []string // of a choice
	Line       int
}

// A Job is one entry under "jobs".
type Job struct {
	ID          string
	Name        string // as written; empty if it has none
	Line        int
	If          Value
	RunsOn      Value   // as YAML on one line
	Minutes     Value   // its time-out
	Uses        Value   // a reusable workflow, in place of steps
	With        Mapping // passed to that workflow
	Secrets     Mapping // passed to that workflow
	Env         Mapping
	Outputs     Mapping
	Permissions Permissions // the job's own, else the workflow's
	Concurrency Concurrency
	Steps       []Step

	node *yaml.Node
	repo *Repo // nil if the file was parsed alone
}

// YAML returns one key of the job, with its value, as text that can stand in
// another file. It is empty when the job lacks the key.
func (j Job) YAML(key string) string { return encodeField(j.node, key) }

// YAML is [Job.YAML] for a key of the workflow.
func (w Workflow) YAML(key string) string { return encodeField(w.root, key) }

// Keys lists the job's keys, with the values of those that are scalars.
func (j Job) Keys() Mapping { return mapping(j.node) }

// Concurrency is a "concurrency" key.
type Concurrency struct {
	Group  Value
	Queue  string
	Cancel Value // cancel-in-progress
}

// A Value is a scalar and the line on which its text starts.
type Value struct {
	Text string
	Line int
	// literal is set for a "|" block, whose lines are the file's lines.
	literal bool
}

// Computed reports whether the text holds an expression, so that its value
// is known only in a run.
func (v Value) Computed() bool { return strings.Contains(v.Text, "${{") }

// A Mapping is a "with", "env" or "permissions" block, in the file's order.
type Mapping []Entry

// An Entry is one key of a [Mapping].
type Entry struct {
	Key     string
	KeyLine int
	Value
}

// Get returns the entry for key, or the zero Entry. Like GitHub, it ignores case.
func (m Mapping) Get(key string) Entry {
	return first(m, func(e Entry) bool { return strings.EqualFold(e.Key, key) })
}

// Has reports whether key is present, even if empty.
func (m Mapping) Has(key string) bool { return m.Get(key).KeyLine > 0 }

// Permissions is a "permissions" key.
type Permissions struct {
	Line   int    // 0 when the repository's default applies
	All    string // "read-all" or "write-all", in place of Scopes
	Scopes Mapping
}

// Grants reports whether scope is granted at level, "read" or "write".
func (p Permissions) Grants(scope, level string) bool {
	granted := strings.TrimSuffix(p.All, "-all")
	if p.All == "" {
		granted = p.Scopes.Get(scope).Text
	}
	return granted == "write" || granted == level
}

// Trigger returns the trigger for an event, and whether there is one.
func (w Workflow) Trigger(event string) (Trigger, bool) {
	t := first(w.Triggers, func(t Trigger) bool { return t.Event == event })
	return t, t.Event != ""
}

// Input returns the dispatch input of that name, and whether it is declared.
func (w Workflow) Input(name string) (Input, bool) {
	in := first(w.Inputs, func(in Input) bool { return strings.EqualFold(in.Name, name) })
	return in, in.Name != ""
}

// NamesRequest reports whether a run's name holds the request_id input, by
// which a run can be found after an unclear reply to its dispatch.
func (w Workflow) NamesRequest() bool {
	_, declared := w.Input("request_id")
	return declared && usesInput(w.RunName.Text, "request_id")
}

// Queues reports whether runs for one issue wait for each other. Without
// "queue: max" a newer run cancels the one that is waiting.
func (w Workflow) Queues() bool {
	return w.Concurrency.queuesPerIssue() ||
		slices.ContainsFunc(w.Jobs, func(j Job) bool { return j.Concurrency.queuesPerIssue() })
}

func (c Concurrency) queuesPerIssue() bool {
	return c.Queue == "max" && (usesInput(c.Group.Text, "issue") || strings.Contains(c.Group.Text, "issue.number"))
}

// UsesInput reports whether an expression anywhere in the file reads the input.
func (w Workflow) UsesInput(name string) bool {
	return anyText(w.root, func(s string) bool { return usesInput(s, name) })
}

func usesInput(s, name string) bool {
	s = strings.ToLower(s)
	return strings.Contains(s, "${{") && (strings.Contains(s, "inputs."+name) || strings.Contains(s, "inputs['"+name+"']"))
}

// first returns the first element that matches, or the zero value.
func first[T any](s []T, match func(T) bool) (found T) {
	if i := slices.IndexFunc(s, match); i >= 0 {
		return s[i]
	}
	return found
}
