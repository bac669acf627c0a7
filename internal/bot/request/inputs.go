package request

import (
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// TaskInput is the dispatch input that holds the agent's prompt.
const TaskInput = workflow.TaskInput

// Inputs returns the request as the inputs that the workflow declares. The task is left empty.
func Inputs(r Request, target workflow.Workflow) map[string]string {
	return workflow.Dispatch{
		Issue:     r.Ref.Number,
		RequestID: r.ID,
		Requester: r.Requester,
		HeadSHA:   r.HeadSHA,
		Oversize:  r.Size.Oversize,
		Limits:    r.Limits,
	}.InputsFor(target)
}

// Unfit says why a workflow cannot take a dispatch, if it cannot.
func Unfit(target workflow.Workflow) text.Problem {
	declares := func(name string) bool { _, ok := target.Input(name); return ok }
	file := quote(target.Path)
	const again = ", then comment `/scopefit run`."
	switch {
	case !target.Dispatchable:
		return text.Problem{
			Cause:  file + " does not start on `workflow_dispatch`.",
			Remedy: "Add that trigger, with the inputs `issue` and `max_turns`" + again,
		}
	case !declares("max_turns"):
		return text.Problem{
			Cause:  file + " has no `max_turns` input, so its run would have no cap.",
			Remedy: "Declare it under `workflow_dispatch`" + again,
		}
	case !declares("issue") && !declares(TaskInput):
		return text.Problem{
			Cause:  file + " has neither an `issue` nor a `task` input, so its run would not know what to do.",
			Remedy: "Declare one under `workflow_dispatch`" + again,
		}
	}
	var foreign []string
	for _, input := range target.UnmetInputs() {
		foreign = append(foreign, quote(input.Name))
	}
	if len(foreign) > 0 {
		return text.Problem{
			Cause:  fmt.Sprintf("%s requires %s, which scopefit does not send.", file, text.List(foreign, "and")),
			Remedy: "Give each a default" + again,
		}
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
	drop("max_budget_usd", "The budget of "+text.Dollars(r.BudgetUSD))
	drop("model", "The choice of "+quote(strings.TrimSpace(r.Model+" "+r.Effort)))
	return strings.Join(dropped, " ")
}
