package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/text"
)

// MaxBytes is the size of the largest workflow file that [Parse] reads.
const MaxBytes = 1 << 20

// An Error says why a file's content is not a workflow.
type Error text.Problem

func (e Error) Error() string {
	return strings.TrimSuffix(text.Problem(e).Place()+": "+e.Cause+"; "+e.Remedy, "; ")
}

// Parse reads one file alone, so its calls are not followed. Any error is an [Error].
func Parse(path string, src []byte) (Workflow, error) { return parse(path, src, nil) }

func parse(path string, src []byte, repo *Repo) (Workflow, error) {
	if len(src) > MaxBytes {
		return Workflow{}, Error(text.ProblemFrom(path, 0, text.TooLargeError{Limit: MaxBytes}))
	}
	source, notUTF8 := text.Decode(src)
	budget := maxExpanded
	root, line, err := decode(source, &budget)
	if err != nil {
		return Workflow{}, Error(text.ProblemFrom(path, line, cmp.Or(notUTF8, err)))
	}
	on := field(root, "on")
	w := Workflow{
		root:        root,
		size:        maxExpanded - budget,
		Path:        path,
		Source:      string(src),
		NotUTF8:     notUTF8 != nil,
		Name:        value(field(root, "name")).Text,
		RunName:     value(field(root, "run-name")),
		Triggers:    triggers(on),
		Env:         mapping(field(root, "env")),
		Concurrency: concurrency(field(root, "concurrency")),
	}
	_, w.Dispatchable = w.Trigger("workflow_dispatch")
	for key, n := range pairs(field(field(on, "workflow_dispatch"), "inputs")) {
		w.Inputs = append(w.Inputs, input(key, n))
	}
	inherited := permissions(root, Permissions{})
	for key, n := range pairs(field(root, "jobs")) {
		w.Jobs = append(w.Jobs, job(key, n, inherited, repo))
	}
	for key, n := range pairs(root) {
		if key.Value == "runs" { // a composite action is read as one job of that name
			w.Jobs = append(w.Jobs, job(key, n, Permissions{}, repo))
		}
	}
	return w, nil
}

// decode returns the file's top mapping, with aliases written out, or an error
// and its line.
func decode(source string, budget *int) (root *yaml.Node, line int, err error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(source), &doc); err != nil {
		cause := strings.TrimPrefix(err.Error(), "yaml: ")
		if _, err := fmt.Sscanf(cause, "line %d:", &line); err == nil {
			_, cause, _ = strings.Cut(cause, ": ")
		}
		return nil, line, fmt.Errorf("not valid YAML: %s", cause)
	}
	if len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode {
		return nil, 0, errors.New(`not a workflow: expected the keys "on" and "jobs"`)
	}
	root, err = expand(doc.Content[0], budget)
	return root, 0, err
}

// triggers reads "on", which is a name, a list of names or a mapping.
func triggers(on *yaml.Node) []Trigger {
	var all []Trigger
	for _, name := range scalars(on) {
		all = append(all, Trigger{Event: name.Value, Line: name.Line})
	}
	for key, n := range pairs(on) {
		all = append(all, Trigger{
			Event: key.Value, Types: texts(field(n, "types")), Workflows: texts(field(n, "workflows")), Line: key.Line,
		})
	}
	return all
}

func input(key, n *yaml.Node) Input {
	return Input{
		Name:       key.Value,
		Type:       cmp.Or(value(field(n, "type")).Text, "string"),
		Required:   strings.EqualFold(value(field(n, "required")).Text, "true"),
		HasDefault: value(field(n, "default")).Text != "",
		Options:    texts(field(n, "options")),
		Line:       key.Line,
	}
}

func job(key, n *yaml.Node, inherited Permissions, repo *Repo) Job {
	j := Job{
		ID:          key.Value,
		Name:        value(field(n, "name")).Text,
		Line:        key.Line,
		If:          value(field(n, "if")),
		RunsOn:      oneLine(field(n, "runs-on")),
		Uses:        value(field(n, "uses")),
		With:        mapping(field(n, "with")),
		Secrets:     mapping(field(n, "secrets")),
		Minutes:     value(field(n, "timeout-minutes")),
		Env:         mapping(field(n, "env")),
		Outputs:     mapping(field(n, "outputs")),
		Permissions: permissions(n, inherited),
		Concurrency: concurrency(field(n, "concurrency")),
		node:        n,
		repo:        repo,
	}
	for _, s := range items(field(n, "steps")) {
		step := Step{
			ID:      value(field(s, "id")).Text,
			Name:    value(field(s, "name")).Text,
			Line:    s.Line,
			If:      value(field(s, "if")),
			Uses:    value(field(s, "uses")),
			Run:     value(field(s, "run")),
			With:    mapping(field(s, "with")),
			Env:     mapping(field(s, "env")),
			Minutes: value(field(s, "timeout-minutes")),
			node:    s,
			repo:    repo,
		}
		step.publishes = sync.OnceValue(func() bool { return publishes.MatchString(step.Script() + "\n" + step.Uses.Text) })
		j.Steps = append(j.Steps, step)
	}
	return j
}

// permissions reads the key of a workflow or job. A job's key replaces the
// workflow's whole; the two are not merged.
func permissions(parent *yaml.Node, inherited Permissions) Permissions {
	for key, n := range pairs(parent) {
		if key.Value == "permissions" {
			return Permissions{Line: key.Line, All: value(n).Text, Scopes: mapping(n)}
		}
	}
	return inherited
}

// concurrency reads the key, which is a group's name or a mapping.
func concurrency(n *yaml.Node) Concurrency {
	return Concurrency{
		Group:  value(cmp.Or(field(n, "group"), n)),
		Cancel: value(field(n, "cancel-in-progress")),
		Queue:  value(field(n, "queue")).Text,
	}
}
