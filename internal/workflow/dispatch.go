package workflow

import (
	"maps"
	"slices"
	"strconv"

	"github.com/scopefit/scopefit/internal/agent"
)

// TaskInput is the dispatch input that holds the agent's prompt.
const TaskInput = "task"

// A Dispatch is what scopefit tells the workflow that it starts.
type Dispatch struct {
	Issue     int
	RequestID string
	Requester string
	HeadSHA   string
	Oversize  bool
	Limits    agent.Limits
}

// inputs is the one list of dispatch inputs. The task is added last, to fit the room that is left.
func (d Dispatch) inputs() map[string]string {
	inputs := d.Limits.Inputs()
	inputs["issue"] = strconv.Itoa(d.Issue)
	inputs["request_id"] = d.RequestID
	inputs["requester"] = d.Requester
	inputs["head_sha"] = d.HeadSHA
	inputs["oversize"] = strconv.FormatBool(d.Oversize)
	inputs[TaskInput] = ""
	return inputs
}

// DispatchInputs names all the inputs that scopefit can send.
func DispatchInputs() []string { return slices.Sorted(maps.Keys(Dispatch{}.inputs())) }

// InputsFor returns the inputs that the workflow declares, because GitHub refuses any other.
func (d Dispatch) InputsFor(w Workflow) map[string]string {
	inputs := map[string]string{}
	for name, value := range d.inputs() {
		// Leaving out an empty value lets the workflow's default stand.
		if input, declared := w.Input(name); declared && (value != "" || name == TaskInput || input.mustBeGiven()) {
			inputs[input.Name] = value
		}
	}
	return inputs
}

// UnmetInputs lists the inputs that the workflow requires and scopefit does not send.
func (w Workflow) UnmetInputs() []Input {
	sent := Dispatch{}.InputsFor(w)
	return slices.DeleteFunc(slices.Clone(w.Inputs), func(input Input) bool {
		_, isSent := sent[input.Name]
		return isSent || !input.mustBeGiven()
	})
}

func (in Input) mustBeGiven() bool { return in.Required && !in.HasDefault }
