package adopt

import (
	"strconv"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/workflow"
)

// The inputs by which a cap step learns what only the workflow shows of its agent.
const (
	canEditInput = "can_edit"
	canPushInput = "can_push"
)

var accessInputs = []string{canEditInput, canPushInput}

// access is the value of one of those inputs, or "" if there is nothing to tell.
func (s site) access(input string) string {
	switch pushes := s.job.Pushes(s.agent()); {
	case input == canEditInput && pushes != workflow.No && !s.waitsToBeAsked(): // cap knows what a mention's agent can do
		edits := s.agent().EditsOutsideArgs()
		if !edits && s.argsAllowEdits() {
			return "" // cap sees those itself, and "can_edit: false" beside them would mislead a reader
		}
		return strconv.FormatBool(edits)
	case input == canPushInput && pushes == workflow.Yes:
		return "true"
	case input == canPushInput && pushes == workflow.No:
		return "false"
	}
	return ""
}

func (s site) argsAllowEdits() bool {
	holder := s.agent()
	if s.isAdopted() {
		holder = s.job.Steps[s.capIndex()]
	}
	args, _ := agent.ParseArgs(holder.With.Get(argsInput).Text) // what comes before a fault still counts
	return args.Tools().Edit()
}

// updateAccess adds an input that the cap step lacks, and takes back a false that no longer holds.
// A true stays, since the user may know more than the workflow shows.
func (s site) updateAccess(name string) []edit {
	command, input := s.input(s.capIndex(), "command"), s.input(s.capIndex(), name)
	switch value := s.access(name); {
	case !command.exists(), s.isOn(name), input.exists() && value == "false":
		return nil
	case input.exists() && value == "":
		return []edit{s.removeEntry(input)}
	case input.exists():
		return []edit{s.replaceEntry(input, name+": "+value)}
	case value != "":
		return []edit{s.addEntry(command.parent, command.value, name+": "+value)}
	}
	return nil
}
