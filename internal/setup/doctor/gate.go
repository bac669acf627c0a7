package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/workflow"
)

// checkGate finds a step that waits for a should_run which none of the workflow's events can make true.
func (e *exam) checkGate(s site) {
	gate := s.Step.If
	if !strings.Contains(gate.Text, ".should_run") {
		gate = s.Job.If
	}
	if !strings.Contains(gate.Text, ".should_run") || len(s.Step.Agents()) == 0 && s.Job.Uses.Text == "" {
		return
	}
	cause := ""
	for _, o := range s.Workflow.Occasions() {
		facts, event := maps.Clone(o.Facts), o.Event
		if o.Mentions() && !o.MayAsk() {
			event += " of the type " + o.Action
		}
		for output, command := range gates(s) {
			if value, known := shouldRun(command, o); known && gate.Holds(o.Facts) != workflow.No && strings.Contains(strings.ToLower(gate.Text), output) {
				facts[output], cause = value, cmp.Or(cause, fmt.Sprintf("command %s never makes should_run true on %s", command, event))
			}
		}
		if s.Job.Runs(s.Step, facts) != workflow.No {
			return
		}
	}
	if cause != "" {
		e.fail("never-runs", s.Workflow.Path, gate.Line, "the agent can never start: "+cause,
			e.adoptOr(s.Workflow.Path, "use command: cap, which sets the limits on any event"))
	}
}

// gates maps each should_run that the step can read to the command that sets it.
func gates(s site) map[string]string {
	commands := map[string]string{}
	for job, step := range s.Workflow.Steps() {
		output := strings.ToLower("steps." + step.ID + ".outputs.should_run")
		switch {
		case step.Scopefit() == "":
		case job.ID == s.Job.ID:
			commands[output] = step.Scopefit()
		case slices.Equal(job.Outputs.Get("should_run").Terms(), []string{"steps." + step.ID + ".outputs.should_run"}):
			commands[strings.ToLower("needs."+job.ID+".outputs.should_run")] = step.Scopefit()
		}
	}
	return commands
}

// shouldRun returns a command's output on an occasion, where that is known beforehand.
func shouldRun(command string, o workflow.Occasion) (value string, known bool) {
	switch {
	case command == "dispatch":
		return "false", true
	case command == "check", command == "auto" && o.OnPull && !o.Mentions():
		return "", true
	}
	return "false", (command == "size" || command == "auto") && !o.MayAsk() && !o.Called()
}
