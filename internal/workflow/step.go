package workflow

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Step is one step of a job.
type Step struct {
	ID      string
	Name    string
	Line    int
	If      Value
	Uses    Value
	Run     Value
	With    Mapping
	Env     Mapping
	Minutes Value // its time-out

	// publishes reports whether the step commits what is in the checkout. It
	// keeps its answer, because each agent step before this one asks.
	publishes func() bool

	node *yaml.Node
	repo *Repo // nil if the file was parsed alone
}

// Is reports whether both are the same step of a file.
func (s Step) Is(other Step) bool { return s.node == other.node }

// Action returns the two halves of "uses": the action and its ref.
func (s Step) Action() (name, ref string) {
	name, ref, _ = strings.Cut(s.Uses.Text, "@")
	return name, ref
}

// UnnamedAction stands for the user's copy of the scopefit Action until they
// name it. No account can have an underscore in its name and publish it.
const UnnamedAction = "YOUR_ORG/scopefit@main"

// Scopefit returns the command of a step that runs the scopefit Action, or "".
// People name their copy as they like, so a command that other actions are
// unlikely to have also gives it away.
func (s Step) Scopefit() string {
	name, _ := s.Action()
	command := strings.ToLower(strings.TrimSpace(s.With.Get("command").Text))
	if strings.Contains(strings.ToLower(path.Base(name)), "scopefit") {
		return cmp.Or(command, "auto")
	}
	if slices.Contains([]string{"size", "cap", "dispatch", "accept", "prepare", "record", "deliver", "continue"}, command) {
		return command
	}
	return ""
}

// Steps yields every step with its job.
func (w Workflow) Steps() iter.Seq2[Job, Step] {
	return func(yield func(Job, Step) bool) {
		for _, job := range w.Jobs {
			for _, step := range job.Steps {
				if !yield(job, step) {
					return
				}
			}
		}
	}
}

// Runs returns the line of the first step that runs a command of the scopefit
// Action, or 0.
func (w Workflow) Runs(command string) int {
	for _, step := range w.Steps() {
		if step.Scopefit() == command {
			return step.Uses.Line
		}
	}
	return 0
}

// YAML returns the step as a mapping that can stand in another file: not
// indented, and with aliases written out.
func (s Step) YAML() string {
	block := *s.node
	block.Style = 0
	return encode(&block)
}

// WithID returns a copy of a step that has an id, under another.
func (s Step) WithID(id string) Step {
	node := *s.node
	node.Content = slices.Clone(node.Content)
	if i := slices.Index(node.Content, field(s.node, "id")); i >= 0 {
		node.Content[i] = &yaml.Node{Kind: yaml.ScalarNode, Value: id}
	}
	s.ID, s.node = id, &node
	return s
}
