package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/text"
)

// MaxBytes is the size of the largest workflow file that [Parse] reads.
const MaxBytes = 1 << 20

// Parse reads the workflow file src. Errors start with path.
func Parse(path string, src []byte) (Workflow, error) {
	root, err := load(src)
	if err != nil {
		return Workflow{}, fmt.Errorf("%s: %w", path, err)
	}
	on := field(root, "on")
	w := Workflow{
		Path:        path,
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
		w.Jobs = append(w.Jobs, job(key, n, inherited))
	}
	return w, nil
}

// load returns the file's top mapping, with aliases written out.
func load(src []byte) (*yaml.Node, error) {
	if len(src) > MaxBytes {
		return nil, text.TooLargeError{Limit: MaxBytes}
	}
	source, err := text.Decode(src)
	if err != nil {
		return nil, err
	}
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(source), &doc); err != nil {
		return nil, fmt.Errorf("not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New(`not a workflow: expected the keys "on" and "jobs"`)
	}
	budget := maxNodes
	return expand(doc.Content[0], &budget)
}

// triggers reads "on", which is a name, a list of names or a mapping.
func triggers(on *yaml.Node) []Trigger {
	var all []Trigger
	for _, name := range scalars(on) {
		all = append(all, Trigger{Event: name.Value, Line: name.Line})
	}
	for key, n := range pairs(on) {
		all = append(all, Trigger{Event: key.Value, Types: texts(field(n, "types")), Line: key.Line})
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

func job(key, n *yaml.Node, inherited Permissions) Job {
	j := Job{
		ID:          key.Value,
		Line:        key.Line,
		If:          value(field(n, "if")),
		RunsOn:      oneLine(field(n, "runs-on")),
		Uses:        value(field(n, "uses")),
		Env:         mapping(field(n, "env")),
		Permissions: permissions(n, inherited),
		Concurrency: concurrency(field(n, "concurrency")),
	}
	for _, s := range items(field(n, "steps")) {
		j.Steps = append(j.Steps, Step{
			ID:   value(field(s, "id")).Text,
			Line: s.Line,
			If:   value(field(s, "if")),
			Uses: value(field(s, "uses")),
			Run:  value(field(s, "run")),
			With: mapping(field(s, "with")),
			Env:  mapping(field(s, "env")),
			node: s,
		})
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
		Group: value(cmp.Or(field(n, "group"), n)),
		Queue: value(field(n, "queue")).Text,
	}
}
