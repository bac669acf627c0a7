package githubtest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/github"
)

const maxGHESInputs = 10

// DispatchWorkflow is the least workflow that takes all of scopefit's inputs and names its runs after the request.
const DispatchWorkflow = `run-name: "scopefit #${{ inputs.issue }} ${{ inputs.request_id }}"
on:
  workflow_dispatch:
    inputs:
      issue: {required: true}
      request_id: {required: true}
      max_turns: {required: true}
      oversize: {}
      mode: {}
      task: {}
      requester: {}
      head_sha: {}
      max_budget_usd: {}
jobs:
  agent:
    runs-on: ubuntu-latest
    concurrency:
      group: scopefit-${{ inputs.issue }}
      queue: max
    steps:
      - run: "true"
`

// SetWorkflow commits a workflow file, such as "scopefit-claude.yml", to the default branch.
func (r *Repo) SetWorkflow(name, content string) { r.SetFile(workflowDir+name, content) }

func (r *Repo) workflowFile(name string) (content string, found bool) {
	content, found = r.commits[r.branches[DefaultBranch]].files[workflowDir+name]
	return content, found
}

// workflowSource is read here, not by package workflow, so that a mistake there cannot hide behind the same one in the fake.
type workflowSource struct {
	Name    string
	RunName string `yaml:"run-name"`
	On      yaml.Node
}

type declaredInput struct {
	Required bool
	Default  *string
	Options  []string
}

// inputs returns the declared inputs, and whether the workflow can be dispatched at all.
func (w workflowSource) inputs() (map[string]declaredInput, bool) {
	const trigger = "workflow_dispatch"
	var triggers map[string]yaml.Node
	if w.On.Decode(&triggers) != nil {
		return nil, w.On.Value == trigger || slices.ContainsFunc(w.On.Content, func(n *yaml.Node) bool { return n.Value == trigger })
	}
	var dispatch struct{ Inputs map[string]declaredInput }
	node, found := triggers[trigger]
	dispatchable := found && node.Decode(&dispatch) == nil
	return dispatch.Inputs, dispatchable
}

func (s *Server) dispatch(x *exchange) reply {
	var in struct {
		Ref     string
		Inputs  map[string]any
		Details *bool `json:"return_run_details"`
	}
	x.decode(&in)
	name := x.params["workflow_id"]
	content, found := x.repo.workflowFile(name)
	var source workflowSource
	broken := yaml.Unmarshal([]byte(content), &source)
	declared, dispatchable := source.inputs()
	switch {
	case !found:
		return notFound()
	case s.options.GHES && in.Details != nil:
		return invalid("Invalid request.\n\n\"return_run_details\" is not a permitted key.")
	case s.options.GHES && len(in.Inputs) > maxGHESInputs:
		return invalid("Invalid request.\n\nNo more than 10 properties are allowed.")
	case slices.Contains(x.repo.settings.DisabledWorkflows, name):
		return invalid("Cannot trigger a 'workflow_dispatch' on a disabled workflow")
	case broken != nil || !dispatchable:
		return invalid("Workflow does not have 'workflow_dispatch' trigger")
	case x.repo.branches[strings.TrimPrefix(in.Ref, "refs/heads/")] == "":
		return invalid("No ref found for: " + in.Ref)
	}
	inputs, refusal := checkInputs(in.Inputs, declared)
	if refusal != "" {
		return invalid(refusal)
	}
	title := cmp.Or(renderRunName(source.RunName, inputs, declared, x.caller.login), source.Name, workflowDir+name)
	run := x.repo.start(Run{Workflow: name, Title: title, Inputs: inputs, Actor: x.caller.login})
	if in.Details == nil || !*in.Details {
		return reply{status: http.StatusNoContent}
	}
	return ok(object{"workflow_run_id": run.ID, "html_url": x.repo.runURL(run)})
}

// checkInputs returns the inputs, or GitHub's words for what is wrong with them.
func checkInputs(sent map[string]any, declared map[string]declaredInput) (inputs map[string]string, refusal string) {
	inputs, size := map[string]string{}, 0
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		value, isString := sent[name].(string)
		switch input, known := declared[name]; {
		case !known:
			return nil, fmt.Sprintf("Unexpected inputs provided: [%q]", name)
		case !isString:
			return nil, fmt.Sprintf("Invalid value for input '%s'", name)
		case input.Options != nil && !slices.Contains(input.Options, value):
			return nil, fmt.Sprintf("Provided value '%s' for input '%s' not in the list of allowed values", value, name)
		}
		inputs[name] = value
		size += utf8.RuneCountInString(name + value)
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if declared[name].Required && declared[name].Default == nil && inputs[name] == "" {
			return nil, fmt.Sprintf("Required input '%s' not provided", name)
		}
	}
	if size > github.MaxInputChars {
		return nil, "inputs are too large."
	}
	return inputs, ""
}

var expression = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\{.*?\}\}`) })

// renderRunName knows inputs, github.actor, quoted text and "||". Any other expression is empty.
func renderRunName(template string, inputs map[string]string, declared map[string]declaredInput, actor string) string {
	value := func(term string) string {
		name, isInput := strings.CutPrefix(strings.TrimPrefix(term, "github.event."), "inputs.")
		switch {
		case isInput && inputs[name] == "" && declared[name].Default != nil:
			return *declared[name].Default
		case isInput:
			return inputs[name]
		case term == "github.actor":
			return actor
		case strings.HasPrefix(term, "'"):
			return strings.Trim(term, "'")
		}
		return ""
	}
	return strings.TrimSpace(expression().ReplaceAllStringFunc(template, func(match string) (result string) {
		for term := range strings.SplitSeq(match[len("${{"):len(match)-len("}}")], "||") {
			result = cmp.Or(result, value(strings.TrimSpace(term)))
		}
		return result
	}))
}
