package workflow

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// ReadActions parses a checkout's composite actions, each as a workflow of one
// job: those in .github/actions, and any other that a step uses.
func ReadActions(repo fs.FS, workflows []Workflow) (actions []Workflow, broken []Error) {
	dirs, _ := fs.Glob(repo, ".github/actions/*") // the pattern is valid
	addUsed := func(w Workflow) {
		for _, step := range w.Steps() {
			if dir := localPath(step.Uses); dir != "" && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	for _, w := range workflows {
		addUsed(w)
	}
	for i := 0; i < len(dirs); i++ { //nolint:intrange // the list grows as actions use others
		for _, name := range []string{"action.yml", "action.yaml"} {
			action, err := readFile(repo, path.Join(dirs[i], name))
			if located, ok := errors.AsType[Error](err); ok {
				broken = append(broken, located)
			} else if err == nil {
				actions = append(actions, action)
				addUsed(action)
			}
		}
	}
	return actions, broken
}

// localPath returns the path in a "uses" that points into this repository, or "".
func localPath(uses Value) string {
	if !strings.HasPrefix(uses.Text, "./") {
		return ""
	}
	return path.Clean(uses.Text)
}

// link tells each job which agents it runs through this repository's reusable
// workflows and composite actions.
func link(all, actions []Workflow) {
	callees := map[string]Workflow{}
	for _, action := range actions {
		callees[path.Dir(action.Path)] = action
	}
	for _, w := range all {
		callees[w.Path] = w
	}
	for _, w := range all {
		for i := range w.Jobs {
			job := &w.Jobs[i]
			job.called = agentsIn(callees, job.Uses, job.With, map[string]bool{})
			for j := range job.Steps {
				step := &job.Steps[j]
				step.called = agentsIn(callees, step.Uses, step.With, map[string]bool{})
			}
		}
	}
}

// agentsIn returns the claude-code-action steps behind a "uses", with their inputs filled in.
func agentsIn(callees map[string]Workflow, uses Value, given Mapping, seen map[string]bool) (agents []Step) {
	name := localPath(uses)
	if seen[name] {
		return nil
	}
	seen[name] = true
	callee := callees[name]
	for _, step := range callee.Steps() {
		if step.RunsClaude() {
			agents = append(agents, callee.Bind(step, given))
		} else if localPath(step.Uses) != "" {
			agents = append(agents, agentsIn(callees, step.Uses, callee.Bind(step, given).With, seen)...)
		}
	}
	return agents
}

var wholeInput = regexp.MustCompile(`^\s*\$\{\{\s*inputs\.([\w-]+)\s*\}\}\s*$`)

// Bind returns a step of a reusable workflow or composite action as it is for a
// caller that gives these inputs. Only values that are one input, whole, change.
func (w Workflow) Bind(step Step, given Mapping) Step {
	step.With = slices.Clone(step.With)
	for i, entry := range step.With {
		if input := wholeInput.FindStringSubmatch(entry.Text); input != nil && given.Has(input[1]) {
			step.With[i].Text = given.Get(input[1]).Text
		} else if input != nil {
			step.With[i].Text = w.Default(input[1])
		}
	}
	return step
}

// Default returns the default of an input of the workflow or composite action.
func (w Workflow) Default(input string) string {
	on := field(w.root, "on")
	inputs := cmp.Or(field(field(on, "workflow_call"), "inputs"), field(field(on, "workflow_dispatch"), "inputs"), field(w.root, "inputs"))
	return value(field(field(inputs, input), "default")).Text
}

// Agents returns the claude-code-action steps that a step runs: itself, or those of its composite action.
func (s Step) Agents() []Step {
	if s.RunsClaude() {
		return []Step{s}
	}
	return s.called
}
