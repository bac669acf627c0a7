package request

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// TaskInput is the dispatch input that holds the agent's prompt.
const TaskInput = "task"

// Inputs returns those of the request's dispatch inputs that the workflow
// declares, because GitHub refuses any other. The task is left empty.
func Inputs(r Request, target workflow.Workflow) map[string]string {
	inputs := map[string]string{}
	for name, value := range allInputs(r) {
		// Leaving out an empty value lets the workflow's default stand.
		if input, declared := target.Input(name); declared && (value != "" || name == TaskInput || mustBeGiven(input)) {
			inputs[input.Name] = value
		}
	}
	return inputs
}

func allInputs(r Request) map[string]string {
	inputs := map[string]string{
		"issue":      strconv.Itoa(r.Ref.Number),
		"request_id": r.ID,
		"oversize":   strconv.FormatBool(r.Size.Oversize),
		"requester":  r.Requester,
		"head_sha":   r.HeadSHA,
		TaskInput:    "",
	}
	maps.Copy(inputs, r.Inputs())
	return inputs
}

func mustBeGiven(input workflow.Input) bool { return input.Required && !input.HasDefault }

// Unfit says why a workflow cannot take a dispatch, if it cannot.
func Unfit(target workflow.Workflow) text.Problem {
	declares := func(name string) bool { _, ok := target.Input(name); return ok }
	file := quote(target.Path)
	const again = ", then comment `/scopefit run`."
	switch {
	case !target.Dispatchable:
		return text.Problem{Cause: file + " does not start on `workflow_dispatch`.", Remedy: "Add that trigger, with the inputs `issue` and `max_turns`" + again}
	case !declares("max_turns"):
		return text.Problem{Cause: file + " has no `max_turns` input, so its run would have no cap.", Remedy: "Declare it under `workflow_dispatch`" + again}
	case !declares("issue") && !declares(TaskInput):
		return text.Problem{Cause: file + " has neither an `issue` nor a `task` input, so its run would not know what to do.", Remedy: "Declare one under `workflow_dispatch`" + again}
	}
	ours := Inputs(Request{}, target)
	var foreign []string
	for _, input := range target.Inputs {
		if _, sent := ours[input.Name]; !sent && mustBeGiven(input) {
			foreign = append(foreign, quote(input.Name))
		}
	}
	if len(foreign) > 0 {
		return text.Problem{Cause: fmt.Sprintf("%s requires %s, which scopefit does not send.", file, text.List(foreign, "and")), Remedy: "Give each a default" + again}
	}
	return text.Problem{}
}

// Dropped names the limits of the request that the workflow cannot take, if any.
func Dropped(r Request, target workflow.Workflow) string {
	var dropped []string
	drop := func(input, what string) {
		if _, declared := target.Input(input); !declared && r.Inputs()[input] != "" {
			dropped = append(dropped, fmt.Sprintf("%s does not apply: %s has no `%s` input.", what, quote(target.Path), input))
		}
	}
	drop("max_budget_usd", fmt.Sprintf("The budget of $%.2f", r.BudgetUSD))
	drop("model", "The choice of "+quote(strings.TrimSpace(r.Model+" "+r.Effort)))
	return strings.Join(dropped, " ")
}
